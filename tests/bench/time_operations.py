"""Times every RDD operation and kind of UDF, with the programs in operations/.

It appends "interface case rows engine seconds" to OUT, with tabs. OUT.answers keeps the answers.
One that differs from another engine's or an earlier run's gets no line, and the exit code is 1.
Build first: deploy/build.sh minispark_cli minispark_python_driver bench_operations
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from cluster import Arguments, Cluster, running_cluster
from paths import BENCH, PYTHON, ROOT
from spark import JAR, Spark

PROGRAMS = ROOT / "tests/bench/operations"
SIZES = {"small": 0.01, "usual": 1, "large": 10}
ENGINES = {"local": "minispark", "cluster": "minispark cluster", "spark": "Spark", "sail": "Sail"}


class Suite(NamedTuple):
    interface: str
    program: Path
    usual_rows: int


SUITES = {
    "cpp": Suite("C++ RDD", BENCH / "bench_operations", 2_000_000),
    "rdd": Suite("Python RDD", PROGRAMS / "python_rdd.py", 300_000),
    "udf": Suite("Python UDF", PROGRAMS / "python_udfs.py", 500_000),
}


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "minispark")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", metavar="OUT", type=Path)
    parser.add_argument("suite", choices=SUITES)
    parser.add_argument("engines", nargs="+", choices=ENGINES)
    parser.add_argument("--size", choices=SIZES, default="usual")
    parser.add_argument("--families", nargs="+", default=[], help="only these of rdd or udf")
    parser.add_argument("--sail", metavar="URL", default="sc://localhost:50051")
    parser.add_argument("--spark-venv", metavar="DIR", type=Path, default=cache / "spark-venv")
    args = parser.parse_args()
    if "sail" in args.engines and args.suite != "udf":
        parser.error("Sail has no RDDs")
    return args


def run(args: argparse.Namespace, engine: str, scratch: Path) -> str:
    suite = SUITES[args.suite]
    (scratch / "files").mkdir()
    rows = round(suite.usual_rows * SIZES[args.size])
    job: Arguments = [suite.program, scratch / "files", str(rows), *args.families]
    if engine == "local":
        return Cluster(scratch / "state").submit(
            ["--master", "local[2]", "--executor-memory", "12g", *job]
        )
    if engine == "cluster":
        with running_cluster() as cluster:
            return cluster.submit(job)
    if engine == "sail":
        return subprocess.check_output(
            [PYTHON, *job], env=os.environ | {"SPARK_REMOTE": args.sail}, text=True
        )
    if args.suite == "cpp":
        job = ["--class", "SparkOperations", JAR, *job[1:]]
    return Spark(args.spark_venv).submit(job)


def main() -> None:
    args = parse_arguments()
    interface = SUITES[args.suite].interface
    kept = Path(f"{args.out}.answers")
    answers = json.loads(kept.read_text()) if kept.exists() else {}
    wrong = []
    for engine in args.engines:
        with tempfile.TemporaryDirectory(prefix="minispark-bench-") as scratch:
            try:
                printed = run(args, engine, Path(scratch))
            except subprocess.CalledProcessError as error:
                printed = error.stdout or ""
                wrong.append(f"{error.stderr or ''}error: {error}")
        with args.out.open("a") as out:
            for case, rows, seconds, answer in (line.split("\t") for line in printed.splitlines()):
                first = answers.setdefault(f"{interface}, {args.size}: {case}", [engine, answer])
                if first[1] == answer:
                    print(interface, case, rows, ENGINES[engine], seconds, sep="\t", file=out)
                else:
                    wrong.append(f"{case}: {engine} answered {answer}, but {first[0]} {first[1]}")
        kept.write_text(json.dumps(answers, indent=0))
    sys.exit("\n".join(wrong) or 0)


if __name__ == "__main__":
    main()
