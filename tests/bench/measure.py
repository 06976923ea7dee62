"""Takes the measurements of a row. Every time is the best of the tries."""

import os
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import data
from answers import BenchError, Referee
from cluster import WORKERS, Arguments, running_cluster
from paths import BENCH, EXAMPLES
from rows import Idle, Job, Latency, Memory, Throughput
from spark import Spark

# Seconds for "ours" and for each baseline that was measured.
Times = dict[str, float]

_ONE_TINY_JOB: Arguments = (EXAMPLES / "tiny_tasks", "1", "2")


@dataclass(frozen=True)
class Footprint:
    daemon: str
    mib: float
    cpu_ms: float


@dataclass(frozen=True)
class MemoryUse:
    title: str
    seconds: float
    peak_mib: list[float]  # Of each executor.


class Bench:
    """Measures a job's peers, and its undisturbed run, once for all the rows that need them."""

    def __init__(self, inputs: Path, out: Path, tries: int, spark: Spark | None) -> None:
        self._inputs = inputs
        self._out = out
        self._tries = tries
        self._spark = spark
        self._referees: dict[Job, Referee] = {}
        self._peers: dict[Job, Times] = {}
        self._undisturbed: dict[tuple[Job, tuple[str, ...]], float] = {}

    def throughput(self, row: Throughput) -> Times:
        job = row.job
        files = data.input_files(self._inputs, job.inputs)
        data.load_into_page_cache(files)
        if job not in self._peers:
            self._referees[job] = Referee(job.tolerance)
            if job.reference:
                expected = data.reference_digest(self._inputs, files, job.reference)
                self._referees[job].check("coreutils", expected)
            self._peers[job] = self._time_peers(job)

        args: Arguments = [
            *(word for setting in row.conf for word in ("--conf", setting)),
            EXAMPLES / job.name,
            *(self._inputs / folder for folder in job.inputs),
            *job.args,
            *([self._out] if job.reference else []),
        ]
        if (job, row.conf) not in self._undisturbed:
            with running_cluster() as cluster:
                submit = partial(cluster.submit, args)
                self._undisturbed[job, row.conf] = self._best(lambda: self._try_ours(job, submit))
        undisturbed = self._undisturbed[job, row.conf]
        if (victim := row.kill) is None:
            return self._peers[job] | {"ours": undisturbed}

        def disturbed() -> float:
            # A killed worker stays dead, so each try gets a cluster. The first run leaves the
            # job's binary with the workers, where the undisturbed tries also find it.
            with running_cluster() as cluster:
                self._try_ours(job, partial(cluster.submit, args))
                submit = partial(cluster.submit_and_kill, args, victim, undisturbed / 2, self._out)
                return self._try_ours(job, submit)

        return self._peers[job] | {"ours": self._best(disturbed), "undisturbed": undisturbed}

    def latency(self, row: Latency) -> Times:
        args: Arguments = [EXAMPLES / "tiny_tasks", str(row.jobs), str(row.tasks)]
        with running_cluster() as cluster:
            times = {"ours": self._best(lambda: float(cluster.submit(args).splitlines()[-1]))}
        if self._spark:
            printed = self._spark.run(row.spark_job, self._inputs, self._out, self._tries)
            times["Spark"] = min(seconds for seconds, _ in _peer_runs(printed))
        return times

    def cold_start(self) -> Times:
        def ours() -> float:
            start = time.perf_counter()
            with running_cluster() as cluster:
                cluster.submit(_ONE_TINY_JOB)
                return time.perf_counter() - start

        times = {"ours": self._best(ours)}
        if self._spark:
            times["Spark"] = self._best(self._spark.cold_start)
        return times

    def _best(self, one_try: Callable[[], float]) -> float:
        return min(one_try() for _ in range(self._tries))

    def _delete_output(self) -> None:
        if self._out.exists():
            shutil.rmtree(self._out)

    def _check(self, job: Job, engine: str, printed: str) -> None:
        self._referees[job].check(engine, job.answer(printed, self._out))

    def _try_ours(self, job: Job, submit: Callable[[], str]) -> float:
        self._delete_output()
        start = time.perf_counter()
        printed = submit()
        seconds = time.perf_counter() - start
        self._check(job, "minispark", printed)
        return seconds

    def _try_floor(self, job: Job) -> float:
        self._delete_output()
        command: Arguments = [BENCH / "bench_floor", job.name, self._inputs, self._out]
        [(seconds, result)] = _peer_runs(subprocess.check_output(command, text=True))
        self._check(job, "the floor", result)
        return seconds

    def _time_peers(self, job: Job) -> Times:
        times = {"floor": self._best(lambda: self._try_floor(job))}
        if self._spark:
            runs = _peer_runs(self._spark.run(job.name, self._inputs, self._out, self._tries))
            self._check(job, "Spark", runs[-1][1])
            times["Spark"] = min(seconds for seconds, _ in runs)
        return times


def _peer_runs(printed: str) -> list[tuple[float, str]]:
    """Seconds and result from each line "time JOB SECONDS [RESULT]"."""
    lines = (line.split() for line in printed.splitlines() if line.startswith("time "))
    return [(float(words[2]), " ".join(words[3:])) for words in lines]


def idle(row: Idle) -> list[Footprint]:
    with running_cluster() as cluster:
        cluster.submit(_ONE_TINY_JOB)
        time.sleep(1)  # Reaping the executors is not idling.
        status = cluster.status()
        pids = {"Master": status["master_pid"]}
        pids |= {f"Worker {i}": worker["pid"] for i, worker in enumerate(status["workers"], 1)}
        before = {pid: _cpu_ms(pid) for pid in pids.values()}
        time.sleep(row.seconds)
        return [
            Footprint(name, _resident_mib(pid), _cpu_ms(pid) - before[pid])
            for name, pid in pids.items()
        ]


def memory(row: Memory) -> list[MemoryUse]:
    """One try of each, since the best of several peaks would hide the worst."""
    job: Arguments = ["--executor-memory", f"{row.executor_mib}m", BENCH / "bench_memory"]
    uses = []
    with running_cluster() as cluster:
        for name, title in row.titles.items():
            start = time.perf_counter()
            printed = cluster.submit([*job, name, str(row.data_mib)])
            seconds = time.perf_counter() - start
            peaks = {int(who): int(peak) for who, peak in map(str.split, printed.splitlines())}
            if list(peaks) != list(range(WORKERS)):
                raise BenchError(f"{title}: an executor was lost, and its peak with it")
            uses.append(MemoryUse(title, seconds, [peak / 2**20 for peak in peaks.values()]))
    return uses


def _cpu_ms(pid: int) -> float:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK")


def _resident_mib(pid: int) -> float:
    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGE_SIZE") / 2**20
