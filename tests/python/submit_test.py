"""Python programs under `minispark submit` and `shell`, and in a plain interpreter."""

import json
import signal
import subprocess
import sys
import tempfile

from process_case import BUILD, ROOT, ProcessCase
from waiting import wait_until


class Case(ProcessCase):
    def python(self, program):
        return self.launch("-c", program, program=sys.executable)

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def last_state(self):
        return json.loads(self.command("apps", "--json"))[-1]["state"]


class OnACluster(Case):
    def setUp(self):
        super().setUp()
        self.start_cluster()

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
                out = self.command("submit", job, *arguments)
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
        out = self.command("submit", "--py-files", helper, script, "Ada", "Bob")
        log = self.command("logs", "last", "--stage=0", "--task=1")
        self.assertEqual((out, "hello Bob" in log, "hello Ada" in log), ("", True, False))
        self.assertIn("foreach at job.py:3", self.command("stages", "last"))
        self.assertEqual(self.last_state(), "succeeded")


class Embedded(Case):
    def test_a_failing_script_fails_its_application(self):
        start = "from pyspark import SparkContext\nSparkContext()\n"
        self.assert_failed(self.launch("submit", self.write("a.py", start + "{}[0]")), "KeyError")
        self.assertEqual(self.last_state(), "failed")
        exits = self.launch("submit", self.write("b.py", start + "raise SystemExit(3)"))
        self.assert_failed(exits, code=3)
        self.assert_failed(self.launch("submit", "absent.py"), "no such file")

    def test_the_shell_has_both_names(self):
        out = self.command("shell", given="print(sc.range(4).sum(), spark.range(5).count())\n")
        self.assertIn("6 5", out)

    def test_a_script_follows_spark_remote_and_the_shell_does_not(self):
        self.addCleanup(self.command, "connect", "stop")
        started = self.command(
            "connect",
            "start",
            "--port=0",
            "--conf=spark.sql.session.timeZone=Asia/Tokyo",
        )
        self.environment |= {"SPARK_REMOTE": started.split()[-1], "TZ": "UTC"}
        asks = "print(spark.conf.get('spark.sql.session.timeZone'))"
        script = "from pyspark.sql import SparkSession\n"
        script += f"spark = SparkSession.builder.getOrCreate()\n{asks}"
        self.assertEqual(self.command("submit", self.write("job.py", script)), "Asia/Tokyo\n")
        self.assertIn("UTC", self.command("shell", given=f"{asks}\n"))

    def test_another_python_is_named(self):
        start = "import minispark, minispark.rdd.base as base\n"
        job = "minispark.SparkContext().range(1).map(str).collect()"
        older = start + "base.PYTHON_VERSION = '3.1'\n" + job
        self.assert_failed(self.python(older), "made by Python 3.1, but")
        self.environment["PYSPARK_PYTHON"] = "/absent/python"
        self.assert_failed(self.python(start + job), "with /absent/python")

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
        process = self.python(program)
        pids = process.stdout.readline().split()
        process.send_signal(signal.SIGINT)
        self.assertEqual(process.stdout.readline(), "interrupted, and then 6\n")
        pids += process.stdout.readline().split()
        self.assertEqual(len(pids), 6)
        process.kill()
        alive = ["grep", "-qs", "State:.[^Z]", *(f"/proc/{pid}/status" for pid in pids)]
        wait_until(lambda: subprocess.run(alive, check=False).returncode != 0)
