"""A task as its worker sees it. executor/python/run.h is the other side."""

import threading
from collections.abc import Iterator
from typing import Any, ClassVar

from minispark.channel import Channel, Kind


class Task:
    """Several threads may use it."""

    current: ClassVar["Task | None"] = None

    def __init__(self, channel: Channel, facts: dict[str, Any]) -> None:
        self.facts = facts
        self.description: dict[str, Any] = facts["function"]
        self._channel = channel
        self._lock = threading.RLock()
        self._spills = 0

    @staticmethod
    def running() -> "Task":
        assert Task.current is not None
        return Task.current

    def frames(self, place: int = 0) -> Iterator[bytes]:
        """Those of one input. Reading a later input ends the earlier ones."""
        while (frame := self._ask(Kind.NEXT, place)) is not None:
            yield frame

    def emit(self, frame: bytes, may_wait: bool = False) -> None:
        with self._lock:
            self._channel.send(Kind.DATA, 0, frame, may_wait)

    def spill(self, block: bytes) -> int:
        """Gives the number by which `spilled` finds it."""
        with self._lock:
            self.tell(Kind.SPILL, 0, block)
            self._spills += 1
            return self._spills - 1

    def spilled(self, number: int) -> bytes:
        return self._ask(Kind.GET_SPILLED, number) or b""

    def broadcast(self, number: int, size: int) -> bytes:
        return self._ask(Kind.GET_BROADCAST, number, b"%d" % size) or b""

    def tell(self, kind: Kind, number: int, data: bytes) -> None:
        with self._lock:
            self._channel.send(kind, number, data)

    def _ask(self, kind: Kind, number: int, data: bytes = b"") -> bytes | None:
        with self._lock:
            self._channel.send(kind, number, data)
            answer, frame = self._channel.receive()
        return frame if answer == Kind.DATA else None


class TaskContext:
    """What a function may know about the task that runs it."""

    properties: ClassVar[dict[str, str]] = {}

    def __init__(self, facts: dict[str, Any]) -> None:
        self._facts = facts

    @classmethod
    def get(cls) -> "TaskContext | None":
        """None outside a task."""
        return None if Task.current is None else cls(Task.current.facts)

    def stageId(self) -> int:
        return int(self._facts["stage"])

    def partitionId(self) -> int:
        return int(self._facts["partition"])

    def attemptNumber(self) -> int:
        return int(self._facts["attempt"])

    def taskAttemptId(self) -> int:
        return int(self._facts["id"])

    def cpus(self) -> int:
        return 1

    def resources(self) -> dict[str, Any]:
        return {}

    def getLocalProperty(self, key: str) -> str | None:
        return self.properties.get(key)
