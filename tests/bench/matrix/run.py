"""Times the SQL cases in several engines, and compares their answers with those of the first.

    run.py DATA [--rows N] [--runs N] [--only REGEX] [--sql NAME=COMMAND]... [--frames NAME=JOB]...
           [--remote NAME=URL]... [--duckdb] >>results.tsv

It makes the tables under DATA. COMMAND is `minispark sql` with its flags, JOB submits bench_frames,
and a URL is a Spark Connect server's. It prints lines for summary.py, whose last column is the peak
KiB of a COMMAND. It needs GNU time, duckdb and pyspark[connect].
"""

import argparse
import math
import re
import shutil
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from cases import read_cases
from engines import Command, DuckDb, Engine, Frames, Remote
from tables import generate


def is_same(ours: object, theirs: object) -> bool:
    """Sums of doubles depend on their order, and the engines differ in the scale of a quotient."""
    texts = ["" if each is None else str(each).lower() for each in (ours, theirs)]
    try:
        return math.isclose(float(texts[0]), float(texts[1]), rel_tol=1e-7, abs_tol=1e-6)
    except ValueError:
        return texts[0] == texts[1]


def agree(ours: Sequence[object], theirs: Sequence[object]) -> bool:
    return len(ours) == len(theirs) and all(map(is_same, ours, theirs))


def open_engines(args: argparse.Namespace, data: Path) -> dict[str, Engine]:
    engines: dict[str, Engine] = {}
    for kind, given in ((Command, args.sql), (Frames, args.frames), (Remote, args.remote)):
        for name, target in (each.split("=", 1) for each in given):
            engines[name] = kind(target, data)
    if args.duckdb:
        engines["DuckDB"] = DuckDb(data)
    return engines


def main() -> int:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--only", default="")
    parser.add_argument("--sql", action="append", default=[])
    parser.add_argument("--frames", action="append", default=[])
    parser.add_argument("--remote", action="append", default=[])
    parser.add_argument("--duckdb", action="store_true")
    args = parser.parse_args()

    data = args.data.resolve() / str(args.rows)
    generate(data, args.rows)
    engines = open_engines(args, data)
    failed = False
    with tempfile.TemporaryDirectory(dir=data) as out:
        for case in read_cases(data, Path(out)):
            title = case.title
            if not re.search(args.only, title):
                continue
            expected = None
            for name, engine in engines.items():
                # No engine's check may count the rows that another wrote.
                shutil.rmtree(out)
                Path(out).mkdir()
                outcome = engine.run(case, args.runs)
                if outcome.error:
                    print(f"{title}: {name}: {outcome.error[:200]!r}", file=sys.stderr)
                    failed |= name.startswith("minispark")
                if math.isnan(outcome.seconds):
                    continue
                expected = expected or outcome.answer
                # A peer that gives another answer did another job, and gets no figure.
                if not agree(expected, outcome.answer):
                    print(f"{title}: {name} gave {outcome.answer}, not {expected}", file=sys.stderr)
                    failed |= name.startswith("minispark") or name == "Spark"
                    continue
                line = ["SQL", title, args.rows, name, f"{outcome.seconds:.4f}", outcome.peak_kib]
                print(*line, sep="\t", flush=True)
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
