"""Job groups and tags, which belong to a thread, and cancelling by them."""

import functools
import itertools
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from types import FrameType
from typing import Any

from minispark.driver import Driver

GROUP_KEY = "spark.jobGroup.id"
PACKAGE = str(Path(__file__).parent)


@dataclass
class Labels:
    properties: dict[str, str] = field(default_factory=dict)
    tags: set[str] = field(default_factory=set)

    def copy(self) -> "Labels":
        return Labels(dict(self.properties), set(self.tags))


class _Local(threading.local):
    def __init__(self) -> None:
        self.labels = Labels()


local = _Local()


def inheritable_thread_target(f: Any = None) -> Any:
    """Gives `f` the group, tags and properties of the calling thread. Given a session, it gives a
    decorator that does."""
    if not callable(f):
        return inheritable_thread_target
    labels = local.labels.copy()

    @functools.wraps(f)
    def run(*given: Any, **named: Any) -> Any:
        local.labels = labels.copy()
        return f(*given, **named)

    return run


class InheritableThread(threading.Thread):
    def __init__(self, target: Callable[..., Any], *args: Any, session: Any = None, **options: Any):
        super().__init__(None, inheritable_thread_target(target), *args, **options)


def call_site() -> str:
    """As "collect at job.py:12", for the call by which the user's code entered this package."""
    method = "job"
    frame: FrameType | None = sys._getframe(1)
    while frame is not None and frame.f_code.co_filename.startswith(PACKAGE):
        method, frame = frame.f_code.co_name, frame.f_back
    if frame is None:
        return method
    return f"{method} at {frame.f_code.co_filename.rpartition('/')[2]}:{frame.f_lineno}"


class Jobs:
    """The actions that are under way. Each is a group of its own to the engine."""

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._numbers = itertools.count()
        self._running: dict[str, Labels] = {}
        self._queries: dict[str, tuple[Labels, Callable[[str], object]]] = {}

    @contextmanager
    def query(self, interrupt: Callable[[str], object]) -> Iterator[str]:
        """Gives a tag for a request to Spark Connect, which `interrupt` takes."""
        tag = f"#{next(self._numbers)}"
        self._queries[tag] = local.labels.copy(), interrupt
        try:
            yield tag
        finally:
            del self._queries[tag]

    @contextmanager
    def action(self) -> Iterator[str]:
        group = f"{local.labels.properties.get(GROUP_KEY, '')}#{next(self._numbers)}"
        self._running[group] = local.labels.copy()
        try:
            yield group
        except KeyboardInterrupt:
            self._driver.call("cancel", groups=[group])
            raise
        finally:
            del self._running[group]

    def cancel(self, is_meant: Callable[[Labels], bool]) -> None:
        """Waits for actions to end. One that had not reached the engine needs a second call."""
        for tag, (labels, interrupt) in self._queries.copy().items():
            if is_meant(labels):
                interrupt(tag)
        groups = [group for group, labels in self._running.copy().items() if is_meant(labels)]
        while groups := [group for group in groups if group in self._running]:
            self._driver.call("cancel", groups=groups)
            time.sleep(0.01)
