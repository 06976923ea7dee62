"""MinIO and Hadoop's mini cluster on loopback, each with a client that is not minispark's."""

import http.client
import json
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

from pyarrow import fs

from waiting import PATIENCE_SECONDS, wait_until

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "minispark"
# Else AWS's libraries may look for credentials on the network.
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


def request(
    port: int,
    method: str,
    target: str,
    body: bytes | None = None,
    headers: dict[str, str] | None = None,
) -> tuple[http.client.HTTPResponse, bytes]:
    """The reply, and its body."""
    with closing(http.client.HTTPConnection("127.0.0.1", port, PATIENCE_SECONDS)) as connection:
        connection.request(method, target, body, headers or {})
        reply = connection.getresponse()
        return reply, reply.read()


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def quick_folder() -> str | None:
    """The servers sync each write, which costs nothing in memory."""
    has_room = Path("/dev/shm").is_dir() and shutil.disk_usage("/dev/shm").free > 8 << 30
    return "/dev/shm" if has_room else None


class Server(ExitStack):
    """Its paths start with no slash."""

    def __init__(self) -> None:
        super().__init__()
        self.folder = Path(self.enter_context(tempfile.TemporaryDirectory(dir=quick_folder())))

    def launch(self, *command: str | Path, **options: Any) -> None:
        log = self.enter_context((self.folder / "log").open("w"))
        options = {"stdout": log, "stderr": log} | options
        # It ends with this process, however that ends.
        self.process = subprocess.Popen(["setpriv", "--pdeathsig=KILL", *command], **options)
        self.enter_context(self.process)
        self.callback(self.process.kill)

    def log(self) -> str:
        return (self.folder / "log").read_text()


class Minio(Server):
    root = "s3a://bucket"
    access_key = "id-of-the-tests"
    secret_key = "wJalr/K7MDENG+bPxRfi"
    region = "eu-west-1"

    def __init__(self) -> None:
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
                "MINIO_DOMAIN": "localhost",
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

    def is_ready(self) -> bool:
        assert self.process.poll() is None, self.log()
        with suppress(OSError):
            return request(self.port, "GET", "/minio/health/cluster")[0].status == 200
        return False

    def put(self, path: str, content: bytes) -> None:
        with self.client.open_output_stream(f"bucket/{path}", compression=None) as file:
            file.write(content)

    def get(self, path: str) -> bytes:
        with self.client.open_input_stream(f"bucket/{path}", compression=None) as file:
            return bytes(file.read())

    def files(self, folder: str) -> list[str]:
        """All below it, hidden ones too, by their paths within it."""
        below = fs.FileSelector(f"bucket/{folder}", recursive=True, allow_not_found=True)
        found = (each.path for each in self.client.get_file_info(below) if each.is_file)
        return sorted(path.removeprefix(f"bucket/{folder}/") for path in found)

    def unfinished_uploads(self) -> int:
        """MinIO's listing of them takes no prefix, so this looks at its disk."""
        return len(list(self.folder.glob("data/.minio.sys/multipart/*/*/xl.meta")))


class Hdfs(Server):
    root = "hdfs://"
    user = "tester"

    def __init__(self) -> None:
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
        assert self.process.stdout
        ports = self.process.stdout.readline().split()
        assert ports, self.log()
        self.standby_port, self.port = map(int, ports)

    def call(self, method: str, path: str, operation: str, body: bytes | None = None) -> bytes:
        target = f"/webhdfs/v1/{quote(path)}?op={operation}&user.name={self.user}"
        reply, content = request(self.port, method, target)
        if reply.status == 307:
            url = urlsplit(reply.headers["Location"])
            assert url.port
            reply, content = request(url.port, method, f"{url.path}?{url.query}", body)
        if reply.status == 404:
            raise FileNotFoundError(path)
        assert reply.status < 300, content or self.log()
        return content

    def put(self, path: str, content: bytes) -> None:
        self.call("PUT", path, "CREATE&overwrite=true", content)

    def get(self, path: str) -> bytes:
        return self.call("GET", path, "OPEN")

    def files(self, folder: str) -> list[str]:
        """All below it, hidden ones too, by their paths within it."""
        found = []
        with suppress(FileNotFoundError):
            listing = json.loads(self.call("GET", folder, "LISTSTATUS"))
            for entry in listing["FileStatuses"]["FileStatus"]:
                name = entry["pathSuffix"]
                if entry["type"] == "FILE":
                    found.append(name)
                else:
                    found += [f"{name}/{below}" for below in self.files(f"{folder}/{name}")]
        return sorted(found)
