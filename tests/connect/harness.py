"""A Spark Connect server for a test, and ways to reach it."""

import faulthandler
import gc
import json
import os
import re
import socket
import subprocess
import tempfile
import threading
import unittest
import uuid
import warnings
from contextlib import suppress
from pathlib import Path

import grpc
from pyspark.sql import SparkSession
from pyspark.sql.connect.client.retries import DefaultPolicy
from pyspark.sql.connect.proto import base_pb2, base_pb2_grpc

from process_case import MINISPARK
from waiting import PATIENCE_SECONDS, wait_until

# It would run for days.
ENDLESS = "SELECT sum(xxhash64(id) % 7) FROM range(0, 100000000000000, 1, 8)"


class Server:
    def __init__(self, folder):
        self.folder = folder
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("MINISPARK_")}
        self.environment["MINISPARK_STATE_DIR"] = str(folder / "state")

    def command(self, *arguments, check=True):
        return subprocess.run(
            [MINISPARK, *arguments],
            env=self.environment,
            cwd=self.folder,
            capture_output=True,
            text=True,
            check=check,
            timeout=PATIENCE_SECONDS,
        )

    def start(self, *flags, port=0, settings=()):
        conf = [word for setting in settings for word in ("--conf", setting)]
        out = self.command(
            "connect", "start", f"--port={port}", "--master=local[2]", *flags, *conf
        ).stdout
        self.url = out.splitlines()[-1]
        self.port = int(re.search(r":(\d+)/", self.url)[1])
        self.token = self.url.rpartition("=")[2]
        self.pid = int((self.folder / "state/connect/server.pid").read_text().split()[0])

    def stop(self):
        self.command("connect", "stop")

    def tasks(self):
        return json.loads(self.command("tasks", "last", "--json").stdout)

    def stages(self):
        return json.loads(self.command("stages", "last", "--json").stdout)

    def is_busy(self):
        return any(task["state"] == "running" for task in self.tasks())

    def resident_bytes(self):
        return (
            int(re.search(r"VmRSS:\s*(\d+)", Path(f"/proc/{self.pid}/status").read_text())[1]) << 10
        )


class RawClient:
    """Sends requests as they are, where PySpark would not."""

    def __init__(self, server):
        self.channel = grpc.insecure_channel(
            f"127.0.0.1:{server.port}",
            [("grpc.max_receive_message_length", -1), ("grpc.use_local_subchannel_pool", 1)],
        )
        self.stub = base_pb2_grpc.SparkConnectServiceStub(self.channel)
        self.options = {
            "metadata": [("authorization", f"Bearer {server.token}")],
            "timeout": PATIENCE_SECONDS,
        }
        self.ids = {"session_id": str(uuid.uuid4()), "operation_id": str(uuid.uuid4())}

    def execute(self, query):
        request = base_pb2.ExecutePlanRequest(**self.ids)
        request.plan.root.sql.query = query
        request.request_options.add().reattach_options.reattachable = True
        return self.stub.ExecutePlan(request, **self.options)

    def reattach(self):
        return self.stub.ReattachExecute(
            base_pb2.ReattachExecuteRequest(**self.ids), **self.options
        )

    def send_bytes(self, method, message):
        call = self.channel.unary_stream(f"/spark.connect.SparkConnectService/{method}")
        return list(call(message, **self.options))


class Relay:
    """Forwards connections to a port, and cuts them when told."""

    def __init__(self, target):
        self.target = target
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        self.open = []
        self.cuts = 0
        # It cuts when so many more bytes have come from the server.
        self.budget = float("inf")
        threading.Thread(target=self.accept, daemon=True).start()

    def accept(self):
        with suppress(OSError):
            while True:
                client = self.listener.accept()[0]
                server = socket.create_connection(("127.0.0.1", self.target))
                self.open += [client, server]
                for ends in ((client, server, False), (server, client, True)):
                    threading.Thread(target=self.forward, args=ends, daemon=True).start()

    def forward(self, source, sink, counts):
        with suppress(OSError):
            while data := source.recv(1 << 16):
                self.budget -= len(data) if counts else 0
                if self.budget < 0:
                    self.cut()
                    return
                sink.sendall(data)

    def cut(self):
        self.budget = float("inf")
        self.cuts += 1
        ends, self.open = self.open, []
        for end in ends:
            with end, suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)

    def close(self):
        with self.listener:
            self.listener.shutdown(socket.SHUT_RDWR)
        self.cut()


class ServerCase(unittest.TestCase):
    """Each test has a server of its own, with these settings."""

    settings = ()

    def setUp(self):
        warnings.simplefilter("ignore")
        # The client can deadlock if an old session is collected on one of its own threads.
        gc.disable()
        gc.collect()
        # The client's calls have no deadline, so show where a test is stuck.
        faulthandler.dump_traceback_later(2 * PATIENCE_SECONDS)
        self.addCleanup(faulthandler.cancel_dump_traceback_later)
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.server = Server(self.folder)
        self.addCleanup(self.server.stop)
        self.server.start(settings=self.settings)
        self.spark = self.connect()

    def connect(self, url=None):
        spark = SparkSession.builder.remote(url or self.server.url).create()
        spark.client.set_retry_policies([DefaultPolicy(max_retries=4)])
        self.addCleanup(spark.stop)
        return spark

    def raw_client(self):
        client = RawClient(self.server)
        self.addCleanup(client.channel.close)
        return client

    def in_background(self, action):
        """Gives a function that waits for the action, and gives its result or its exception."""
        outcome = []

        def run():
            try:
                outcome.append(action())
            except Exception as error:
                outcome.append(error)

        threading.Thread(target=run, daemon=True).start()
        return lambda: wait_until(lambda: outcome)[0]

    def assert_fails(self, action, *parts):
        with self.assertRaises(Exception) as caught:
            action()
        for part in parts:
            self.assertIn(part, str(caught.exception))
        return caught.exception
