"""Tests wait for what they expect, and never for a length of time."""

import time
from collections.abc import Callable
from typing import TypeVar

PATIENCE_SECONDS = 120

T = TypeVar("T")


def wait_until(condition: Callable[[], T]) -> T:
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, "it did not happen in time"
        time.sleep(0.02)
    return result
