"""The methods that shuffle, and those for RDDs of keys and values."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import count, product
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TypeVar, cast

from minispark import jobs, ranges, spilling
from minispark.driver import Node
from minispark.frames import read_pickles
from minispark.partitioning import Partitioner, portable_hash
from minispark.rdd.base import Source
from minispark.rdd.narrow import Narrow

# Pickle files of groups name the class in this module.
from minispark.spilling import ResultIterable  # noqa: F401

if TYPE_CHECKING:
    from minispark.rdd import RDD

T = TypeVar("T")
Function = Callable[[Any], Any]
Merge = Callable[[Any, Any], Any]

_SAMPLES_PER_PARTITION = 40


def _same(value: Any) -> Any:
    return value


def _cogrouped(*sides: Iterator[bytes]) -> Iterator[Any]:
    return spilling.group(*map(read_pickles, sides))


class Pairs(Narrow[T]):
    @property
    def _pairs(self) -> "RDD[Any]":
        return cast("RDD[Any]", self)

    def _partitioner_for(
        self, partitions: int | None, function: Function = portable_hash, *others: "RDD[Any]"
    ) -> Partitioner:
        if partitions is not None:
            if partitions < 1:
                raise ValueError(f"An RDD needs at least 1 partition, not {partitions}.")
            return Partitioner(partitions, function)
        inputs = [self._pairs, *others]
        known = [rdd.partitioner for rdd in inputs if rdd.partitioner]
        # A user's function may not know the keys of another RDD.
        if any(rdd.partitioner != self.partitioner for rdd in others):
            known = [each for each in known if each.partitionFunc is portable_hash]
        if known and function is portable_hash:
            return max(known, key=lambda each: each.numPartitions)
        if self.context._conf.contains("spark.default.parallelism"):
            return Partitioner(self.context.defaultParallelism, function)
        # As many as the inputs have together, but a loop of joins must not double them for ever.
        counts = [rdd._partitions for rdd in inputs]
        return Partitioner(
            max(*counts, min(sum(counts), 4 * self.context.defaultParallelism)), function
        )

    def _shuffled(self, partitioner: Partitioner) -> "RDD[Any]":
        if partitioner == self.partitioner:
            return self._pairs
        frames = self._written(partitioner.write)
        node = Node(
            self.context._driver,
            "shuffle",
            node=frames.id,
            partitions=partitioner.numPartitions,
            name=jobs.call_site(),
        )
        return self._derive(Source([node]), partitioner)

    def partitionBy(
        self, numPartitions: int | None, partitionFunc: Function = portable_hash
    ) -> "RDD[T]":
        return self._shuffled(self._partitioner_for(numPartitions, partitionFunc))

    def repartition(self, numPartitions: int) -> "RDD[T]":
        dealt = self.mapPartitionsWithIndex(lambda at, rows: zip(count(at), rows))
        return dealt.partitionBy(numPartitions).values()

    def coalesce(self, numPartitions: int, shuffle: bool = False) -> "RDD[T]":
        if shuffle:
            return self.repartition(numPartitions)
        node = self._pickled()
        return self._derive(
            Source([Node(self.context._driver, "coalesce", node=node.id, partitions=numPartitions)])
        )

    def keys(self) -> "RDD[Any]":
        return self._pairs.mapPartitions(lambda pairs: map(itemgetter(0), pairs))

    def values(self) -> "RDD[Any]":
        return self._pairs.mapPartitions(lambda pairs: map(itemgetter(1), pairs))

    def mapValues(self, f: Function) -> "RDD[Any]":
        return self._pairs.mapPartitions(
            lambda pairs: ((pair[0], f(pair[1])) for pair in pairs), True
        )

    def flatMapValues(self, f: Callable[[Any], Iterable[Any]]) -> "RDD[Any]":
        return self._pairs.mapPartitions(
            lambda pairs: ((pair[0], each) for pair in pairs for each in f(pair[1])), True
        )

    def collectAsMap(self) -> dict[Any, Any]:
        return dict(self._pairs.collect())

    def countByKey(self) -> dict[Any, int]:
        return self.keys().countByValue()

    def lookup(self, key: Any) -> list[Any]:
        return self._pairs.filter(lambda pair: pair[0] == key).values().collect()

    def _combined(
        self, create: spilling.Create, merge: Merge, merge_combined: Merge, partitioner: Partitioner
    ) -> "RDD[Any]":
        if partitioner == self.partitioner:
            return self.mapPartitions(
                lambda pairs: spilling.combine(pairs, create, merge, merge_combined), True
            )
        partly = self.mapPartitions(lambda pairs: spilling.combine_partly(pairs, create, merge))
        return partly._shuffled(partitioner)._combined(
            None, merge_combined, merge_combined, partitioner
        )

    def combineByKey(
        self,
        createCombiner: Function,
        mergeValue: Merge,
        mergeCombiners: Merge,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD[Any]":
        return self._combined(
            createCombiner,
            mergeValue,
            mergeCombiners,
            self._partitioner_for(numPartitions, partitionFunc),
        )

    def reduceByKey(
        self, func: Merge, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD[T]":
        return self._combined(None, func, func, self._partitioner_for(numPartitions, partitionFunc))

    def aggregateByKey(
        self,
        zeroValue: Any,
        seqFunc: Merge,
        combFunc: Merge,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD[Any]":
        # What a deep copy gives back as it is cannot be changed.
        fresh = _same if copy.deepcopy(zeroValue) is zeroValue else copy.deepcopy
        return self.combineByKey(
            lambda value: seqFunc(fresh(zeroValue), value),
            seqFunc,
            combFunc,
            numPartitions,
            partitionFunc,
        )

    def foldByKey(
        self,
        zeroValue: Any,
        func: Merge,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
    ) -> "RDD[T]":
        return self.aggregateByKey(zeroValue, func, func, numPartitions, partitionFunc)

    def reduceByKeyLocally(self, func: Merge) -> dict[Any, Any]:
        total: dict[Any, Any] = {}
        for key, value in self.mapPartitions(
            lambda pairs: spilling.combine_partly(pairs, None, func)
        ).collect():
            total[key] = func(total[key], value) if key in total else value
        return total

    def groupByKey(
        self, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD[Any]":
        """The values of one key must fit in memory."""
        placed = self.partitionBy(numPartitions, partitionFunc)
        return placed.mapPartitions(spilling.group, True).mapValues(itemgetter(0))

    def groupBy(
        self, f: Function, numPartitions: int | None = None, partitionFunc: Function = portable_hash
    ) -> "RDD[Any]":
        return self.keyBy(f).groupByKey(numPartitions, partitionFunc)

    def distinct(self, numPartitions: int | None = None) -> "RDD[T]":
        return self.map(lambda row: (row, None)).reduceByKey(lambda a, _: a, numPartitions).keys()

    def _cogroup(self, others: Iterable["RDD[Any]"], partitions: int | None) -> "RDD[Any]":
        partitioner = self._partitioner_for(partitions, portable_hash, *others)
        nodes = [rdd._shuffled(partitioner)._pickled() for rdd in (self, *others)]
        return self._derive(Source(nodes, _cogrouped), partitioner)

    def cogroup(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self._cogroup([other], numPartitions)

    def groupWith(self, other: "RDD[Any]", *others: "RDD[Any]") -> "RDD[Any]":
        return self._cogroup([other, *others], None)

    def join(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self.cogroup(other, numPartitions).flatMapValues(lambda sides: product(*sides))

    def leftOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self.cogroup(other, numPartitions).flatMapValues(
            lambda sides: product(sides[0], sides[1] or [None])
        )

    def rightOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self.cogroup(other, numPartitions).flatMapValues(
            lambda sides: product(sides[0] or [None], sides[1])
        )

    def fullOuterJoin(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[Any]":
        return self.cogroup(other, numPartitions).flatMapValues(
            lambda sides: product(sides[0] or [None], sides[1] or [None])
        )

    def subtractByKey(self, other: "RDD[Any]", numPartitions: int | None = None) -> "RDD[T]":
        return self.cogroup(other, numPartitions).flatMapValues(
            lambda sides: () if sides[1] else sides[0]
        )

    def subtract(self, other: "RDD[T]", numPartitions: int | None = None) -> "RDD[T]":
        return (
            self.keyBy(_same)
            .subtractByKey(other.map(lambda row: (row, None)), numPartitions)
            .values()
        )

    def intersection(self, other: "RDD[T]") -> "RDD[T]":
        left, right = (rdd.map(lambda row: (row, None)) for rdd in (self, other))
        return left.cogroup(right).filter(lambda pair: all(pair[1])).keys()

    def repartitionAndSortWithinPartitions(
        self,
        numPartitions: int | None = None,
        partitionFunc: Function = portable_hash,
        ascending: bool = True,
        keyfunc: Function = _same,
    ) -> "RDD[T]":
        def in_order(pairs: Iterator[Any]) -> Iterator[Any]:
            if keyfunc is _same:
                return spilling.sort(pairs, not ascending)
            keyed = ((keyfunc(pair[0]), pair) for pair in pairs)
            return map(itemgetter(1), spilling.sort(keyed, not ascending))

        return self.partitionBy(numPartitions, partitionFunc).mapPartitions(in_order, True)

    def _sorted_by_key(self, ascending: bool, wanted: int | None) -> "RDD[Any]":
        """It samples the keys now. The rows are kept for the shuffle, so they are computed once."""
        partitions = self._partitioner_for(wanted).numPartitions
        if partitions == 1:
            placed = self.partitionBy(1, lambda _: 0)
        else:
            size = _SAMPLES_PER_PARTITION * partitions // self._partitions + _SAMPLES_PER_PARTITION
            kept = self._written(partial(ranges.write_with_sample, size))
            self.context._driver.call("persist", node=kept.id, memory=True, disk=True)
            sample = self._derive(Source([kept], ranges.read_sample)).collect()
            placed = self._derive(Source([kept], ranges.read_pairs))._shuffled(
                ranges.partitioner_of(sample, partitions, ascending)
            )
        return placed.mapPartitions(lambda pairs: spilling.sort(pairs, not ascending))

    def sortBy(
        self, keyfunc: Function, ascending: bool = True, numPartitions: int | None = None
    ) -> "RDD[T]":
        return self.keyBy(keyfunc)._sorted_by_key(ascending, numPartitions).values()

    def sortByKey(
        self,
        ascending: bool | None = True,
        numPartitions: int | None = None,
        keyfunc: Function = _same,
    ) -> "RDD[T]":
        if keyfunc is _same:
            return self._sorted_by_key(bool(ascending), numPartitions)
        return self.sortBy(lambda pair: keyfunc(pair[0]), bool(ascending), numPartitions)
