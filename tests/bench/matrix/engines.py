"""Runs one case in one engine."""

import csv
import math
import os
import re
import shlex
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

import duckdb
from cases import Case
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession
from tables import TABLES

# An engine that needs longer is interrupted, and has no figure.
LIMIT_SECONDS = 60
# A case that took longer is not run again.
SLOW_SECONDS = 3


@dataclass
class Outcome:
    seconds: float = math.nan
    answer: Sequence[object] = ()
    error: str = ""
    peak_kib: int = 0


class Engine(Protocol):
    def run(self, case: Case, runs: int) -> Outcome: ...


def _best_of(runs: int, run: Callable[[], Sequence[object]], stop: Callable[[], object]) -> Outcome:
    best = Outcome(math.inf)
    for attempt in range(runs):
        timer = threading.Timer(LIMIT_SECONDS, stop)
        timer.start()
        start = time.perf_counter()
        try:
            best.answer = run()
        finally:
            timer.cancel()
        best.seconds = min(best.seconds, time.perf_counter() - start)
        if attempt > 0 and best.seconds > SLOW_SECONDS:
            break
    return best


class DuckDb:
    def __init__(self, data: Path) -> None:
        self._db = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
        self._db.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
        for table in TABLES:
            self._db.execute(f"CREATE VIEW {table} AS FROM '{data}/{table}.parquet'")

    def run(self, case: Case, runs: int) -> Outcome:
        if (query := case.duckdb) is None:
            return Outcome()
        try:
            return _best_of(runs, lambda: self._db.execute(query).fetchall()[0], self._db.interrupt)
        except duckdb.Error as error:
            return Outcome(error=str(error))


class Remote:
    """A Spark Connect server."""

    def __init__(self, url: str, data: Path) -> None:
        self._spark = SparkSession.builder.remote(url).create()
        self._spark.conf.set("spark.sql.session.timeZone", "UTC")
        for table in TABLES:
            self._spark.read.parquet(f"{data}/{table}.parquet").createOrReplaceTempView(table)

    def run(self, case: Case, runs: int) -> Outcome:
        try:
            self._execute(case.before)
            run = self._execute if case.check else self._first_row
            outcome = _best_of(runs, lambda: run(case.sql), self._spark.interruptAll)
            outcome.answer = self._first_row(case.check) if case.check else outcome.answer
            self._execute(case.after)
        except PySparkException as error:
            return Outcome(error=str(error))
        return outcome

    def _execute(self, statements: str | None) -> Sequence[object]:
        for statement in statements.split(";") if statements else []:
            self._spark.sql(statement)
        return ()

    def _first_row(self, query: str) -> Sequence[object]:
        return tuple(self._spark.sql(query).collect()[0])


class Command:
    """`minispark sql`, started anew for each case. Its start is not timed."""

    def __init__(self, command: str, data: Path) -> None:
        self._command = ["time", "-f", "%M", "timeout", str(LIMIT_SECONDS)]
        self._command += [*shlex.split(command), "--timing", "--format", "csv"]
        self._command += ["--conf", "spark.sql.session.timeZone=UTC"]
        self._data = data

    def run(self, case: Case, runs: int) -> Outcome:
        before = [
            f"CREATE TEMP VIEW {table} USING parquet OPTIONS (path '{self._data}/{table}.parquet')"
            for table in TABLES
            if re.search(rf"\b{table}\b", f"{case.before} {case.sql}")
        ]
        before += case.before.split(";") if case.before else []
        script = [*before, *[case.sql] * runs, *filter(None, [case.check, case.after])]
        done = subprocess.run(
            [*self._command, "-e", ";".join(script)], capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            return Outcome(error=re.sub(r"Time: .*\n", "", done.stderr))
        times = [float(each) for each in re.findall(r"Time: ([\d.]+) s", done.stderr)]
        answer = list(csv.reader(done.stdout.splitlines()))[-1]
        return Outcome(min(times[len(before) :][:runs]), answer, "", int(done.stderr.split()[-1]))


class Frames:
    """frames.cc, which has a few of the cases."""

    def __init__(self, command: str, data: Path) -> None:
        self._command = [*shlex.split(command), str(data)]

    def run(self, case: Case, runs: int) -> Outcome:
        command = [*self._command, str(runs), case.title]
        lines = subprocess.check_output(command, text=True).splitlines()
        return Outcome(float(lines[0]), lines[1:]) if lines else Outcome()
