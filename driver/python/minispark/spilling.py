"""Grouping and sorting in a worker. What does not fit goes to the task's spill file."""

import heapq
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, count, takewhile
from operator import add, iadd
from pathlib import Path
from types import FunctionType
from typing import Any

import _minispark
from minispark.frames import batches, read_pickles, write_pickles
from minispark.partitioning import Partitioner, portable_hash
from minispark.task import Task

Create = Callable[[Any], Any] | None
Merge = Callable[[Any, Any], Any] | None

_STEP = 1024
_FAN_OUT = 16
# Below that, only a few huge groups can be left.
_DEEPEST = 3


def _resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")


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
            resident, allowed = _resident_bytes(), Task.running().facts["memory"]
            self._limit = self._limit or max(allowed, resident + allowed // 4)
            if resident > self._limit:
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


def _only_adds(merge: Merge) -> bool:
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
    pairs: Iterator[Any], create: Create, merge: Merge, may_fill: bool = True
) -> Iterator[tuple[Iterator[Any], bool]]:
    """The pairs of each, and whether it is the last. Read them before asking for the next."""
    table, gauge, only_adds = _minispark.new_table(), _Gauge(), _only_adds(merge)
    while added := _minispark.combine(table, pairs, _STEP, create, merge, only_adds):
        if may_fill and gauge.is_full(added):
            yield _items(table), False
            table = _minispark.new_table()
    yield _items(table), True


def combine_partly(pairs: Iterator[Any], create: Create, merge: Merge) -> Iterator[Any]:
    """For a shuffle: a key comes again whenever memory has run out."""
    return chain.from_iterable(items for items, _ in _tables(pairs, create, merge))


def combine(
    pairs: Iterator[Any], create: Create, merge: Merge, merge_combined: Merge
) -> Iterator[Any]:
    """One pair for each key. Without `merge`, its values are listed in their order."""
    return chain.from_iterable(_final_tables(pairs, create, merge, merge_combined, 0))


def _final_tables(
    pairs: Iterator[Any], create: Create, merge: Merge, merge_combined: Merge, depth: int
) -> Iterator[Iterator[Any]]:
    split = Partitioner(_FAN_OUT, lambda key: portable_hash((depth, key)))
    spilled: list[list[int]] = []
    for items, is_last in _tables(pairs, create, merge, may_fill=depth <= _DEEPEST):
        if is_last and not spilled:
            yield items
            return
        spilled = spilled or [[] for _ in range(_FAN_OUT)]
        for blocks, rows in zip(spilled, split.scatter(items, sys.maxsize), strict=True):
            blocks.extend(_spill(rows))
            rows.clear()
    merge_again = merge_combined or iadd
    for blocks in spilled:
        yield from _final_tables(_read(blocks), None, merge_again, merge_again, depth + 1)


def sort(rows: Iterator[Any], key: Callable[[Any], Any], descending: bool) -> Iterator[Any]:
    """Equal rows keep their order."""
    held: list[Any] = []
    runs = []
    gauge = _Gauge()
    for batch in batches(rows, _STEP):
        held += batch
        if gauge.is_full(len(batch)):
            held.sort(key=key, reverse=descending)
            runs.append(_spill(held))
            held.clear()
    held.sort(key=key, reverse=descending)
    if not runs:
        return iter(held)
    return heapq.merge(*map(_read, runs), held, key=key, reverse=descending)
