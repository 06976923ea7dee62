"""The steps between two shuffles or caches, which one worker runs without pickling a row."""

import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, cast

from minispark.frames import Frozen
from minispark.surroundings import Surroundings
from minispark.task import Task

# From the frames of each input to rows, and from a partition's number and rows to rows.
Reader = Callable[..., Iterable[Any]]
Step = Callable[[int, Iterator[Any]], Iterable[Any]]
Writer = Callable[[Iterable[Any]], Iterable[bytes]]


@dataclass
class Pipeline:
    inputs: int
    read: Reader
    steps: Sequence[Step]
    write: Writer
    surroundings: Surroundings


def _through(steps: Sequence[Step], partition: int, rows: Iterable[Any]) -> Iterable[Any]:
    for step in steps:
        rows = step(partition, iter(rows))
    return rows


def frozen(steps: Sequence[Step]) -> Step:
    """All of them as one, which only a worker can call."""
    return partial(_through, cast(Sequence[Step], Frozen(steps)))


def run(task: Task, code: bytes) -> None:
    pipeline: Pipeline = pickle.loads(code)
    pipeline.surroundings.enter()
    rows = pipeline.read(*map(task.frames, range(pipeline.inputs)))
    for frame in pipeline.write(_through(pipeline.steps, task.facts["index"], rows)):
        task.emit(frame)
