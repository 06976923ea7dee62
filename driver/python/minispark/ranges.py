"""Range partitioning for a sort. Its input is kept as frames of pairs, and then one of a sample."""

from bisect import bisect_left
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import accumulate, pairwise
from operator import itemgetter
from typing import Any

from minispark.frames import dumps, pickled_batches, read_pickles
from minispark.partitioning import Partitioner


def write_with_sample(size: int, pairs: Iterable[Any]) -> Iterator[bytes]:
    """The sample has up to twice `size` keys, each with the number of rows that it stands for."""
    sample: list[Any] = []
    stride, skipped = 1, 0
    for batch, frame in pickled_batches(pairs):
        sample += map(itemgetter(0), batch[skipped::stride])
        skipped = (skipped - len(batch)) % stride
        while len(sample) >= 2 * size:
            sample, stride = sample[::2], 2 * stride
        yield frame
    yield dumps([(key, stride) for key in sample])


def read_sample(frames: Iterable[bytes]) -> Iterator[tuple[Any, int]]:
    return read_pickles(deque(frames, maxlen=1))


def read_pairs(frames: Iterable[bytes]) -> Iterator[Any]:
    return read_pickles(frame for frame, _ in pairwise(frames))


class _Descending(Partitioner):
    def scatter(self, pairs: Iterator[Any], most: int) -> list[list[Any]]:
        return super().scatter(pairs, most)[::-1]


def partitioner_of(sample: list[tuple[Any, int]], partitions: int, ascending: bool) -> Partitioner:
    sample.sort(key=itemgetter(0))
    ranks = list(accumulate(weight for _, weight in sample))
    cuts = range(1, partitions) if ranks else ()
    bounds = [sample[bisect_left(ranks, ranks[-1] * at / partitions)][0] for at in cuts]
    return (Partitioner if ascending else _Descending)(partitions, partial(bisect_left, bounds))
