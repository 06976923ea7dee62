"""Runs random queries through `minispark sql` and DuckDB, and reports those whose rows differ.

A seed makes the tables, the settings and the queries, so a report can be repeated with --seeds.
"""

import argparse
import datetime
import json
import random
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from pathlib import Path

import duckdb

from queries import TABLES, Queries, for_duckdb, for_spark, table_query

Rows = Counter[tuple[object, ...]]

QUERIES_PER_SEED = 100
MAX_ROWS = 5000
TIMEOUT_SECONDS = 200
# Seeds take these in turn.
SHUFFLED = "spark.sql.adaptive.singleTaskRows=0"
SETTINGS = (
    (),
    (SHUFFLED,),
    (SHUFFLED, "spark.sql.autoBroadcastJoinThreshold=-1", "spark.sql.shuffle.partitions=3"),
    (SHUFFLED, "spark.sql.batchRows=3"),
    ("spark.sql.adaptive.enabled=false", "spark.sql.autoBroadcastJoinThreshold=200"),
)
END_OF_ROWS = {"end_of_rows": True}


def as_rows(rows: Iterable[Iterable[object]]) -> Rows:
    return Counter(
        tuple(str(value) if isinstance(value, datetime.date) else value for value in row)
        for row in rows
    )


def load_tables(rng: random.Random, reference: duckdb.DuckDBPyConnection, folder: Path) -> str:
    """Gives the statements that make the same tables in minispark: some in memory, some files."""
    statements = []
    for name in TABLES:
        query = table_query(rng, name)
        reference.execute(f"CREATE TABLE {name} AS {query}")
        if rng.random() < 0.5:
            reference.execute(f"COPY {name} TO '{folder / name}.parquet'")
            query = f"SELECT * FROM parquet.`{folder / name}.parquet`"
        statements.append(f"CREATE TEMP VIEW {name} AS {query};\n")
    return "".join(statements)


def answers(command: Sequence[str], setup: str, queries: Sequence[str]) -> Iterator[Rows | str]:
    """Gives each query's rows or error. An error ends the process, so the rest get another."""
    done = 0
    while done < len(queries):
        script = "".join(f"{query};\nSELECT true AS end_of_rows;\n" for query in queries[done:])
        process = subprocess.run(
            command,
            input=setup + script,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
            check=False,
        )
        rows = []
        for line in process.stdout.splitlines():
            record = json.loads(line, parse_float=Decimal)
            if record != END_OF_ROWS:
                rows.append(record.values())
                continue
            yield as_rows(rows)
            rows = []
            done += 1
        if done < len(queries):
            yield f"exit status {process.returncode}: {process.stderr[-600:]}"
            done += 1


def check_seed(minispark: Path, seed: int, folder: Path) -> int:
    """Prints the queries that fail, and gives their number."""
    rng = random.Random(seed)
    reference = duckdb.connect(config={"threads": 1})
    # Its plain plans make the better reference.
    reference.execute("PRAGMA disable_optimizer")
    setup = load_tables(rng, reference, folder)
    (folder / "tables.sql").write_text(setup)
    expected: dict[str, Rows] = {}
    while len(expected) < QUERIES_PER_SEED:
        query = Queries(rng).statement()
        try:
            rows = reference.execute(for_duckdb(query)).fetchmany(MAX_ROWS)
        except duckdb.NotImplementedException:
            continue
        # Half of all queries give no row, which shows little.
        if len(rows) < MAX_ROWS and (rows or rng.random() < 0.15):
            expected[for_spark(query)] = as_rows(rows)
    command = [str(minispark), "sql", "--master", "local[2]", "--format", "json"]
    for setting in SETTINGS[seed % len(SETTINGS)]:
        command += ["--conf", setting]
    failures = 0
    for query, actual in zip(expected, answers(command, setup, list(expected)), strict=True):
        if actual == expected[query]:
            continue
        failures += 1
        print(f"Seed {seed}: {query};")
        if isinstance(actual, str):
            print(f"  {actual}")
        else:
            print(f"  only DuckDB has {(expected[query] - actual).most_common(5)}")
            print(f"  only minispark has {(actual - expected[query]).most_common(5)}")
    return failures


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minispark", type=Path, help="the minispark command")
    parser.add_argument("--seeds", type=int, nargs="+", default=range(len(SETTINGS)))
    parser.add_argument("--keep", type=Path, help="leave each seed's tables in this folder")
    args = parser.parse_args()
    failures = 0
    with tempfile.TemporaryDirectory() as scratch:
        for seed in args.seeds:
            folder = (args.keep or Path(scratch)).resolve() / str(seed)
            folder.mkdir(parents=True, exist_ok=True)
            failures += check_seed(args.minispark, seed, folder)
    print(f"{failures} of {QUERIES_PER_SEED * len(args.seeds)} queries failed")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
