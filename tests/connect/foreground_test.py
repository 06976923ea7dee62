"""`minispark connect run`."""

import subprocess

from harness import ServerCase
from process_case import MINISPARK
from waiting import PATIENCE_SECONDS


class Foreground(ServerCase):
    def setUp(self):
        super().setUp()
        self.spark.stop()
        self.server.stop()

    def run_server(self):
        process = subprocess.Popen(
            [MINISPARK, "connect", "run", "--port=0"],
            env=self.server.environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        self.assertRegex(process.stdout.readline(), r"is at sc://localhost:\d+/\n")
        return process

    def test_it_serves_until_a_signal(self):
        process = self.run_server()
        spark = self.connect(self.server.command("connect", "url").stdout.strip())
        self.assertEqual(spark.range(4).count(), 4)
        spark.stop()
        self.assertIn("already running", self.server.command("connect", "run", check=False).stderr)
        process.terminate()
        self.assertEqual(process.wait(PATIENCE_SECONDS), 0)
        self.assertEqual(process.stdout.read(), "")

    def test_it_exits_once_its_cluster_is_gone(self):
        self.addCleanup(self.server.command, "cluster", "stop")
        self.server.command("cluster", "start", "--port=0", "--workers=1")
        process = self.run_server()
        self.server.command("cluster", "stop")
        self.assertEqual(process.wait(PATIENCE_SECONDS), 1)
        self.assertIn("the cluster was stopped", process.stdout.read())
