"""Grouping and sorting in a worker. What does not fit goes to the task's spill file."""

import heapq
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, takewhile
from operator import add, iadd, itemgetter
from pathlib import Path
from types import FunctionType
from typing import Any

import _minispark
from minispark.frames import batches, read_pickles, write_pickles
from minispark.partitioning import Partitioner, portable_hash
from minispark.task import Task

Create = Callable[..., Any] | None
Merge = Callable[[Any, Any], Any]
# Pairs, each with the `merge` of `_minispark.combine`.
Inputs = Iterable[tuple[Iterator[Any], Merge | int]]

_STEP = 1024
_FAN_OUT = 16
# Below that, only a few huge groups can be left.
_DEEPEST = 3


class ResultIterable(list[Any]):
    """The values of one key."""

    __slots__ = ()

    @property
    def data(self) -> list[Any]:
        return self


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def _limit_from_now() -> int:
    """A worker that is large already may still grow by a quarter of the setting."""
    allowed: int = Task.running().facts["memory"]
    if _resident_bytes() > allowed:
        _minispark.return_freed_memory()
    return max(allowed, _resident_bytes() + allowed // 4)


class _Gauge:
    """Python keeps the memory that it has freed, so only the first filling is measured."""

    def __init__(self) -> None:
        self._limit = 0
        self._rows = 0
        self._capacity = 0

    def is_full(self, added: int) -> bool:
        self._rows += added
        if added < _STEP:
            return False
        if not self._capacity:
            self._limit = self._limit or _limit_from_now()
            if _resident_bytes() > self._limit:
                self._capacity = self._rows
        if not self._capacity or self._rows < self._capacity:
            return False
        self._rows = 0
        return True


def _spill(rows: Iterable[Any]) -> list[int]:
    return [Task.running().spill(frame) for frame in write_pickles(rows)]


def _read(blocks: list[int]) -> Iterator[Any]:
    return read_pickles(map(Task.running().spilled, blocks))


def _sum(a: Any, b: Any) -> Any:
    return a + b


def _only_adds(merge: object) -> bool:
    return merge is add or (
        isinstance(merge, FunctionType)
        and merge.__code__.co_code == _sum.__code__.co_code
        and merge.__code__.co_argcount == 2
        and merge.__code__.co_kwonlyargcount == 0
    )


def _items(table: object) -> Iterator[Any]:
    """Once read to its end, it no longer holds the table."""
    slices = (_minispark.items(table, start, _STEP) for start in count(0, _STEP))
    return chain.from_iterable(takewhile(bool, slices))


def _tables(
    inputs: Inputs, create: Create, may_fill: bool = True
) -> Iterator[tuple[Iterator[Any], bool]]:
    """The pairs of each, and whether it is the last. Read them before asking for the next."""
    table, gauge = _minispark.new_table(), _Gauge()
    for pairs, merge in inputs:
        while added := _minispark.combine(table, pairs, _STEP, create, merge, _only_adds(merge)):
            if may_fill and gauge.is_full(added):
                yield _items(table), False
                table = _minispark.new_table()
    yield _items(table), True


def combine_partly(pairs: Iterator[Any], create: Create, merge: Merge) -> Iterator[Any]:
    """For a shuffle: a key comes again whenever memory has run out."""
    return chain.from_iterable(items for items, _ in _tables([(pairs, merge)], create))


def combine(
    pairs: Iterator[Any], create: Create, merge: Merge, merge_combined: Merge
) -> Iterator[Any]:
    """One pair for each key."""
    return chain.from_iterable(_final_tables([(pairs, merge)], create, merge_combined))


def group(*sides: Iterator[Any]) -> Iterator[tuple[Any, tuple[ResultIterable, ...]]]:
    """For each key, its values on each side, in their order."""
    empty = [()] * len(sides)
    tables = _final_tables(
        zip(sides, count()),
        lambda: tuple(map(ResultIterable, empty)),
        lambda earlier, later: tuple(map(iadd, earlier, later)),
    )
    return chain.from_iterable(tables)


def _final_tables(
    inputs: Inputs, create: Create, merge_combined: Merge, depth: int = 0
) -> Iterator[Iterator[Any]]:
    split = Partitioner(_FAN_OUT, lambda key: portable_hash((depth, key)))
    spilled: list[list[int]] = []
    for items, is_last in _tables(inputs, create, may_fill=depth <= _DEEPEST):
        if is_last and not spilled:
            yield items
            return
        spilled = spilled or [[] for _ in range(_FAN_OUT)]
        for blocks, rows in zip(spilled, split.scatter(items, sys.maxsize), strict=True):
            blocks.extend(_spill(rows))
            rows.clear()
    for blocks in spilled:
        yield from _final_tables([(_read(blocks), merge_combined)], None, merge_combined, depth + 1)


def _in_order(pairs: list[Any], descending: bool) -> Iterator[Any]:
    order = _minispark.order_of(pairs, descending)
    if order is None:
        pairs.sort(key=itemgetter(0), reverse=descending)
        return iter(pairs)
    # In batches, their cache misses overlap.
    return chain.from_iterable(batches(map(pairs.__getitem__, memoryview(order).cast("q")), _STEP))


def sort(pairs: Iterator[Any], descending: bool) -> Iterator[Any]:
    """By key. Pairs with equal keys keep their order."""
    held: list[Any] = []
    runs = []
    gauge = _Gauge()
    for batch in batches(pairs, _STEP):
        held += batch
        if gauge.is_full(len(batch)):
            runs.append(_spill(_in_order(held, descending)))
            held.clear()
    last = _in_order(held, descending)
    if not runs:
        return last
    return heapq.merge(*map(_read, runs), last, key=itemgetter(0), reverse=descending)
