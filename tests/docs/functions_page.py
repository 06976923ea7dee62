"""Makes docs/functions.md from the engine's registry: functions_page.py MINISPARK [--check]"""

import os
import subprocess
import sys
import tempfile
import textwrap
from itertools import groupby
from pathlib import Path

PAGE = Path(__file__).resolve().parents[2] / "docs/functions.md"
HEAD = """# Functions

These {count} are the same in SQL, C++ and PySpark, with the arguments and results of Spark 4.1's.
[compatibility.md](compatibility.md) has the differences. `tests/docs/functions_page.py` makes \
this page.
"""


def page(minispark: str) -> str:
    with tempfile.TemporaryDirectory() as state:
        listing = subprocess.check_output(
            [minispark, "sql", "--master=local", "--format=csv", "-e", "SHOW FUNCTIONS"],
            env=os.environ | {"MINISPARK_STATE_DIR": state},
            text=True,
        )
    names = sorted(listing.split()[1:], key=lambda name: (name[0].isalpha(), name))
    paragraphs = [
        textwrap.fill(", ".join(f"`{name}`" for name in group), 100, break_on_hyphens=False)
        for _, group in groupby(names, lambda name: name[0].isalpha() and name[0])
    ]
    return "\n\n".join([HEAD.format(count=len(names)).rstrip(), *paragraphs]) + "\n"


if __name__ == "__main__":
    if "--check" not in sys.argv:
        PAGE.write_text(page(sys.argv[1]))
    elif PAGE.read_text() != page(sys.argv[1]):
        sys.exit(f"{PAGE} is out of date. Run this without --check.")
