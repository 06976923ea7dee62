"""Python programs under `minispark submit` and `shell`, and in a plain interpreter."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

BUILD = Path(os.environ["MINISPARK_BINARY_DIR"])
MINISPARK = BUILD / "bin/minispark"
ROOT = Path(__file__).resolve().parents[2]
PATIENCE_SECONDS = 120


class Case(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("MINISPARK_")}
        self.environment["MINISPARK_STATE_DIR"] = str(self.folder / "state")

    def launch(self, *command):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        process = subprocess.Popen(
            command, env=self.environment, cwd=self.folder, text=True, **pipes
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def output(self, *command, given="", code=0):
        process = self.launch(*command)
        out, err = process.communicate(given, PATIENCE_SECONDS)
        self.assertEqual(process.returncode, code, err)
        return err if code else out

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def last_state(self):
        return json.loads(self.output(MINISPARK, "apps", "--json"))[-1]["state"]


class OnACluster(Case):
    def setUp(self):
        super().setUp()
        self.addCleanup(self.output, MINISPARK, "cluster", "stop")
        self.output(MINISPARK, "cluster", "start", "--workers=2", "--cores=1", "--port=0")

    def test_examples_print_what_those_in_cpp_do(self):
        request = '1.2.3.4 - - [10/Oct/2026:13:55:36 +0000] "GET / HTTP/1.1" '
        log = self.write("log", f"{request}200 23\n{request}404 -\nnoise\n{request}200 1\n")
        for name, *arguments in (
            ("word_count", ROOT / "LICENSE", "out"),
            ("sort_lines", ROOT / "LICENSE", "out"),
            ("page_rank", self.write("edges", "# a graph\n1 2\n2 1\n2 3\n3 1\n"), "5"),
            ("k_means", self.write("points", "0 0\n9 9\n1 0\n8 9\n0 2\n"), "2", "3"),
            ("cogroup",),
            ("log_report", log),
        ):
            results = []
            for job in (BUILD / "examples" / name, ROOT / f"examples/python/{name}.py"):
                out = self.output(MINISPARK, "submit", job, *arguments)
                parts = sorted((self.folder / "out").glob("part-*"))
                results.append(out + "".join(part.read_text() for part in parts))
                if parts:
                    (self.folder / "out").rename(tempfile.mkdtemp(dir=self.folder))
            self.assertTrue(results[0])
            self.assertEqual(results[1], results[0], name)

    def test_prints_land_in_the_log_of_their_task(self):
        script = self.write(
            "job.py",
            "import sys, helper\nfrom pyspark import SparkContext\n"
            "SparkContext().parallelize(sys.argv[1:], 2).foreach(helper.greet)\n",
        )
        helper = self.write("lib/helper.py", "def greet(name): print('hello', name)")
        out = self.output(MINISPARK, "submit", "--py-files", helper, script, "Ada", "Bob")
        log = self.output(MINISPARK, "logs", "last", "--stage=0", "--task=1")
        self.assertEqual((out, "hello Bob" in log, "hello Ada" in log), ("", True, False))
        self.assertIn("foreach at job.py:3", self.output(MINISPARK, "stages", "last"))
        self.assertEqual(self.last_state(), "succeeded")


class Embedded(Case):
    def test_a_failing_script_fails_its_application(self):
        start = "from pyspark import SparkContext\nSparkContext()\n"
        self.assertIn(
            "KeyError",
            self.output(MINISPARK, "submit", self.write("a.py", start + "{}[0]"), code=1),
        )
        self.assertEqual(self.last_state(), "failed")
        self.output(MINISPARK, "submit", self.write("b.py", start + "raise SystemExit(3)"), code=3)
        self.assertIn("no such file", self.output(MINISPARK, "submit", "absent.py", code=1))

    def test_the_shell_has_both_names(self):
        out = self.output(
            MINISPARK, "shell", given="print(sc.range(4).sum(), spark.range(5).count())\n"
        )
        self.assertIn("6 5", out)

    def test_a_script_follows_spark_remote_and_the_shell_does_not(self):
        self.addCleanup(self.output, MINISPARK, "connect", "stop")
        started = self.output(
            MINISPARK,
            "connect",
            "start",
            "--port=0",
            "--conf=spark.sql.session.timeZone=Asia/Tokyo",
        )
        self.environment |= {"SPARK_REMOTE": started.split()[-1], "TZ": "UTC"}
        asks = "print(spark.conf.get('spark.sql.session.timeZone'))"
        script = "from pyspark.sql import SparkSession\n"
        script += f"spark = SparkSession.builder.getOrCreate()\n{asks}"
        self.assertEqual(
            self.output(MINISPARK, "submit", self.write("job.py", script)), "Asia/Tokyo\n"
        )
        self.assertIn("UTC", self.output(MINISPARK, "shell", given=f"{asks}\n"))

    def test_another_python_is_named(self):
        start = "import minispark, minispark.rdd.base as base\n"
        job = "minispark.SparkContext().range(1).map(str).collect()"
        older = start + "base.PYTHON_VERSION = '3.1'\n" + job
        self.assertIn("made by Python 3.1, but", self.output(sys.executable, "-c", older, code=1))
        self.environment["PYSPARK_PYTHON"] = "/absent/python"
        self.assertIn("with /absent/python", self.output(sys.executable, "-c", start + job, code=1))

    def test_all_processes_end_with_the_interpreter(self):
        program = """
import os, threading
from minispark import SparkContext

def hang(_):
    print(os.getpid(), os.getppid(), sc_pid, flush=True)
    threading.Event().wait()

sc = SparkContext("local[1]")
sc_pid = sc._driver._process.pid
try:
    sc.range(1).foreach(hang)
except KeyboardInterrupt:
    print("interrupted, and then", sc.range(4).sum(), flush=True)
sc.range(1).foreach(hang)
"""
        process = self.launch(sys.executable, "-c", program)
        pids = process.stdout.readline().split()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.stdout.readline(), "interrupted, and then 6\n")
        pids += process.stdout.readline().split()
        self.assertEqual(len(pids), 6)
        process.kill()
        deadline = time.monotonic() + PATIENCE_SECONDS
        for pid in pids:
            while (
                subprocess.run(
                    ["grep", "-qs", "State:.[^Z]", f"/proc/{pid}/status"], check=False
                ).returncode
                == 0
            ):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.02)


unittest.main()
