"""Apache Spark as a peer: local[2], on loopback, with the memory of our two workers."""

import os
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

from answers import BenchError
from paths import BENCH, PYTHON, ROOT

JAR = BENCH / "spark_jobs.jar"
_SETTINGS = (
    "log.level=ERROR",
    "ui.enabled=false",
    "driver.host=127.0.0.1",
    "memory.offHeap.size=1g",
)
_FIRST_COUNT = """
from pyspark import SparkConf, SparkContext
conf = SparkConf().set("spark.ui.enabled", "false").set("spark.driver.host", "127.0.0.1")
with SparkContext("local[2]", "peer", conf=conf) as sc:
    print(sc.parallelize([1, 2], 2).count(), flush=True)
"""


class Spark:
    def __init__(self, venv: Path) -> None:
        """Installs Spark in `venv` if it is not there."""
        subprocess.run([ROOT / "tests/bench/install_spark.sh", venv, JAR], check=True)
        self._bin = venv / "bin"
        self._env = {k: v for k, v in os.environ.items() if "SPARK_" not in k} | {
            "PATH": f"{self._bin}:{os.environ['PATH']}",
            "SPARK_LOCAL_IP": "127.0.0.1",
            "LC_ALL": "C.UTF-8",
        }

    def run(self, job: str, data: Path, out: Path, tries: int) -> str:
        """The "time" lines of `tries` runs in one JVM. `out` keeps the output of the last."""
        return self.submit(["--class", "SparkJobs", JAR, data, out, str(tries), job])

    def submit(self, args: Sequence[str | Path]) -> str:
        """Runs a job and returns its standard output. Python is ours, which has pandas."""
        options = ["--master", "local[2]", "--driver-memory", "12g"]
        options += (f"--conf=spark.{setting}" for setting in _SETTINGS)
        return subprocess.run(
            [self._bin / "spark-submit", *options, *args],
            env=self._env | {"PYSPARK_PYTHON": str(PYTHON)},
            capture_output=True,
            text=True,
            check=True,
        ).stdout

    def cold_start(self) -> float:
        """Seconds until a new PySpark process has its first count. Shutting down is not timed."""
        start = time.perf_counter()
        with subprocess.Popen(
            [self._bin / "python", "-c", _FIRST_COUNT],
            env=self._env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stdout is not None
            count = process.stdout.readline()
            seconds = time.perf_counter() - start
            _, log = process.communicate()
        if count != "2\n":
            raise BenchError(f"PySpark counted {count!r} of 2 elements:\n{log}")
        return seconds
