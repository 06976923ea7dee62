"""The methods that run a job and give its result."""

import copy
import functools
import heapq
import math
import operator
import os
from bisect import bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, TypeVar

from minispark import frames
from minispark.driver import Node
from minispark.rdd.base import Base
from minispark.rdd.summaries import ExactEstimate, StatCounter, distinct_from, smallest_hashes

T = TypeVar("T")
U = TypeVar("U")
Key = Callable[[Any], Any] | None

_CODECS = {"GzipCodec": "gzip", "ZStandardCodec": "zstd"}


def count_of(rows: Iterable[Any]) -> int:
    return sum(map(len, frames.batches(rows, 64)))


def drained(f: Callable[[Iterator[T]], Any]) -> Callable[[Iterator[T]], None]:
    """The same, but a generator runs to its end."""

    def run(rows: Iterator[T]) -> None:
        if isinstance(result := f(rows), Iterator):
            deque(result, maxlen=0)

    return run


def _is_number(value: Any) -> bool:
    return value is not None and value == value


class Actions(Base[T]):
    def _of_each(self, summarize: Callable[[Iterator[T]], U]) -> list[U]:
        """One summary for each partition."""
        return self.mapPartitions(lambda rows: [summarize(rows)])._collect()

    def collect(self) -> list[T]:
        return self._collect()

    def toLocalIterator(self, prefetchPartitions: bool = False) -> Iterator[T]:
        node = self._pickled()
        return chain.from_iterable(self._fetch(node, [at]) for at in range(self._partitions))

    def take(self, num: int) -> list[T]:
        found: list[T] = []
        scanned = 0
        while len(found) < num and scanned < self._partitions:
            more = range(scanned, min(max(1, 4 * scanned), self._partitions))
            first = functools.partial(lambda count, rows: islice(rows, count), num - len(found))
            found += self.mapPartitions(first)._collect(more)
            scanned = more.stop
        return found[:num]

    def first(self) -> T:
        for row in self.take(1):
            return row
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        return not self.take(1)

    def count(self) -> int:
        return sum(self._of_each(count_of))

    def foreach(self, f: Callable[[T], Any]) -> None:
        self.foreachPartition(lambda rows: (f(row) for row in rows))

    def foreachPartition(self, f: Callable[[Iterator[T]], Any]) -> None:
        self._of_each(drained(f))

    def reduce(self, f: Callable[[T, T], T]) -> T:
        def reduced(rows: Iterator[T]) -> Iterator[T]:
            for first in rows:
                yield functools.reduce(f, rows, first)

        if parts := self.mapPartitions(reduced)._collect():
            return functools.reduce(f, parts)
        raise ValueError("Can not reduce() empty RDD")

    def aggregate(self, zeroValue: U, seqOp: Callable[[U, T], U], combOp: Callable[[U, U], U]) -> U:
        parts = self._of_each(lambda rows: functools.reduce(seqOp, rows, zeroValue))
        return functools.reduce(combOp, parts, copy.deepcopy(zeroValue))

    def fold(self, zeroValue: T, op: Callable[[T, T], T]) -> T:
        return self.aggregate(zeroValue, op, op)

    def treeReduce(self, f: Callable[[T, T], T], depth: int = 2) -> T:
        """The driver merges the partitions' results itself, whatever the depth."""
        return self.reduce(f)

    def treeAggregate(
        self, zeroValue: U, seqOp: Callable[[U, T], U], combOp: Callable[[U, U], U], depth: int = 2
    ) -> U:
        return functools.reduce(
            combOp, self._of_each(lambda rows: functools.reduce(seqOp, rows, zeroValue))
        )

    def max(self: "Actions[Any]", key: Key = None) -> Any:
        return self.reduce(lambda a, b: max(a, b, key=key) if key else max(a, b))

    def min(self: "Actions[Any]", key: Key = None) -> Any:
        return self.reduce(lambda a, b: min(a, b, key=key) if key else min(a, b))

    def sum(self: "Actions[Any]") -> Any:
        return sum(self._of_each(sum))

    def top(self: "Actions[Any]", num: int, key: Key = None) -> list[Any]:
        parts = self.mapPartitions(lambda rows: heapq.nlargest(num, rows, key))._collect()
        return heapq.nlargest(num, parts, key)

    def takeOrdered(self: "Actions[Any]", num: int, key: Key = None) -> list[Any]:
        if num < 0:
            raise ValueError("top N cannot be negative.")
        parts = self.mapPartitions(lambda rows: heapq.nsmallest(num, rows, key))._collect()
        return heapq.nsmallest(num, parts, key)

    def countByValue(self) -> dict[T, int]:
        total: dict[T, int] = defaultdict(int)
        for part in self._of_each(lambda rows: dict(Counter(rows))):
            part.update((value, part[value] + total[value]) for value in part.keys() & total.keys())
            total.update(part)
        return total

    def stats(self: "Actions[Any]") -> StatCounter:
        return functools.reduce(StatCounter.mergeStats, self._of_each(StatCounter))

    def mean(self) -> float:
        return self.stats().mean()

    def variance(self) -> float:
        return self.stats().variance()

    def stdev(self) -> float:
        return self.stats().stdev()

    def sampleVariance(self) -> float:
        return self.stats().sampleVariance()

    def sampleStdev(self) -> float:
        return self.stats().sampleStdev()

    # These three wait for the exact answer.

    def countApprox(self, timeout: int, confidence: float = 0.95) -> int:
        return self.count()

    def sumApprox(self, timeout: int, confidence: float = 0.95) -> float:
        return ExactEstimate(self.sum())

    def meanApprox(self, timeout: int, confidence: float = 0.95) -> float:
        return ExactEstimate(self.mean())

    def countApproxDistinct(self, relativeSD: float = 0.05) -> int:
        if not relativeSD >= 1e-3:
            raise ValueError("relativeSD must be at least 0.001.")
        count = math.ceil(4 / relativeSD**2) + 2
        return distinct_from(
            self.mapPartitions(lambda rows: smallest_hashes(rows, count))._collect(), count
        )

    def histogram(
        self: "Actions[Any]", buckets: int | Sequence[Any]
    ) -> tuple[Sequence[Any], list[int]]:
        """The last bucket includes its upper end. None and NaN are left out."""
        values = self.mapPartitions(lambda rows: filter(_is_number, rows))
        if isinstance(buckets, int):
            if buckets < 1:
                raise ValueError("number of buckets must be >= 1")
            least, most = values.mapPartitions(lambda rows: ((v, v) for v in rows)).reduce(
                lambda a, b: (min(a[0], b[0]), max(a[1], b[1]))
            )
            if least == most or buckets == 1:
                return [least, most], [values.count()]
            width = (most - least) / buckets
            if math.isinf(width):
                raise ValueError("Can not generate buckets with infinite value")
            width = int(width) if int(width) * buckets == most - least else width
            buckets = [*(least + at * width for at in range(buckets)), most]
        edges = list(buckets)
        if (
            len(edges) < 2
            or not all(map(_is_number, edges))
            or not all(map(operator.lt, edges, edges[1:]))
        ):
            raise ValueError("buckets must be at least two values that rise")
        places = values.mapPartitions(
            lambda rows: (bisect_right(edges, v, hi=len(edges) - 1) for v in rows if v <= edges[-1])
        ).countByValue()
        return buckets, [places[at] for at in range(1, len(edges))]

    def _save(self, node: Node, form: str, path: str) -> None:
        with self.context._jobs.action() as group:
            self.context._driver.call(
                "save", node=node.id, format=form, path=os.fspath(path), group=group
            )

    def saveAsTextFile(self, path: str, compressionCodecClass: str | None = None) -> None:
        codec = (compressionCodecClass or "").rpartition(".")[2]
        if codec and codec not in _CODECS:
            raise ValueError(f"minispark does not support {codec}. It has {' and '.join(_CODECS)}.")
        self._save(self._written(frames.write_lines), _CODECS.get(codec, "lines"), path)

    def saveAsPickleFile(self, path: str, batchSize: int = 10) -> None:
        self._save(self._pickled(), "objects", path)
