"""The rows of docs/reliability.md for the Spark Connect server."""

import os
import signal
import socket
import subprocess
import sys
import zlib
from pathlib import Path

import grpc
import pyarrow as pa
from pyspark.sql import functions as sf
from pyspark.sql.connect.proto import base_pb2

from harness import ENDLESS, Relay, ServerCase
from waiting import wait_until


def field(number, size):
    """The start of a protobuf field of `size` bytes."""
    out = bytearray()
    for value in (number << 3 | 2, size):
        rest = value
        while rest >= 128:
            out.append(rest & 127 | 128)
            rest >>= 7
        out.append(rest)
    return bytes(out)


def nested_request(ids, depth):
    """`depth` projections that each add 1 to the column `id` of range(1)."""
    step = base_pb2.Plan().root.project
    step.expressions.add().expression_string.expression = "id + 1 AS id"
    items = step.SerializeToString()
    leaf = base_pb2.Plan().root
    leaf.range.end = leaf.range.step = 1
    starts, size = [], leaf.ByteSize()
    project = leaf.DESCRIPTOR.fields_by_name["project"].number
    for _ in range(depth):
        inside = items + field(1, size)
        starts.append(field(project, len(inside) + size) + inside)
        size += len(starts[-1])
    root = field(1, size)
    plan = field(base_pb2.ExecutePlanRequest.PLAN_FIELD_NUMBER, len(root) + size) + root
    head = base_pb2.ExecutePlanRequest(**ids).SerializeToString()
    return head + plan + b"".join(reversed(starts)) + leaf.SerializeToString()


class C1(ServerCase):
    def setUp(self):
        super().setUp()
        self.relay = Relay(self.server.port)
        self.addCleanup(self.relay.close)
        self.relayed = self.connect(f"sc://localhost:{self.relay.port}/;token={self.server.token}")

    def test_a_cut_stream_gives_each_row_once(self):
        self.relay.budget = 10_000_000
        ids = self.relayed.range(0, 3_000_000, 1, 12).toArrow()["id"].to_numpy()
        self.assertEqual(self.relay.cuts, 1)
        self.assertEqual(ids.tolist(), list(range(3_000_000)))

    def test_a_write_is_not_run_twice(self):
        # It waits for the cores that this query holds.
        blocker = self.in_background(self.spark.sql(ENDLESS).collect)
        wait_until(self.server.is_busy)
        out = str(self.folder / "out")
        write = self.in_background(
            lambda: self.relayed.range(100).write.mode("append").parquet(out)
        )
        wait_until(lambda: len(self.server.stages()) == 2)
        self.relay.cut()
        self.spark.interruptAll()
        self.assertIn("OPERATION_CANCELED", str(blocker()))
        self.assertIsNone(write())
        self.assertEqual(self.spark.read.parquet(out).count(), 100)


class C2(ServerCase):
    def test_a_restart_is_reported_to_a_live_session(self):
        self.spark.range(3).createTempView("numbers")
        os.kill(self.server.pid, signal.SIGKILL)
        wait_until(lambda: self.server.command("connect", "url", check=False).returncode)
        url = self.server.url
        self.server.start(port=self.server.port)
        self.assert_fails(self.spark.table("numbers").count, "INVALID_HANDLE.SESSION_CHANGED")
        self.assertEqual(self.connect(url).range(3).count(), 3)


class C3(ServerCase):
    settings = (
        "spark.connect.execute.resultBufferSize=8m",
        "spark.connect.execute.manager.detachedTimeout=1s",
        "spark.connect.session.manager.defaultSessionTimeout=3s",
        "spark.connect.progress.reportInterval=100ms",
    )

    def test_a_client_that_stops_reading_holds_up_its_query(self):
        # 8 GB in all.
        responses = self.raw_client().execute("SELECT id FROM range(0, 1000000000, 1, 4000)")
        next(responses)
        wait_until(lambda: not self.server.is_busy())
        self.assertLess(len(self.server.tasks()), 200)
        self.assertLess(self.server.resident_bytes(), 500 << 20)
        rows = 0
        while rows < 60_000_000:
            rows += next(responses).arrow_batch.row_count
        self.assertLess(self.server.resident_bytes(), 500 << 20)
        responses.cancel()

    def test_the_query_of_a_killed_client_is_cancelled(self):
        program = (
            "import os; from pyspark.sql import SparkSession; "
            f"SparkSession.builder.remote(os.environ['URL']).create().sql('{ENDLESS}').collect()"
        )
        client = subprocess.Popen(
            [sys.executable, "-c", program], env=os.environ | {"URL": self.server.url}
        )
        with client:
            try:
                wait_until(self.server.is_busy)
            finally:
                client.kill()
        wait_until(lambda: not self.server.is_busy())

    def test_an_abandoned_operation_is_not_run_again(self):
        client = self.raw_client()
        responses = client.execute(ENDLESS)
        wait_until(self.server.is_busy)
        responses.cancel()
        wait_until(lambda: not self.server.is_busy())
        self.assert_fails(lambda: next(client.reattach()), "OPERATION_ABANDONED")
        self.assert_fails(lambda: next(client.execute("SELECT 1")), "OPERATION_ALREADY_EXISTS")

    def test_only_an_idle_session_expires(self):
        self.spark.range(3).createTempView("numbers")
        running = self.in_background(self.spark.sql(ENDLESS).collect)
        wait_until(self.server.is_busy)
        idle = self.connect()
        idle.conf.set("my.key", "1")

        # Asking in any other way would count as using it.
        def is_gone():
            request = base_pb2.ReleaseExecuteRequest(session_id=idle.session_id)
            request.user_context.user_id = idle.client._user_id or ""
            return not client.stub.ReleaseExecute(request, **client.options).server_side_session_id

        client = self.raw_client()
        self.assertFalse(is_gone())
        wait_until(is_gone)
        self.assert_fails(lambda: idle.conf.get("my.key"), "SESSION_CHANGED")
        self.assertEqual(len(self.spark.interruptAll()), 1)
        self.assertIn("OPERATION_CANCELED", str(running()))
        self.assertEqual(self.spark.table("numbers").count(), 3)


class C4(ServerCase):
    def test_a_deep_plan_runs_and_a_deeper_one_names_the_limit(self):
        for depth in (1000, 2400):
            client = self.raw_client()
            first = client.send_bytes("ExecutePlan", nested_request(client.ids, depth))[0]
            data = base_pb2.ExecutePlanResponse.FromString(first).arrow_batch.data
            self.assertEqual(pa.ipc.open_stream(data).read_all()["id"].to_pylist(), [depth])
        client = self.raw_client()
        too_deep = nested_request(client.ids, 100_000)
        self.assert_fails(lambda: client.send_bytes("ExecutePlan", too_deep), "limit of 2500")
        self.assertEqual(self.spark.range(5).select(sf.sum("id")).first()[0], 10)


class A1(ServerCase):
    def test_every_call_needs_the_token(self):
        client = self.raw_client()
        request = base_pb2.ExecutePlanRequest(**client.ids)
        request.plan.command.sql_command.input.sql.query = "CREATE DATABASE intruder"
        methods = base_pb2.DESCRIPTOR.services_by_name["SparkConnectService"].methods_by_name
        self.assertIn("AddArtifacts", methods)
        cluster_token = (self.folder / "state/secrets/token").read_text().strip()
        for token in (None, "", self.server.token[:-1], cluster_token):
            client.options["metadata"] = (
                [] if token is None else [("authorization", f"Bearer {token}")]
            )
            for method in methods:
                with self.assertRaises(grpc.RpcError) as caught:
                    client.send_bytes(method, request.SerializeToString())
                self.assertEqual(caught.exception.code(), grpc.StatusCode.UNAUTHENTICATED)
        self.assertFalse(self.spark.catalog.databaseExists("intruder"))

    def test_the_token_is_in_no_file_and_no_argument(self):
        self.spark.range(3).count()
        files = [path for path in (self.folder / "state").rglob("*") if path.is_file()]
        files += [Path(f"/proc/{self.server.pid}/{name}") for name in ("cmdline", "environ")]
        self.assertEqual([f for f in files if self.server.token.encode() in f.read_bytes()], [])

    def test_other_hosts_need_tls(self):
        self.server.stop()
        refused = self.server.command("connect", "start", "--host", "localhost", check=False)
        self.assertIn("--host requires --", refused.stderr)
        key, certificate = self.folder / "key.pem", self.folder / "certificate.pem"
        make = (
            "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1"
            f" -addext subjectAltName=IP:127.0.0.1 -keyout {key} -out {certificate}"
        )
        subprocess.run(make.split(), check=True, capture_output=True)
        self.server.start("--host", "127.0.0.1", "--certificate", certificate, "--key", key)
        program = (
            "from pyspark.sql import SparkSession; "
            "print(SparkSession.builder.getOrCreate().range(4).count())"
        )
        trusting = {
            "SPARK_REMOTE": self.server.url,
            "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": certificate,
        }
        out = subprocess.check_output([sys.executable, "-c", program], env=os.environ | trusting)
        self.assertEqual(out, b"4\n")
        plain = self.raw_client()
        self.assert_fails(lambda: next(plain.execute("SELECT 1")), "UNAVAILABLE")
        self.server.stop()
        self.server.start()

    def test_a_port_in_use_is_named(self):
        self.spark.stop()
        self.server.stop()
        with socket.create_server(("127.0.0.1", 0)) as taken:
            port = str(taken.getsockname()[1])
            refused = self.server.command("connect", "start", "--port", port, check=False)
        self.assertEqual(refused.returncode, 1)
        self.assertIn(port, refused.stderr)


class A2(ServerCase):
    def upload(self, name, crc=None):
        client = self.raw_client()
        request = base_pb2.AddArtifactsRequest(session_id=client.ids["session_id"])
        artifact = request.batch.artifacts.add(name=name)
        artifact.data.data = b"changed"
        artifact.data.crc = crc or zlib.crc32(b"changed")
        return client.stub.AddArtifacts(iter([request]), **client.options)

    def test_an_artifact_is_no_path(self):
        marker = self.folder / "marker"
        marker.write_text("kept")
        for name in (
            "../marker",
            "files/../../marker",
            str(marker),
            "files/a\0b",
            "files/",
            "marker",
        ):
            self.assert_fails(lambda name=name: self.upload(name), "INVALID_ARTIFACT_PATH")
        self.assertEqual(marker.read_text(), "kept")
        self.assertTrue(self.upload("files/marker").artifacts[0].is_crc_successful)
        self.assert_fails(lambda: self.upload("files/marker", crc=1), "damaged")
        self.assert_fails(lambda: self.upload("jars/a.jar"), "JVM classes and jars")
