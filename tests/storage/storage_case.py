"""Runs minispark against a server, in a folder there that is the test's own."""

import json
import os
import subprocess
import tempfile
import unittest
import uuid
from pathlib import Path

from proxy import Proxy
from servers import PATIENCE_SECONDS

BUILD = Path(os.environ["MINISPARK_BINARY_DIR"])
MINISPARK = BUILD / "bin/minispark"


class StorageCase(unittest.TestCase):
    """A subclass has `server` and `reach(port)`. In statements, $d is the folder's URL."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.home = uuid.uuid4().hex
        self.url = f"{self.server.root}/{self.home}"
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MINISPARK_STATE_DIR": str(self.folder / "state"),
            "MINISPARK_MASTER": "local[2]",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        self.settings = {}
        self.reach(self.server.port)

    def through_proxy(self):
        proxy = self.enterContext(Proxy(self.server.port))
        self.reach(proxy.server_port)
        return proxy

    def put(self, path, content):
        self.server.put(f"{self.home}/{path}", content)

    def get(self, path):
        return self.server.get(f"{self.home}/{path}")

    def files(self, folder=""):
        return self.server.files(f"{self.home}/{folder}".rstrip("/"))

    def launch(self, *arguments):
        process = subprocess.Popen(
            [MINISPARK, *arguments],
            env=self.environment,
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process):
        out, err = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(process.returncode, 0, err)
        return out

    def command(self, *arguments):
        return self.finish(self.launch(*arguments))

    def flags(self):
        return [f"--conf={key}={value}" for key, value in self.settings.items()]

    def submit(self, *arguments):
        return self.command("submit", *self.flags(), *arguments)

    def start(self, *statements):
        text = ";\n".join(statements).replace("$d", self.url)
        return self.launch("sql", *self.flags(), "--format=json", "-e", text)

    def sql(self, *statements):
        """The rows of all results."""
        lines = self.finish(self.start(*statements)).splitlines()
        return [tuple(json.loads(line).values()) for line in lines]

    def assert_fails(self, statement, *parts):
        process = self.start(statement)
        err = process.communicate(timeout=PATIENCE_SECONDS)[1]
        self.assertEqual(process.returncode, 1, err)
        for part in parts:
            self.assertIn(part, err)
        return err

    def start_cluster(self):
        self.environment.pop("MINISPARK_MASTER", None)
        self.addCleanup(self.command, "cluster", "stop")
        # The workers must get all that they need from the job.
        own = self.environment
        self.environment = {k: v for k, v in own.items() if not k.startswith(("HADOOP", "AWS_"))}
        self.environment["AWS_EC2_METADATA_DISABLED"] = "true"
        self.command("cluster", "start", "--workers=2", "--cores=1", "--port=0")
        self.environment = own
