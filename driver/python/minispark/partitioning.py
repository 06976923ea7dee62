"""Which partition a key belongs to. Keys that are equal in Python agree, in every worker."""

import dataclasses
import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import _minispark
from minispark.frames import FRAME_BYTES, MOST_ROWS, dumps, next_count

_REDUCER = struct.Struct("=I")
_MOST_HELD_BYTES = 1 << 24
# For a frame to be worth its message.
_ENOUGH_ROWS = 2048


def _hash_of_other(key: Any) -> int:
    """Workers have one seed for texts, so this need only get past addresses."""
    if isinstance(key, frozenset):
        return hash(sum(map(portable_hash, key)))
    if isinstance(key, type):
        return hash(key.__qualname__)
    own_hash = hash(key)
    method: Any = type(key).__hash__
    if method is object.__hash__:
        raise TypeError(f"a key of the class {type(key).__name__} needs __eq__ and __hash__")
    # What `dataclass` generates would hash a None by its address.
    if dataclasses.is_dataclass(key) and method.__code__.co_filename == "<string>":
        fields = [field for field in dataclasses.fields(key) if field.compare]
        return portable_hash(tuple(getattr(key, field.name) for field in fields))
    return own_hash


def portable_hash(key: Any) -> int:
    return _minispark.stable_hash(key, _hash_of_other)


@dataclasses.dataclass(frozen=True)
class Partitioner:
    numPartitions: int
    partitionFunc: Callable[[Any], int] = portable_hash

    def __call__(self, key: Any) -> int:
        return self.partitionFunc(key) % self.numPartitions

    def scatter(self, pairs: Iterator[Any], most: int) -> list[list[Any]]:
        """The next pairs, by partition."""
        buckets: list[list[Any]] = [[] for _ in range(self.numPartitions)]
        function = None if self.partitionFunc is portable_hash else self.partitionFunc
        _minispark.scatter(buckets, pairs, most, function, _hash_of_other)
        return buckets

    def write(self, pairs: Iterable[Any]) -> Iterator[bytes]:
        """Frames for the engine's shuffle."""
        remaining, count = iter(pairs), 16
        wanted = min(self.numPartitions * FRAME_BYTES, _MOST_HELD_BYTES)
        most = max(MOST_ROWS, self.numPartitions * _ENOUGH_ROWS)
        while any(buckets := self.scatter(remaining, count)):
            frames = [dumps(rows) + _REDUCER.pack(at) for at, rows in enumerate(buckets) if rows]
            count = min(next_count(count, sum(map(len, frames)), wanted), most)
            yield from frames
