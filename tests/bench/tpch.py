"""Times each TPC-H query in `minispark sql` and in DuckDB, and compares the answers.

    tpch.py MINISPARK DATA [--runs N] [FLAG OF minispark sql...]

DATA holds TABLE.parquet, as `tpchgen-cli parquet -s 10` writes them. It needs the packages duckdb
and duckdb-extension-tpch, which has the queries.
"""

import argparse
import csv
import importlib.resources
import math
import os
import re
import subprocess
import time
from decimal import Decimal
from pathlib import Path

import duckdb  # type: ignore[import-not-found]

TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]
SEPARATOR = "SELECT 'end' AS of_result"


def time_minispark(
    command: list[str], data: Path, query: str, runs: int
) -> tuple[float, list[list[str]]]:
    views = [
        f"CREATE TEMP VIEW {table} USING parquet OPTIONS (path '{data}/{table}.parquet')"
        for table in TABLES
    ]
    script = ";".join(views + [query, SEPARATOR] * runs)
    done = subprocess.run(
        [*command, "--timing", "--format", "csv", "-e", script],
        capture_output=True,
        text=True,
        check=True,
    )
    times = re.findall(r"Time: ([\d.]+) s", done.stderr)[-2 * runs :: 2]
    lines = done.stdout.split("of_result\nend\n")[0].strip("\n").splitlines()
    return min(map(float, times)), list(csv.reader(lines[1:]))


def is_same(ours: str, theirs: object) -> bool:
    """The engines differ in the scale of a decimal quotient."""
    if isinstance(theirs, float | Decimal):
        return math.isclose(float(ours), float(theirs), rel_tol=1e-9, abs_tol=1e-6)
    return ours.strip() == str(theirs).strip()


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("minispark")
    parser.add_argument("data", type=Path)
    parser.add_argument("--runs", type=int, default=2)
    args, flags = parser.parse_known_args()

    db = duckdb.connect(config={"threads": len(os.sched_getaffinity(0))})
    package = Path(str(importlib.resources.files("duckdb_extension_tpch")))
    db.load_extension(str(next(package.rglob("*.duckdb_extension"))))
    for table in TABLES:
        db.execute(f"CREATE VIEW {table} AS FROM read_parquet('{args.data}/{table}.parquet')")

    print("| Query | Seconds | DuckDB | Ratio | Answer |")
    our_total = their_total = 0.0
    wrong = 0
    for number, text in db.execute("FROM tpch_queries()").fetchall():
        query = text.strip().rstrip(";")
        ours, rows = time_minispark([args.minispark, "sql", *flags], args.data, query, args.runs)
        theirs = math.inf
        for _ in range(args.runs):
            start = time.perf_counter()
            expected = db.execute(query).fetchall()
            theirs = min(theirs, time.perf_counter() - start)
        same = len(rows) == len(expected) and all(
            is_same(cell, wanted)
            for row, wanted_row in zip(rows, expected, strict=True)
            for cell, wanted in zip(row, wanted_row, strict=True)
        )
        wrong += not same
        our_total += ours
        their_total += theirs
        verdict = "same" if same else "DIFFERENT"
        print(
            f"| {number} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} | {verdict} |",
            flush=True,
        )
    print(f"| All | {our_total:.1f} | {their_total:.1f} | {our_total / their_total:.2f} | |")
    return 1 if wrong else 0


if __name__ == "__main__":
    raise SystemExit(main())
