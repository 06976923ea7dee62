"""What actions gather about a partition's rows, and merge."""

import heapq
import math
import sys
from collections.abc import Callable, Iterable
from typing import Any, Self, cast

from minispark.frames import batches
from minispark.partitioning import portable_hash


def _extreme(choose: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Of NumPy's vectors, place by place."""
    if not getattr(left, "ndim", 0) and not getattr(right, "ndim", 0):
        return choose(left, right)
    return getattr(sys.modules["numpy"], f"{choose.__name__}imum")(left, right)


def _root(variance: Any) -> Any:
    return variance**0.5 if getattr(variance, "ndim", 0) else math.sqrt(variance)


class ExactEstimate(float):
    confidence = 1.0
    low = high = property(float)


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
        self._widen(value, value)
        return self

    def mergeStats(self, other: "StatCounter") -> Self:
        if count := other._count and self._count + other._count:
            delta = other._mean - self._mean
            self._squares += other._squares + delta * delta * self._count * other._count / count
            self._mean = (self._mean * self._count + other._mean * other._count) / count
            self._count = count
            self._widen(other._min, other._max)
        return self

    def _widen(self, least: float, most: float) -> None:
        self._min, self._max = _extreme(min, self._min, least), _extreme(max, self._max, most)

    def count(self) -> int:
        return self._count

    def mean(self) -> float:
        return self._mean

    def sum(self) -> float:
        return self._mean * self._count

    def min(self) -> float:
        return self._min * 1.0

    def max(self) -> float:
        return self._max * 1.0

    def variance(self) -> float:
        return self._squares / self._count if self._count else math.nan

    def sampleVariance(self) -> float:
        return self._squares / (self._count - 1) if self._count > 1 else math.nan

    def stdev(self) -> float:
        return cast(float, _root(self.variance()))

    def sampleStdev(self) -> float:
        return cast(float, _root(self.sampleVariance()))

    def asDict(self, sample: bool = False) -> dict[str, float]:
        """As in PySpark, `sample` is the other way round: true for the whole population."""
        variance = self.variance() if sample else self.sampleVariance()
        simple = {name: getattr(self, name)() for name in ("count", "mean", "sum", "min", "max")}
        return simple | {"stdev": _root(variance), "variance": variance}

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
