"""The methods that make another RDD without a shuffle."""

import heapq
import math
import os
import random
import shlex
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import accumulate, chain, count, pairwise
from operator import itemgetter
from typing import IO, TYPE_CHECKING, Any, TypeVar, cast

from minispark.frames import read_pickles
from minispark.rdd.actions import Actions, count_of
from minispark.rdd.base import Source

if TYPE_CHECKING:
    from minispark.rdd import RDD

T = TypeVar("T")
U = TypeVar("U")


def _seeded(seed: int | None) -> Callable[[int], random.Random]:
    """Every action on the result then sees the same rows."""
    chosen = random.getrandbits(63) if seed is None else seed
    return lambda partition: random.Random(f"{chosen} {partition}")


def _copies(draw: Callable[[], float], fraction: float) -> int:
    """The arrivals of a Poisson process until that time."""
    copies, waited = 0, -math.log(1.0 - draw())
    while waited < fraction:
        copies, waited = copies + 1, waited - math.log(1.0 - draw())
    return copies


def _feed(rows: Iterator[Any], stream: IO[bytes]) -> None:
    with suppress(BrokenPipeError), stream:
        for row in rows:
            stream.write(str(row).rstrip("\n").encode() + b"\n")


def _piped(rows: Iterator[Any], command: str, env: dict[str, str], check: bool) -> Iterator[str]:
    pipe = subprocess.PIPE
    with (
        ThreadPoolExecutor(1) as threads,
        subprocess.Popen(
            shlex.split(command), env=os.environ | env, stdin=pipe, stdout=pipe
        ) as child,
    ):
        assert child.stdin and child.stdout
        feeding = threads.submit(_feed, rows, child.stdin)
        try:
            for line in child.stdout:
                yield line.removesuffix(b"\n").decode(errors="replace")
        except GeneratorExit:
            child.kill()
            raise
        feeding.result()
    if check and child.returncode:
        raise RuntimeError(f"The command {command!r} exited with code {child.returncode}.")


def _zipped(left: Iterator[bytes], right: Iterator[bytes]) -> Iterator[tuple[Any, Any]]:
    return zip(read_pickles(list(left)), read_pickles(right), strict=True)


def _product(right: Iterator[bytes], left: Iterator[bytes]) -> Iterator[tuple[Any, Any]]:
    held = list(read_pickles(right))
    return ((a, b) for a in read_pickles(left) for b in held)


class Narrow(Actions[T]):
    # A generator turns the user's StopIteration into an error, where `map` would drop the rest.

    def map(self, f: Callable[[T], U], preservesPartitioning: bool = False) -> "RDD[U]":
        return self.mapPartitions(lambda rows: (f(row) for row in rows), preservesPartitioning)

    def flatMap(
        self, f: Callable[[T], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        return self.mapPartitions(
            lambda rows: chain.from_iterable(f(row) for row in rows), preservesPartitioning
        )

    def filter(self, f: Callable[[T], Any]) -> "RDD[T]":
        return self.mapPartitions(lambda rows: (row for row in rows if f(row)), True)

    def keyBy(self, f: Callable[[T], U]) -> "RDD[tuple[U, T]]":
        return self.mapPartitions(lambda rows: ((f(row), row) for row in rows))

    def glom(self) -> "RDD[list[T]]":
        return self.mapPartitions(lambda rows: [list(rows)])

    def union(self, other: "RDD[U]") -> "RDD[T | U]":
        return self.context.union([cast("RDD[Any]", self), other])

    def __add__(self, other: "RDD[U]") -> "RDD[T | U]":
        return self.union(other) if isinstance(other, Narrow) else NotImplemented

    def cartesian(self, other: "RDD[U]") -> "RDD[tuple[T, U]]":
        return self._derive(Source([other._pickled(), self._pickled()], _product, product=True))

    def zip(self, other: "RDD[U]") -> "RDD[tuple[T, U]]":
        """Both need the same partitions, with equally many rows."""
        if self._partitions != other._partitions:
            raise ValueError("Can only zip with RDD which has the same number of partitions")
        return self._derive(Source([self._pickled(), other._pickled()], _zipped))

    def _sizes(self, partitions: int) -> list[int]:
        """Of the first so many, by a job that adds nothing to accumulators."""
        counts = self.mapPartitions(lambda rows: [count_of(rows)])
        return counts._collect(range(partitions), accumulates=False) if partitions > 0 else []

    def zipWithIndex(self) -> "RDD[tuple[T, int]]":
        """It counts the partitions now."""
        starts = [0, *accumulate(self._sizes(self._partitions - 1))]
        return self.mapPartitionsWithIndex(lambda at, rows: zip(rows, count(starts[at])))

    def zipWithUniqueId(self) -> "RDD[tuple[T, int]]":
        step = self._partitions
        return self.mapPartitionsWithIndex(lambda at, rows: zip(rows, count(at, step)))

    def pipe(
        self, command: str, env: dict[str, str] | None = None, checkCode: bool = False
    ) -> "RDD[str]":
        return self.mapPartitions(lambda rows: _piped(rows, command, env or {}, checkCode))

    def _sampled(
        self, with_replacement: bool, fraction_of: Callable[[T], float], seed: int | None
    ) -> "RDD[T]":
        generator_of = _seeded(seed)

        def sampled(partition: int, rows: Iterator[T]) -> Iterator[T]:
            draw = generator_of(partition).random
            if with_replacement:
                return (each for row in rows for each in [row] * _copies(draw, fraction_of(row)))
            return (row for row in rows if draw() < fraction_of(row))

        return self.mapPartitionsWithIndex(sampled, True)

    def sample(self, withReplacement: bool, fraction: float, seed: int | None = None) -> "RDD[T]":
        if not 0 <= fraction < math.inf:
            raise ValueError("Fraction must be nonnegative.")
        return self._sampled(withReplacement, lambda _: fraction, seed)

    def sampleByKey(
        self: "Narrow[Any]",
        withReplacement: bool,
        fractions: dict[Any, float],
        seed: int | None = None,
    ) -> "RDD[Any]":
        return self._sampled(withReplacement, lambda pair: fractions[pair[0]], seed)

    def randomSplit(self, weights: Sequence[float], seed: int | None = None) -> "list[RDD[T]]":
        if min(weights) < 0 or not sum(weights) > 0:
            raise ValueError("Weights must be nonnegative, and one of them positive.")
        generator_of = _seeded(seed)

        def split(least: float, most: float) -> "RDD[T]":
            def kept(partition: int, rows: Iterator[T]) -> Iterator[T]:
                draw = generator_of(partition).random
                return (row for row in rows if least <= draw() < most)

            return self.mapPartitionsWithIndex(kept, True)

        ends = [0, *accumulate(weights)]
        return [split(least / ends[-1], most / ends[-1]) for least, most in pairwise(ends)]

    def takeSample(self, withReplacement: bool, num: int, seed: int | None = None) -> list[T]:
        most = sys.maxsize - 10 * math.isqrt(sys.maxsize)
        if not 0 <= num <= most:
            raise ValueError(f"Sample size cannot be greater than {most}, or negative.")
        generator_of = _seeded(seed)

        def lowest(partition: int, rows: Iterator[T]) -> list[tuple[float, T]]:
            draw = generator_of(partition).random
            return heapq.nsmallest(num, ((draw(), row) for row in rows), itemgetter(0))

        drawn = heapq.nsmallest(num, self.mapPartitionsWithIndex(lowest).collect(), itemgetter(0))
        rows = [row for _, row in drawn]
        if not withReplacement or not rows:
            return rows
        # Each draw is of a row that was drawn before, or else of the next one in random order.
        total, generator = sum(self._sizes(self._partitions)), generator_of(-1)
        places: dict[int, int] = {}
        return [
            rows[places.setdefault(generator.randrange(total), len(places))] for _ in range(num)
        ]
