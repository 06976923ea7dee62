"""MinIO and Hadoop's mini cluster on loopback, each with a client that is not minispark's."""

import http.client
import json
import os
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from urllib.parse import quote, urlsplit

from pyarrow import fs

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "minispark"
PATIENCE_SECONDS = 60
# Else AWS's libraries may look for credentials on the network.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result


def request(port, method, target, body=None, headers=None):
    """The reply, and its body."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE_SECONDS)) as connection:
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        return reply, reply.read()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Server(ExitStack):
    """Its paths start with no slash."""

    def __init__(self):
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory()))

    def launch(self, *command, **options):
        # It ends with this process, however that ends.
        command = ["setpriv", "--pdeathsig=KILL", *command]
        log = self.enter_context((self.folder / "log").open("w"))
        self.process = subprocess.Popen(command, **{"stdout": log, "stderr": log} | options)
        self.enter_context(self.process)
        self.callback(self.process.kill)

    def log(self):
        return (self.folder / "log").read_text()


class Minio(Server):
    root = "s3a://bucket"
    access_key = "id-of-the-tests"
    secret_key = "wJalr/K7MDENG+bPxRfi"
    region = "eu-west-1"

    def __init__(self):
        super().__init__()
        self.port = free_port()
        self.launch(
            CACHE / "minio/bin/minio",
            *("server", "--quiet", f"--address=127.0.0.1:{self.port}", self.folder / "data"),
            env={
                "HOME": str(self.folder),
                "MINIO_ROOT_USER": self.access_key,
                "MINIO_ROOT_PASSWORD": self.secret_key,
                "MINIO_SITE_REGION": self.region,
                "MINIO_BROWSER": "off",
                "MINIO_UPDATE": "off",
                "_MINIO_DRIVE_ODIRECT": "off",
            },
        )
        wait_until(self.is_ready)
        self.client = fs.S3FileSystem(
            access_key=self.access_key,
            secret_key=self.secret_key,
            region=self.region,
            endpoint_override=f"http://127.0.0.1:{self.port}",
            allow_bucket_creation=True,
            allow_delayed_open=True,
        )
        self.client.create_dir("bucket")

    def is_ready(self):
        assert self.process.poll() is None, self.log()
        with suppress(OSError):
            return request(self.port, "GET", "/minio/health/cluster")[0].status == 200

    def put(self, path, content):
        with self.client.open_output_stream(f"bucket/{path}", compression=None) as file:
            file.write(content)

    def get(self, path):
        with self.client.open_input_stream(f"bucket/{path}", compression=None) as file:
            return file.read()

    def files(self, folder):
        """All below it, hidden ones too, by their paths within it."""
        below = fs.FileSelector(f"bucket/{folder}", recursive=True, allow_not_found=True)
        found = (each.path for each in self.client.get_file_info(below) if each.is_file)
        return sorted(path.removeprefix(f"bucket/{folder}/") for path in found)

    def unfinished_uploads(self):
        """MinIO's listing of them takes no prefix, so this looks at its disk."""
        return len(list(self.folder.glob("data/.minio.sys/multipart/*/*/xl.meta")))


class Hdfs(Server):
    root = "hdfs://"
    user = "tester"

    def __init__(self):
        super().__init__()
        self.launch(
            *("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx512m"),
            "-Dorg.slf4j.simpleLogger.defaultLogLevel=warn",
            *(f"-Djava.io.tmpdir={self.folder}", "-cp", f"{CACHE}/hadoop:{CACHE}/hadoop/*"),
            *("MiniHdfs", self.folder / "data"),
            env=os.environ | {"HADOOP_USER_NAME": self.user},
            cwd=self.folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        ports = self.process.stdout.readline().split()
        assert ports, self.log()
        self.standby_port, self.port = map(int, ports)

    def call(self, method, path, operation, body=None):
        target = f"/webhdfs/v1/{quote(path)}?op={operation}&user.name={self.user}"
        reply, content = request(self.port, method, target)
        if reply.status == 307:
            url = urlsplit(reply.getheader("Location"))
            reply, content = request(url.port, method, f"{url.path}?{url.query}", body)
        if reply.status == 404:
            raise FileNotFoundError(path)
        assert reply.status < 300, content or self.log()
        return content

    def put(self, path, content):
        self.call("PUT", path, "CREATE&overwrite=true", content)

    def get(self, path):
        return self.call("GET", path, "OPEN")

    def files(self, folder):
        """All below it, hidden ones too, by their paths within it."""
        found = []
        with suppress(FileNotFoundError):
            for entry in json.loads(self.call("GET", folder, "LISTSTATUS"))["FileStatuses"]["FileStatus"]:
                name = entry["pathSuffix"]
                if entry["type"] == "FILE":
                    found.append(name)
                else:
                    found += [f"{name}/{below}" for below in self.files(f"{folder}/{name}")]
        return sorted(found)
