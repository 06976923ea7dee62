"""What actions gather about a partition's rows, and merge."""

import heapq
import math
from collections.abc import Iterable
from typing import Any, Self

from minispark.frames import batches
from minispark.partitioning import portable_hash


class StatCounter:
    def __init__(self, values: Iterable[float] = ()) -> None:
        self._count = 0
        self._mean = self._squares = 0.0
        self._min, self._max = math.inf, -math.inf
        for value in values:
            self.merge(value)

    def merge(self, value: float) -> Self:
        delta = value - self._mean
        self._count += 1
        self._mean += delta / self._count
        self._squares += delta * (value - self._mean)
        self._min, self._max = min(self._min, value), max(self._max, value)
        return self

    def mergeStats(self, other: "StatCounter") -> Self:
        if count := other._count and self._count + other._count:
            delta = other._mean - self._mean
            self._squares += other._squares + delta * delta * self._count * other._count / count
            self._mean = (self._mean * self._count + other._mean * other._count) / count
            self._count = count
            self._min, self._max = min(self._min, other._min), max(self._max, other._max)
        return self

    def count(self) -> int:
        return self._count

    def mean(self) -> float:
        return self._mean

    def sum(self) -> float:
        return self._mean * self._count

    def min(self) -> float:
        return float(self._min)

    def max(self) -> float:
        return float(self._max)

    def variance(self) -> float:
        return self._squares / self._count if self._count else math.nan

    def sampleVariance(self) -> float:
        return self._squares / (self._count - 1) if self._count > 1 else math.nan

    def stdev(self) -> float:
        return math.sqrt(self.variance())

    def sampleStdev(self) -> float:
        return math.sqrt(self.sampleVariance())

    def asDict(self, sample: bool = False) -> dict[str, float]:
        """As in PySpark, `sample` is the other way round: true for the whole population."""
        variance = self.variance() if sample else self.sampleVariance()
        simple = {name: getattr(self, name)() for name in ("count", "mean", "sum", "min", "max")}
        return simple | {"stdev": math.sqrt(variance), "variance": variance}

    def __repr__(self) -> str:
        figures = (
            f"{name}: {getattr(self, name)()}" for name in ("count", "mean", "stdev", "max", "min")
        )
        return f"({', '.join(figures)})"


_HASHES = 1 << 60


def smallest_hashes(rows: Iterable[Any], count: int) -> list[int]:
    smallest: list[int] = []
    for batch in batches(rows, 16 * count):
        hashes = {portable_hash((portable_hash((row,)),)) for row in batch}
        smallest = heapq.nsmallest(count, hashes.union(smallest))
    return smallest


def distinct_from(hashes: Iterable[int], count: int) -> int:
    """Of n evenly spread hashes, the k-th lies at about k / n of their range."""
    smallest = heapq.nsmallest(count, set(hashes))
    return len(smallest) if len(smallest) < count else round((count - 1) * _HASHES / smallest[-1])
