"""Broadcasts and accumulators, in the driver and in workers."""

import copy
import io
import itertools
import pickle
import threading
from functools import cached_property, lru_cache
from typing import Any, Generic, Self, TypeVar

from minispark.channel import Kind
from minispark.driver import Driver, Error
from minispark.frames import dumps
from minispark.task import Task

T = TypeVar("T")


@lru_cache(maxsize=16)
def _fetch(number: int, size: int) -> Any:
    return pickle.loads(Task.running().broadcast(number, size))


class Broadcast(Generic[T]):
    """A constant that each executor receives once, and each worker unpickles once."""

    def __init__(self, number: int, size: int, driver: Driver | None = None) -> None:
        self._number = number
        self._size = size
        self._driver = driver
        self._destroyed = False

    @classmethod
    def _of(cls, driver: Driver, value: T) -> "Broadcast[T]":
        number, size = driver.call("broadcast", [dumps(value)])
        broadcast = cls(number, size, driver)
        broadcast.value = value
        return broadcast

    @cached_property
    def value(self) -> T:
        self._check()
        value: T = _fetch(self._number, self._size)
        return value

    def unpersist(self, blocking: bool = False) -> None:
        """Frees the executors' copies, which are fetched again if needed."""
        self._release(destroy=False)

    def destroy(self, blocking: bool = False) -> None:
        self._release(destroy=True)
        self._destroyed = True
        del self.value

    def __reduce__(self) -> tuple[Any, ...]:
        self._check()
        if self._driver is not None:
            self._driver.expect_running()
        return Broadcast, (self._number, self._size)

    def _release(self, destroy: bool) -> None:
        self._check()
        if self._driver is None:
            raise Error("Only the driver can release a broadcast.")
        self._driver.call("release_broadcast", id=self._number, destroy=destroy)

    def _check(self) -> None:
        if self._destroyed:
            raise Error("A broadcast was used after its destroy().")


class AccumulatorParam(Generic[T]):
    """How an accumulator adds."""

    def zero(self, value: T) -> T:
        raise NotImplementedError

    def addInPlace(self, value1: T, value2: T) -> T:
        raise NotImplementedError


class _Sum(AccumulatorParam[Any]):
    def zero(self, value: Any) -> Any:
        return type(value)()

    def addInPlace(self, value1: Any, value2: Any) -> Any:
        return value1 + value2


_numbers = itertools.count()
_lock = threading.RLock()
# Those of this process, which is either the driver or a worker.
_accumulators: dict[int, "Accumulator[Any]"] = {}


def _in_worker(number: int, zero: Any, param: AccumulatorParam[Any]) -> "Accumulator[Any]":
    return _accumulators.get(number) or Accumulator(number, zero, param, None)


class Accumulator(Generic[T]):
    """What a partition adds counts once in each action that computes it."""

    def __init__(self, number: int, value: T, param: AccumulatorParam[T], driver: Driver | None):
        self.aid = number
        self.accum_param = param
        self._value = value
        self._zero = param.zero(value)
        self._driver = driver
        self._changed = False
        if driver is None:
            self._zero = copy.deepcopy(self._zero)
        _accumulators[number] = self

    @classmethod
    def _of(cls, driver: Driver, value: T, param: AccumulatorParam[T] | None) -> "Accumulator[T]":
        if param is None and not isinstance(value, int | float | complex):
            raise TypeError(f"An accumulator of {type(value).__name__} needs an AccumulatorParam.")
        return cls(next(_numbers), value, param or _Sum(), driver)

    @property
    def value(self) -> T:
        self._catch_up()
        return self._value

    @value.setter
    def value(self, value: T) -> None:
        self._catch_up()
        self._value = value

    def add(self, term: T) -> None:
        self._value = self.accum_param.addInPlace(self._value, term)
        self._changed = True

    def __iadd__(self, term: T) -> Self:
        self.add(term)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return _in_worker, (self.aid, self.accum_param.zero(self._value), self.accum_param)

    def __str__(self) -> str:
        return str(self.value)

    def __repr__(self) -> str:
        return f"Accumulator<id={self.aid}, value={self.value}>"

    def _catch_up(self) -> None:
        if self._driver is None:
            raise Error("Only the driver can read or set an accumulator's value.")
        receive_accumulators(self._driver)


def receive_accumulators(driver: Driver) -> None:
    """In the driver: adds what tasks have reported."""
    with _lock:
        if not _accumulators or not driver.is_running:
            return
        pickles = b"".join(driver.fetch("accumulate"))
        stream = io.BytesIO(pickles)
        while stream.tell() < len(pickles):
            number, update = pickle.load(stream)
            _accumulators[number].add(update)


def report_accumulators(task: Task) -> None:
    for each in _accumulators.values():
        if each._changed:
            task.tell(Kind.ACCUMULATE, 0, dumps((each.aid, each._value)))
    reset_accumulators()


def reset_accumulators() -> None:
    for each in _accumulators.values():
        if each._changed:
            each._value, each._changed = copy.deepcopy(each._zero), False
