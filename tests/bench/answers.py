"""Reads each engine's answer, and refuses one that differs from those before it."""

import hashlib
import itertools
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

# A digest of the output files, or the numbers that the job printed.
Answer = str | tuple[float, ...]


class BenchError(Exception):
    """A measurement that must not be reported."""


def _parts(out: Path) -> list[Path]:
    parts = sorted(out.glob("part-*"))
    if not parts:
        raise BenchError(f"{out} has no part files")
    return parts


def digest(chunks: Iterable[bytes]) -> str:
    sha = hashlib.sha256()
    for chunk in chunks:
        sha.update(chunk)
    return sha.hexdigest()


def chunks(files: Iterable[Path]) -> Iterator[bytes]:
    for path in files:
        with path.open("rb") as file:
            while chunk := file.read(1 << 20):
                yield chunk


def lines_in_order(_printed: str, out: Path) -> Answer:
    return digest(chunks(_parts(out)))


def falling_counts(_printed: str, out: Path) -> Answer:
    """Words of equal count may come in any order, so the digest is that of the sorted lines."""
    lines = b"".join(chunks(_parts(out))).splitlines(keepends=True)
    counts = (int(line.rpartition(b"\t")[2]) for line in lines)
    if any(earlier < later for earlier, later in itertools.pairwise(counts)):
        raise BenchError(f"the counts in {out} do not fall")
    return digest(sorted(lines))


def _numbers(text: str) -> list[float]:
    numbers = [float(number) for number in re.findall(r"[^\s(),]+", text)]
    if not numbers:
        raise BenchError("the job printed no answer")
    return numbers


def last_line(printed: str, _out: Path) -> Answer:
    """The last line's numbers from the right: the floor gives the top rank without its page."""
    return tuple(reversed(_numbers(printed.strip().rpartition("\n")[2])))


def sum_of_numbers(printed: str, _out: Path) -> Answer:
    return (math.fsum(_numbers(printed)),)


def _agree(a: Answer, b: Answer, tolerance: float) -> bool:
    if isinstance(a, str) or isinstance(b, str):
        return a == b
    return all(abs(x - y) <= tolerance for x, y in zip(a, b, strict=False))


class Referee:
    """Holds the answers given to one job."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance = tolerance
        self._answers: dict[str, Answer] = {}

    def check(self, engine: str, answer: Answer) -> None:
        for other, expected in self._answers.items():
            if not _agree(answer, expected, self._tolerance):
                raise BenchError(f"{engine} answered {answer}, but {other} answered {expected}")
        self._answers[engine] = answer
