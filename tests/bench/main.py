"""Times minispark beside the floor (bare.cc) and Spark, and prints Markdown tables.

A failed job or a wrong answer ends the run with exit code 1. A missed target is marked in its row.
"""

import argparse
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import assert_never

import data
import measure
import report
from answers import BenchError
from paths import ROOT
from rows import ROWS, ColdStart, Idle, Latency, Memory, Throughput
from spark import Spark


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/bench/run.sh", description=__doc__)
    parser.add_argument(
        "--rows",
        metavar="A,B",
        type=lambda text: text.split(","),
        default=list(ROWS),
        help=f"default: all of {', '.join(ROWS)}",
    )
    parser.add_argument("--no-spark", action="store_true", help="neither install nor run Spark")
    parser.add_argument("--tries", metavar="N", type=int, default=3, help="default: %(default)s")
    parser.add_argument(
        "--data",
        metavar="DIR",
        type=Path,
        help="the inputs (2.7 GB), generated if absent; default: in the cache folder",
    )
    parser.add_argument("--seed", metavar="N", type=int, help=f"default: {data.DEFAULT_SEED}")
    parser.add_argument("--cache", type=Path, required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if unknown := [name for name in args.rows if name not in ROWS]:
        parser.error(f"no row named {', '.join(unknown)}; the rows are {', '.join(ROWS)}")
    if args.tries < 1:
        parser.error("--tries must be at least 1")
    seed = data.DEFAULT_SEED if args.seed is None else args.seed
    args.data = (args.data or args.cache / f"bench-data-{seed}").resolve()
    return args


def prepare(args: argparse.Namespace) -> None:
    """Builds and generates only what the chosen rows need."""
    jobs = {row.job.name for name in args.rows if isinstance(row := ROWS[name], Throughput)}
    targets = ["minispark_cli", "tiny_tasks", "bench_generate", "bench_floor", *jobs]
    targets += ["bench_memory"] if "memory" in args.rows else []
    subprocess.run([ROOT / "deploy/build.sh", *targets], stdout=sys.stderr, check=True)
    if jobs:
        data.generate(args.data, args.seed)


def run_rows(bench: measure.Bench, names: list[str]) -> None:
    """Progress goes to standard error, so that standard output is only the tables."""
    timed: list[list[str]] = []
    idle: list[list[str]] = []
    memory: list[list[str]] = []
    for name in names:
        print(f"== {name}", file=sys.stderr)
        match row := ROWS[name]:
            case Throughput():
                times = bench.throughput(row)
            case Latency():
                times = bench.latency(row)
            case ColdStart():
                times = bench.cold_start()
            case Idle():
                idle += (report.idle_row(row, footprint) for footprint in measure.idle(row))
                continue
            case Memory():
                memory += (report.memory_row(row, use) for use in measure.memory(row))
                continue
            case _:
                assert_never(row)
        print(", ".join(f"{engine} {s:.3f} s" for engine, s in times.items()), file=sys.stderr)
        timed.append(report.time_row(row.title, times, row.target))
    for columns, rows in (
        (report.TIME_COLUMNS, timed),
        (report.IDLE_COLUMNS, idle),
        (report.MEMORY_COLUMNS, memory),
    ):
        if rows:
            print(report.table(columns, rows), end="\n\n")


def main() -> None:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # Unwinding stops the cluster.
    try:
        prepare(args)
        spark = None if args.no_spark else Spark(args.cache / "spark-venv")
        with tempfile.TemporaryDirectory(prefix="minispark-bench-") as scratch:
            bench = measure.Bench(args.data, Path(scratch) / "out", args.tries, spark)
            run_rows(bench, args.rows)
    except subprocess.CalledProcessError as error:
        sys.exit(f"{error.stderr or ''}error: {error}")
    except (BenchError, OSError) as error:
        sys.exit(f"error: {error}")
    print(f"Best of {args.tries}, on {report.hardware()}.")


if __name__ == "__main__":
    main()
