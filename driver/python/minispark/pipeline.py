"""The steps between two shuffles or caches, which one worker runs without pickling a row."""

import os
import pickle
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from minispark.task import Task, TaskContext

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
    properties: dict[str, str]
    environment: dict[str, str]


def run(task: Task, code: bytes) -> None:
    pipeline: Pipeline = pickle.loads(code)
    TaskContext.properties = pipeline.properties
    os.environ.update(pipeline.environment)
    rows = pipeline.read(*map(task.frames, range(pipeline.inputs)))
    for step in pipeline.steps:
        rows = step(task.facts["index"], iter(rows))
    for frame in pipeline.write(rows):
        task.emit(frame)
