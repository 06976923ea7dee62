"""Reads the files in cases/.

    [Family] TEMPLATE         each following case takes the place of {} in it
    Name: TEXT                or only TEXT, which then is its own name
      duckdb: TEXT            where DuckDB spells it otherwise, or - if it has no such thing
      before: STATEMENTS      not timed, and not for DuckDB; so is `after`
      check: QUERY            likewise, and gives the answer of a statement that writes

Any other indented line continues the one above. $DATA is the folder of the tables, and $OUT one to
write to. $FLAT lists the columns that all formats hold.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tables import FLAT_COLUMNS, FLAT_TYPES


@dataclass
class Case:
    family: str
    name: str
    sql: str
    duckdb: str | None
    before: str | None
    check: str | None
    after: str | None

    @property
    def title(self) -> str:
        return f"{self.family}: {self.name}"


def read_cases(data: Path, out: Path) -> Iterator[Case]:
    columns = list(zip(FLAT_COLUMNS.split(", "), FLAT_TYPES.split(), strict=True))
    variables = {
        "DATA": data,
        "OUT": out,
        "FLAT": FLAT_COLUMNS,
        "FLAT_SCHEMA": ", ".join(map(" ".join, columns)),
        "FLAT_STRUCT": dict(columns),
    }
    for file in sorted((Path(__file__).parent / "cases").glob("*.txt")):
        text = re.sub(r"(?m)^#.*\n", "", file.read_text())
        text = re.sub(r"\$([A-Z_]+)", lambda found: str(variables[found[1]]), text)
        for entry in re.split(r"\n+(?=\S)", text.strip()):
            first, *rest = re.split(r"\n +(duckdb|before|check|after): ", entry)
            first = re.sub(r"\n +", " ", first)
            parts = {
                key: " ".join(part.split()) for key, part in zip(rest[::2], rest[1::2], strict=True)
            }
            if heading := re.fullmatch(r"\[(.+?)\] (.+)", first):
                family, template = heading.groups()
                continue
            named = re.fullmatch(r"([^:(']+): (.+)", first)
            name, sql = named.groups() if named else (first, first)
            duckdb = parts.get("duckdb", sql)
            yield Case(
                family,
                name,
                template.replace("{}", sql),
                None if duckdb == "-" else template.replace("{}", duckdb),
                parts.get("before"),
                parts.get("check"),
                parts.get("after"),
            )
