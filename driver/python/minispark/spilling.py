"""Grouping and sorting in a worker. What does not fit goes to the task's spill file."""

import heapq
import os
from collections.abc import Callable, Iterable, Iterator
from operator import iadd
from pathlib import Path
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


def _tables(
    pairs: Iterator[Any], create: Create, merge: Merge
) -> Iterator[tuple[dict[Any, Any], bool]]:
    """Each with whether it is the last. It is emptied when the next is asked for."""
    table: dict[Any, Any] = {}
    gauge = _Gauge()
    while added := _minispark.combine(table, pairs, _STEP, create, merge):
        if gauge.is_full(added):
            yield table, False
            table.clear()
    yield table, True


def combine_partly(pairs: Iterator[Any], create: Create, merge: Merge) -> Iterator[Any]:
    """For a shuffle: a key comes again whenever memory has run out."""
    for table, _ in _tables(pairs, create, merge):
        yield from table.items()


def combine(
    pairs: Iterator[Any], create: Create, merge: Merge, merge_combined: Merge, depth: int = 0
) -> Iterator[Any]:
    """One pair for each key. Without `merge`, its values are listed in their order."""
    split = Partitioner(_FAN_OUT, lambda key: portable_hash((depth, key)))
    spilled: list[list[int]] = []
    for table, is_last in _tables(pairs, create, merge):
        if is_last and not spilled:
            yield from table.items()
            return
        spilled = spilled or [[] for _ in range(_FAN_OUT)]
        for blocks, rows in zip(
            spilled, split.scatter(iter(table.items()), len(table)), strict=True
        ):
            blocks.extend(_spill(rows))
    table.clear()
    merge_again = merge_combined or iadd
    for blocks in spilled:
        if depth < _DEEPEST:
            yield from combine(_read(blocks), None, merge_again, merge_again, depth + 1)
        else:
            _minispark.combine(table, _read(blocks), 1 << 62, None, merge_again)
            yield from table.items()
            table.clear()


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
