"""Rows as the frames that the engine stores and moves: mostly pickled lists."""

import io
import pickle
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import Any

import cloudpickle

import _minispark

FRAME_BYTES = 1 << 18
# As objects, about so many small rows fit the processor's cache.
MOST_ROWS = 8192


def dumps(value: object) -> bytes:
    """A class or function of the user's script travels by value."""
    if not _minispark.are_plain(value):
        return bytes(cloudpickle.dumps(value))
    # Looking for shared objects is most of pickle's work, and these are not worth sharing.
    pickler = pickle.Pickler(out := io.BytesIO(), pickle.HIGHEST_PROTOCOL)
    pickler.fast = True
    pickler.dump(value)
    return out.getvalue()


class Frozen:
    """Unpickles as the value, whose functions keep what their variables hold now."""

    def __init__(self, value: object) -> None:
        self._pickle = dumps(value)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self._pickle,)


def next_count(count: int, size: int, wanted: int = FRAME_BYTES) -> int:
    """How many rows to take next, if `count` took `size` bytes."""
    return max(1, min(16 * count, count * wanted // (size + 1)))


def batches(rows: Iterable[Any], count: int) -> Iterator[list[Any]]:
    remaining = iter(rows)
    while batch := list(islice(remaining, count)):
        yield batch


def pickled_batches(rows: Iterable[Any]) -> Iterator[tuple[list[Any], bytes]]:
    remaining, count = iter(rows), 1
    while batch := list(islice(remaining, count)):
        frame = dumps(batch)
        count = min(next_count(count, len(frame)), MOST_ROWS)
        yield batch, frame


def write_pickles(rows: Iterable[Any]) -> Iterator[bytes]:
    return (frame for _, frame in pickled_batches(rows))


def read_pickles(frames: Iterable[bytes]) -> Iterator[Any]:
    return chain.from_iterable(map(pickle.loads, frames))


def write_lines(rows: Iterable[Any]) -> Iterator[bytes]:
    for batch in batches(rows, 512):
        yield b"\n".join(row if isinstance(row, bytes) else str(row).encode() for row in batch)


def read_lines(frames: Iterable[bytes]) -> Iterator[str]:
    return chain.from_iterable(frame.decode(errors="replace").split("\n") for frame in frames)


def read_byte_lines(frames: Iterable[bytes]) -> Iterator[bytes]:
    return chain.from_iterable(frame.split(b"\n") for frame in frames)


def read_files(frames: Iterable[bytes]) -> Iterator[tuple[str, bytes]]:
    for frame in frames:
        path, _, content = frame.partition(b"\0")
        name = path.decode(errors="surrogateescape")
        yield f"file:{name}" if name.startswith("/") else name, content
