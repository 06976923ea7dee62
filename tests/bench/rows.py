"""What is measured, and the speed that each row must reach."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import answers
from cluster import WORKERS, Victim


@dataclass(frozen=True)
class Job:
    """A workload: `NAME INPUTS... ARGS... [OUT]` here, and NAME in bare.cc and SparkJobs.java."""

    name: str
    inputs: tuple[str, ...]  # Folders of the data.
    answer: Callable[[str, Path], answers.Answer]  # From what was printed and the output folder.
    args: tuple[str, ...] = ()
    tolerance: float = 0  # Engines add floating-point numbers in different orders.
    # For a job that writes OUT: a shell pipeline from the input to the lines that it must hold.
    reference: str | None = None


@dataclass(frozen=True)
class Target:
    """Our time as a multiple of the baseline's."""

    baseline: Literal["floor", "Spark", "undisturbed"]
    must: float
    goal: float | None = None


@dataclass(frozen=True)
class Throughput:
    """The whole `minispark submit` command on a running cluster."""

    title: str
    job: Job
    target: Target | None = None
    conf: tuple[str, ...] = ()
    kill: Victim | None = None  # Killed after half of the undisturbed time.


@dataclass(frozen=True)
class Latency:
    """The seconds that `tiny_tasks JOBS TASKS` reports."""

    title: str
    jobs: int
    tasks: int
    spark_job: str
    target: Target


@dataclass(frozen=True)
class ColdStart:
    """From no process to the first result."""

    title: str
    target: Target


@dataclass(frozen=True)
class Idle:
    """What a daemon holds and burns after a job, while nothing runs."""

    seconds: int
    max_mib: int
    max_cpu_ms: int


@dataclass(frozen=True)
class Memory:
    """The executors' peak resident memory, on data that is `times` as large as all of theirs."""

    titles: dict[str, str]  # By the operation's name in `bench_memory`.
    executor_mib: int
    times: int

    @property
    def data_mib(self) -> int:
        return self.times * WORKERS * self.executor_mib

    @property
    def limit_mib(self) -> float:
        return 1.25 * self.executor_mib + 64


Row = Throughput | Latency | ColdStart | Idle | Memory

WORD_COUNT = Job(
    "word_count",
    ("text",),
    answers.falling_counts,
    reference=r"tr -s ' ' '\n' | sort -S 25% | uniq -c | sed -E 's/ *(\S+) (.*)/\2\t\1/' | sort",
)
SORT_LINES = Job("sort_lines", ("records",), answers.lines_in_order, reference="sort -S 25%")
PAGE_RANK = Job("page_rank", ("edges",), answers.last_line, ("10",), tolerance=1e-5)
K_MEANS = Job("k_means", ("points",), answers.sum_of_numbers, ("16", "10"), tolerance=1e-3)
COGROUP = Job("cogroup", ("left", "right"), answers.last_line)

OVER_GRPC = ("spark.shuffle.readHostLocalDisk=false",)

ROWS: dict[str, Row] = {
    "word_count": Throughput(
        "Word count, sorted: 99 M words", WORD_COUNT, Target("floor", 2.5, 1.5)
    ),
    "word_count_grpc": Throughput(
        "Word count, all shuffle reads over gRPC", WORD_COUNT, Target("floor", 1.5 * 2.5), OVER_GRPC
    ),
    "word_count_kill_executor": Throughput(
        "Word count, an executor killed half way",
        WORD_COUNT,
        Target("undisturbed", 1.5, 1.15),
        kill="executor",
    ),
    "word_count_kill_worker": Throughput(
        "Word count, a worker killed half way", WORD_COUNT, kill="worker"
    ),
    "sort_lines": Throughput(
        "Sort 10 M lines of 100 bytes", SORT_LINES, Target("floor", 2.5, 1.25)
    ),
    "sort_lines_grpc": Throughput(
        "Sort, all shuffle reads over gRPC", SORT_LINES, Target("floor", 1.5 * 2.5), OVER_GRPC
    ),
    "sort_lines_kill_worker": Throughput(
        "Sort, a worker killed half way", SORT_LINES, kill="worker"
    ),
    "page_rank": Throughput("PageRank: 10 M edges, 10 rounds", PAGE_RANK, Target("floor", 4, 2.5)),
    "k_means": Throughput("k-means: 5 M points, 10 rounds", K_MEANS, Target("floor", 1.4, 0.7)),
    "cogroup": Throughput("Cogroup 10 M with 10 M", COGROUP, Target("floor", 4, 2.5)),
    "many_jobs": Latency(
        "1,000 jobs of 2 tasks", 1000, 2, "many_jobs", Target("Spark", 1 / 10, 1 / 40)
    ),
    "many_tasks": Latency(
        "One job of 20,000 tasks", 1, 20000, "many_tasks", Target("Spark", 1 / 10, 1 / 40)
    ),
    "cold_start": ColdStart("From nothing to a first result", Target("Spark", 1 / 10, 1 / 30)),
    # The kernel counts CPU time in ticks of 10 ms, so one tick is rounding.
    "idle": Idle(seconds=5, max_mib=30, max_cpu_ms=10),
    "memory": Memory(
        {
            "sort": "SortByKey",
            "group": "GroupByKey",
            "reduce": "ReduceByKey, distinct keys",
            "join": "Join",
        },
        executor_mib=128,
        times=10,
    ),
}
