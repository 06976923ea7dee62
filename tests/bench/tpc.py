"""Times TPC-H or TPC-DS in several engines, and compares their answers with DuckDB's.

    tpc.py tpch|tpcds DATA [--runs N] [--generate SCALE] [--sql COMMAND] [--remote NAME=URL]...

DATA holds TABLE.parquet, as `tpchgen-cli parquet -s 10` or --generate writes them. COMMAND is
`minispark sql` with its flags, and a URL is a Spark Connect server's. It needs the packages duckdb,
duckdb-extension-tpch or -tpcds, which have the queries, and for --remote pyspark.
"""

import argparse
import csv
import importlib.resources
import math
import os
import re
import shlex
import subprocess
import time
from collections.abc import Callable, Sequence
from decimal import Decimal
from pathlib import Path

import duckdb
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

Rows = Sequence[Sequence[object]]
# Seconds, and rows or an error.
Timing = tuple[float, Rows | str]
# Their paths by their names.
Tables = dict[str, str]

SEPARATOR = "SELECT 'end' AS of_result"


def best_of(runs: int, run: Callable[[str], Rows], query: str) -> Timing:
    best = math.inf
    for _ in range(runs):
        start = time.perf_counter()
        try:
            rows = run(query)
        except PySparkException as error:
            return math.nan, str(error).splitlines()[0]
        best = min(best, time.perf_counter() - start)
    return best, rows


def time_command(command: str, tables: Tables, queries: list[str], runs: int) -> list[Timing]:
    views = [f"CREATE TEMP VIEW {t} USING parquet OPTIONS (path '{tables[t]}')" for t in tables]
    script = views + [part for query in queries for part in [query, SEPARATOR] * runs]
    done = subprocess.run(
        [*shlex.split(command), "--timing", "--format", "csv"],
        input=";".join(script),
        capture_output=True,
        text=True,
        check=True,
    )
    times = [float(each) for each in re.findall(r"Time: ([\d.]+) s", done.stderr)[len(views) :: 2]]
    results = done.stdout.split("of_result\nend\n")
    return [
        (min(times[at : at + runs]), list(csv.reader(results[at].strip("\n").splitlines()[1:])))
        for at in range(0, len(times), runs)
    ]


def time_remote(url: str, tables: Tables, queries: list[str], runs: int) -> list[Timing]:
    spark = SparkSession.builder.remote(url).create()
    for name, path in tables.items():
        spark.read.parquet(path).createOrReplaceTempView(name)
    timings = [best_of(runs, lambda text: spark.sql(text).collect(), query) for query in queries]
    spark.stop()
    return timings


def is_same(ours: object, theirs: object) -> bool:
    """The engines differ in the scale of a decimal quotient, and CSV has only text."""
    if ours in (None, "") or theirs is None:
        return ours in (None, "") and theirs in (None, "")
    if isinstance(theirs, float | Decimal):
        return math.isclose(float(str(ours)), float(theirs), rel_tol=1e-9, abs_tol=1e-6)
    return str(ours).strip() == str(theirs).strip()


def difference(ours: Rows | str, theirs: Rows | str) -> str:
    """Rows that ORDER BY leaves tied may come in any order, so the order is not compared."""
    if isinstance(ours, str) or isinstance(theirs, str):
        return str(ours)
    if len(ours) != len(theirs):
        return f"{len(ours)} rows, not {len(theirs)}"
    left = list(theirs)
    for row in ours:
        found = next((at for at, other in enumerate(left) if all(map(is_same, row, other))), None)
        if found is None:
            return f"{tuple(row)} and not {tuple(left[0])}"
        del left[found]
    return ""


def open_duckdb(*extensions: str) -> duckdb.DuckDBPyConnection:
    db = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    db.execute("SET default_null_order = 'nulls_first_on_asc_last_on_desc'")
    for name in extensions:
        package = Path(str(importlib.resources.files(f"duckdb_extension_{name}")))
        db.load_extension(str(next(package.rglob("*.duckdb_extension"))))
    return db


def time_duckdb(
    db: duckdb.DuckDBPyConnection, tables: Tables, queries: list[str], runs: int
) -> list[Timing]:
    for name, path in tables.items():
        db.execute(f"CREATE VIEW {name} AS FROM read_parquet('{path}')")
    return [best_of(runs, lambda text: db.execute(text).fetchall(), query) for query in queries]


def queries_of(db: duckdb.DuckDBPyConnection, suite: str) -> list[str]:
    return [
        text.strip().rstrip(";") for _, text in db.execute(f"FROM {suite}_queries()").fetchall()
    ]


def report(expected: list[Timing], engines: dict[str, list[Timing]]) -> int:
    """Gives the exit code."""
    print("| Query | DuckDB |", " | ".join(engines), "|")
    problems = []
    for at, (seconds, rows) in enumerate(expected):
        cells = [f"{each[at][0]:.2f} ({each[at][0] / seconds:.2f})" for each in engines.values()]
        print(f"| {at + 1} | {seconds:.2f} |", " | ".join(cells), "|")
        for name, each in engines.items():
            if problem := difference(each[at][1], rows):
                problems.append(f"Query {at + 1} of {name} gave {problem}")
    totals = [sum(seconds for seconds, _ in each) for each in [expected, *engines.values()]]
    print("| All |", " | ".join(f"{total:.1f} ({total / totals[0]:.2f})" for total in totals), "|")
    print("\n".join(problems) or "All answers are the same.")
    return 1 if problems else 0


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("suite", choices=["tpch", "tpcds"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=2)
    parser.add_argument("--generate", type=float)
    parser.add_argument("--sql")
    parser.add_argument("--remote", action="append", default=[])
    args = parser.parse_args()

    db = open_duckdb(args.suite)
    if args.generate:
        db.execute(f"CALL {'dbgen' if args.suite == 'tpch' else 'dsdgen'}(sf = {args.generate})")
        db.execute(f"EXPORT DATABASE '{args.data}' (FORMAT parquet)")
        return 0
    tables = {file.stem: str(file) for file in args.data.resolve().glob("*.parquet")}
    texts = queries_of(db, args.suite)
    expected = time_duckdb(db, tables, texts, args.runs)
    queries = [text.replace('"', "`") for text in texts]
    engines = {"sql": time_command(args.sql, tables, queries, args.runs)} if args.sql else {}
    for name, url in (remote.split("=", 1) for remote in args.remote):
        engines[name] = time_remote(url, tables, queries, args.runs)

    return report(expected, engines)


if __name__ == "__main__":
    raise SystemExit(main())
