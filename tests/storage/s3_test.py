"""S3, against MinIO."""

import json
import os
import re
import signal
import ssl
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from any_storage import DIGEST, LARGE, DeltaTables, Files
from process_case import BUILD
from proxy import Exchange, Proxy
from servers import CACHE, Minio, free_port, request
from storage_case import StorageCase
from waiting import PATIENCE_SECONDS

S3A = "spark.hadoop.fs.s3a."
READ = "SELECT * FROM text.`$d/file`"


def setUpModule():
    if not (CACHE / "minio/installed").exists():
        raise unittest.SkipTest("MinIO is not installed")
    S3Case.server = unittest.enterModuleContext(Minio())


def error(status, code):
    body = f"<Error><Code>{code}</Code><Message>It failed</Message></Error>".encode()
    return lambda exchange: exchange.answer(status, body)


def is_completion(exchange):
    return exchange.command == "POST" and "uploadId=" in exchange.path


class S3Case(StorageCase):
    def setUp(self):
        super().setUp()
        self.settings |= {
            S3A + "access.key": Minio.access_key,
            S3A + "secret.key": Minio.secret_key,
            S3A + "endpoint.region": Minio.region,
            S3A + "multipart.size": "5m",
        }
        self.uploads = self.server.unfinished_uploads()

    def tearDown(self):
        self.assertEqual(self.server.unfinished_uploads(), self.uploads)

    def reach(self, port):
        self.settings[S3A + "endpoint"] = f"http://127.0.0.1:{port}"


class OnS3(Files, DeltaTables, S3Case):
    def test_a_large_file_goes_in_parts_and_is_unseen_until_the_job_ends(self):
        proxy = self.through_proxy()
        before = []

        def look(exchange):
            before.append((self.files("out"), self.server.unfinished_uploads() - self.uploads))
            exchange.relay()

        proxy.spoil_once(look, is_completion)
        self.sql(f"INSERT OVERWRITE DIRECTORY '$d/out' USING parquet {LARGE}")
        self.assertEqual(re.findall(r"partNumber=(\d+)", " ".join(proxy.seen)), ["1", "2", "3"])
        self.assertEqual(before, [(["_PUBLISHING"], 1)])

    def test_a_query_fetches_only_its_columns(self):
        self.sql(f"INSERT OVERWRITE DIRECTORY '$d/out' USING parquet {LARGE}")
        sizes = []

        def measure(exchange):
            reply = exchange.forward()
            sizes.append(len(reply[1]))
            exchange.answer(*reply)

        self.through_proxy().rule = measure
        self.sql("SELECT bit_xor(a) FROM parquet.`$d/out`")
        # A request for each of three row groups. The others are for planning.
        large = [size for size in sizes if size > 64 << 10]
        self.assertEqual(len(large), 3)
        self.assertLess(sum(sizes), len(self.get("out/" + self.files("out")[1])) / 2)

    def test_a_killed_overwrite_leaves_the_old_rows_the_new_or_an_error(self):
        write = "INSERT OVERWRITE DIRECTORY '$d/out' USING csv SELECT {} FROM range(0, 2, 1, 2)"
        self.sql(write.format("'old'"))
        outcomes = set()
        for _ in self.kill_at_each_step(write.format("'new'")):
            out, err = self.start("SELECT * FROM text.`$d/out`").communicate()
            outcomes.add(
                "refused" if "_PUBLISHING" in err else " ".join(re.findall("old|new", out))
            )
            self.sql(write.format("'old'"))
        self.assertEqual(outcomes, {"old old", "refused", "new new"})
        # Nobody is left to abort them.
        self.uploads = self.server.unfinished_uploads()

    def test_a_file_that_changes_while_it_is_read(self):
        self.put("file", b"old")

        def change(exchange):
            self.put("file", b"new")
            exchange.relay()

        self.through_proxy().spoil_once(change, lambda exchange: exchange.headers["Range"])
        self.assert_fails(READ, f"{self.url}/file", "changed")

    def test_delta_refuses_a_server_that_ignores_conditions(self):
        def pretend(exchange):
            status, body, headers = exchange.forward()
            exchange.answer(*((200,) if status == 412 else (status, body, headers)))

        self.through_proxy().rule = pretend
        self.assert_fails("CREATE TABLE delta.`$d/t` (id INT) USING delta", "If-None-Match")
        self.assertEqual(self.files(), [])


class O7(S3Case):
    def round_trip(self):
        digests = self.sql(
            f"INSERT OVERWRITE DIRECTORY '$d/out' USING parquet {LARGE}",
            *(DIGEST + table for table in (f"({LARGE})", "parquet.`$d/out`")),
        )
        self.assertEqual(digests[1], digests[0])
        self.assertRegex(" ".join(self.files()), r"^out/_SUCCESS out/part-\S+$")

    def test_each_request_is_first_answered_with_503(self):
        spoiled = self.through_proxy().spoil_once(error(503, "SlowDown"))
        self.round_trip()
        self.assertEqual(
            {line.split()[0] for line in spoiled}, {"DELETE", "GET", "HEAD", "POST", "PUT"}
        )

    def test_each_body_is_first_cut_short(self):
        spoiled = self.through_proxy().spoil_once(Exchange.cut_short)
        self.round_trip()
        self.assertTrue(any(re.match(r"GET .*\.parquet$", line) for line in spoiled))

    def test_each_reply_is_first_lost(self):
        spoiled = self.through_proxy().spoil_once(Exchange.lose_reply)
        self.round_trip()
        self.sql(
            f"CREATE TABLE delta.`$d/t` USING delta AS {LARGE}",
            "INSERT INTO delta.`$d/t` VALUES (1, 2, 3)",
        )
        self.reach(self.server.port)
        self.assertEqual(self.sql("SELECT count(*) FROM delta.`$d/t`"), [(600_001,)])
        self.assertEqual(sum(".json" in line for line in spoiled if line.startswith("PUT")), 2)

    def test_an_executor_is_killed_amid_an_upload(self):
        self.start_cluster()

        def kill_executors(exchange):
            proxy.rule = Exchange.relay
            exchange.forward()
            for worker in json.loads(self.command("cluster", "status", "--json"))["workers"]:
                for executor in worker["executors"]:
                    os.kill(executor["pid"], signal.SIGKILL)

        proxy = self.through_proxy()
        proxy.spoil_once(kill_executors, lambda exchange: "partNumber=2" in exchange.path)
        self.round_trip()
        self.assertEqual(sum(line.endswith(".parquet?uploads=") for line in proxy.seen), 2)

    def test_the_driver_is_interrupted_amid_an_upload(self):
        def interrupt(exchange):
            reply = exchange.forward()
            process.send_signal(signal.SIGINT)
            exchange.answer(*reply)

        self.through_proxy().spoil_once(
            interrupt, lambda exchange: "partNumber=1&" in exchange.path
        )
        process = self.start(
            f"INSERT OVERWRITE DIRECTORY '$d/out' USING csv SELECT * FROM range(0, {10**12}, 1, 1)"
        )
        self.assertNotEqual(process.wait(PATIENCE_SECONDS), 0)
        self.assertEqual(self.files(), [])

    def test_a_completion_fails_after_its_status_of_200(self):
        spoiled = self.through_proxy().spoil_once(error(200, "InternalError"), is_completion)
        self.round_trip()
        self.assertEqual(len(spoiled), 1)

    def test_a_completion_that_is_refused_takes_the_others_back(self):
        write = "INSERT OVERWRITE DIRECTORY '$d/out' USING csv SELECT * FROM range(0, 4, 1, 4)"
        self.sql(write)
        files = self.files()
        self.through_proxy().spoil_once(
            error(403, "AccessDenied"), lambda e: is_completion(e) and "part-00002" in e.path
        )
        self.assert_fails(write, "AccessDenied", "part-00002")
        self.assertEqual(self.files(), files)

    def test_retries_are_bounded(self):
        proxy = self.through_proxy()
        proxy.rule = error(503, "SlowDown")
        self.settings[S3A + "retry.limit"] = 2
        self.assert_fails(READ, self.url, "503", "3 attempts")
        self.assertEqual(len(proxy.seen), 3)

    def test_2500_keys_are_listed_and_removed(self):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(lambda i: self.put(f"many/{i} <&+>", b"%d" % i), range(2500)))
        rows = self.sql(
            "SELECT count(*) n, sum(int(value)) FROM text.`$d/many`",
            "INSERT OVERWRITE DIRECTORY '$d/many' USING csv SELECT 1",
        )
        self.assertEqual((rows, len(self.files())), ([(2500, sum(range(2500)))], 2))


class Settings(S3Case):
    def setUp(self):
        super().setUp()
        self.put("file", b"line")

    def forget_keys(self):
        del self.settings[S3A + "access.key"], self.settings[S3A + "secret.key"]

    def test_variables_reach_the_executors(self):
        self.environment |= {
            "AWS_ACCESS_KEY_ID": Minio.access_key,
            "AWS_SECRET_ACCESS_KEY": Minio.secret_key,
            "AWS_ENDPOINT_URL": self.settings[S3A + "endpoint"],
        }
        self.start_cluster()
        # The server corrects the region.
        self.settings = {"spark.sql.adaptive.singleTaskRows": 0}
        self.url = self.url.replace("s3a:", "s3:")
        self.assertEqual(self.sql(READ), [("line",)])

    def test_a_profile(self):
        self.forget_keys()
        self.assert_fails(READ, "no AWS credentials", "fs.s3a.access.key")
        (self.folder / ".aws").mkdir()
        (self.folder / ".aws/credentials").write_text(
            f"[work]\naws_access_key_id = {Minio.access_key}\n"
            f"aws_secret_access_key = {Minio.secret_key}\n"
        )
        self.environment["AWS_PROFILE"] = "work"
        self.assertEqual(self.sql(READ), [("line",)])

    def test_the_temporary_key_of_a_container(self):
        self.forget_keys()
        role = {
            "AccessKeyId": Minio.access_key,
            "SecretAccessKey": Minio.secret_key,
            "Token": "of-the-role",
            "Expiration": "2999-01-01T00:00:00Z",
        }
        sent = []

        def rule(exchange):
            if exchange.path == "/role":
                exchange.answer(200, json.dumps(role).encode())
            else:
                sent.append(exchange.headers)
                exchange.relay()

        proxy = self.through_proxy()
        proxy.rule = rule
        self.environment["AWS_CONTAINER_CREDENTIALS_FULL_URI"] = (
            f"http://127.0.0.1:{proxy.server_port}/role"
        )
        # MinIO knows that it did not issue the token.
        self.assert_fails(READ, "InvalidTokenId")
        self.assertEqual(sent[0]["x-amz-security-token"], "of-the-role")
        self.assertRegex(sent[0]["Authorization"], f"={Minio.access_key}/.*;x-amz-security-token")

    def test_tls_with_the_bucket_in_the_host(self):
        pem = self.folder / "server.pem"
        subprocess.run(
            [
                *("openssl", "req", "-x509", "-newkey", "ed25519", "-nodes"),
                *("-subj", "/CN=bucket.localhost", "-keyout", pem, "-out", pem),
            ],
            check=True,
            capture_output=True,
        )
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(pem)
        proxy = self.enterContext(Proxy(self.server.port, tls))
        # libcurl takes all names that end so for loopback.
        self.settings[S3A + "endpoint"] = f"localhost:{proxy.server_port}"
        self.settings[S3A + "path.style.access"] = "false"
        self.assert_fails(READ, "certificate")
        self.environment["SSL_CERT_FILE"] = str(pem)
        self.sql(f"INSERT OVERWRITE DIRECTORY '$d/copy' USING text {READ}")
        self.assertEqual(self.get("copy/" + self.files("copy")[1]), b"line\n")
        self.assertIn(f"GET /{self.home}/file", proxy.seen)

    def test_those_of_a_bucket_come_first(self):
        self.settings[S3A + "bucket.bucket.secret.key"] = Minio.secret_key
        self.settings[S3A + "secret.key"] = "another"
        self.assertEqual(self.sql(READ), [("line",)])

    def test_those_of_a_session_builder(self):
        (self.folder / "job.py").write_text(
            "from pyspark.sql import SparkSession\n"
            f"spark = SparkSession.builder.config(map={self.settings}).getOrCreate()\n"
            f"print(spark.read.text('{self.url}/file').first().value)\n"
        )
        self.environment["AWS_ENDPOINT_URL"] = f"http://127.0.0.1:{free_port()}"
        self.assertEqual(self.command("submit", "job.py"), "line\n")

    def test_errors_name_their_cause(self):
        self.assert_fails("SELECT * FROM text.`s3a://absent/file`", "s3a://absent/file")
        self.assert_fails("INSERT OVERWRITE DIRECTORY 's3a://bucket' USING csv SELECT 1", "root")
        self.assert_fails(
            "CREATE TEMP VIEW v USING text OPTIONS (path '$d/file', fs.s3a.secret.key 'other')",
            "fs.s3a.secret.key",
        )
        usual = self.settings
        for name, value, cause in [
            ("secret.key", "wrong", "SignatureDoesNotMatch"),
            ("aws.credentials.provider", "AnonymousAWSCredentialsProvider", "AccessDenied"),
            ("aws.credentials.provider", "com.example.Own", "com.example.Own"),
            ("encryption.algorithm", "SSE-C", "fs.s3a.encryption.algorithm"),
        ]:
            self.settings = usual | {S3A + name: value}
            self.assert_fails(READ, cause)

    def test_secrets_reach_no_log_event_or_page(self):
        token, wrong, in_url = "FwoGZXIvYXdzE", "mistyped+K3y", "EmbeddedK3y"
        self.environment |= {"AWS_ACCESS_KEY_ID": "id", "AWS_SECRET_ACCESS_KEY": wrong}
        self.start_cluster()
        self.submit(BUILD / "examples/word_count", f"{self.url}/file", f"{self.url}/out")
        shown = [str(self.sql(READ, "SET", f"SET {S3A}secret.key", f"EXPLAIN EXTENDED {READ}"))]
        self.submit(
            "--deploy-mode=cluster",
            BUILD / "examples/word_count",
            f"{self.url}/file",
            f"{self.url}/too",
        )
        self.addCleanup(self.command, "connect", "stop")
        shown.append(self.command("connect", "start", "--port=0", "--master=local", *self.flags()))
        shown.append(self.assert_fails(f"SELECT * FROM text.`s3a://id:{in_url}@bucket/file`"))
        self.settings[S3A + "session.token"] = token
        shown.append(self.assert_fails(READ, "403"))
        self.forget_keys()
        shown.append(self.assert_fails(READ, "403"))

        ui = self.launch("ui", "--port=0")
        port = int(re.search(r"http://127.0.0.1:(\d+)", ui.stdout.readline())[1])
        viewer = {"Authorization": "Bearer " + self.command("ui", "--viewer-token").strip()}
        for app in json.loads(self.command("apps", "--json")):
            for page in ("settings", "logs", "queries", "stages", "tasks", "trace"):
                reply, body = request(port, "GET", f"/api/apps/{app['id']}/{page}", None, viewer)
                self.assertEqual(reply.status, 200)
                shown.append(body.decode())
        self.assertIn(S3A + "secret.key", "".join(shown))
        (self.folder / "state/shown").write_text("".join(shown))
        self.command("cluster", "stop")
        for file in filter(Path.is_file, (self.folder / "state").rglob("*")):
            for secret in (Minio.secret_key, token, wrong, in_url):
                self.assertFalse(secret.encode() in file.read_bytes(), f"{secret} is in {file}")
