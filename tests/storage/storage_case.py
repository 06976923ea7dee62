"""Runs minispark against a server, in a folder there that is the test's own."""

import uuid

from command_case import CommandCase
from proxy import Proxy


class StorageCase(CommandCase):
    """A subclass has `server` and `reach(port)`. In statements, $d is the folder's URL."""

    def setUp(self):
        super().setUp()
        self.home = uuid.uuid4().hex
        self.url = f"{self.server.root}/{self.home}"
        self.environment["AWS_EC2_METADATA_DISABLED"] = "true"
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

    def filled_in(self, statements):
        return statements.replace("$d", self.url)

    def start_cluster(self):
        # The workers must get all that they need from the job.
        secret = [name for name in self.environment if name.startswith(("HADOOP", "AWS_"))]
        secret.remove("AWS_EC2_METADATA_DISABLED")
        withheld = {name: self.environment.pop(name) for name in secret}
        super().start_cluster()
        self.environment |= withheld
