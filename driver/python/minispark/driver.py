"""The process that runs a SparkContext's jobs, and calls to driver/python/rdd_service.cc in it."""

import json
import os
import socket
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import _minispark
from minispark.channel import HEADER, Channel, Kind


class Error(RuntimeError):
    """A job failed, or the engine refused a call."""


class Driver:
    """Thread-safe. The process ends when this interpreter does."""

    def __init__(self, settings: Iterable[tuple[str, str]]) -> None:
        program = Path(_minispark.__file__).parents[1] / "bin/minispark-python-driver"
        lines = [f"{key}={value}" for key, value in settings]
        if wrong := [line for line in lines if "\n" in line]:
            raise Error(f"A setting must fit on one line: {wrong[0]!r}")
        environment = {"PYSPARK_PYTHON": sys.executable, **os.environ}
        environment["MINISPARK_PYTHON_CONF"] = "\n".join(lines)
        self._control, theirs = socket.socketpair()
        with theirs:
            # Ctrl-C is for this interpreter, which then cancels the job.
            self._process = subprocess.Popen(
                [program], stdin=theirs.fileno(), env=environment, start_new_session=True
            )
        self.is_running = True
        self._lock = threading.Lock()
        self._idle: list[Channel] = []
        # The nodes that nothing here refers to. A finalizer may add to it, so it takes no lock.
        self.released: deque[int] = deque()

    def call(self, name: str, blobs: Sequence[bytes] = (), /, **arguments: object) -> Any:
        return self._exchange(name, blobs, arguments)[0]

    def fetch(self, name: str, /, **arguments: object) -> list[bytes]:
        return self._exchange(name, (), arguments)[1]

    def stop(self, succeeded: bool) -> None:
        with self._lock:
            self.is_running = False
            with self._control, suppress(OSError):
                self._control.sendall(HEADER.pack(Kind.END if succeeded else Kind.ERROR, 0, 0))
            while self._idle:
                self._idle.pop().close()
        self._process.wait()

    def expect_running(self) -> None:
        """The next driver gives the same numbers to other things."""
        if not self.is_running:
            raise Error("The SparkContext has been stopped, and what it made is gone with it.")

    def _connect(self) -> Channel:
        with self._lock:
            self.expect_running()
            if self._idle:
                return self._idle.pop()
            ours, theirs = socket.socketpair()
            start = HEADER.pack(Kind.START, 0, 0)
            # If the process is gone, the first read says so.
            with theirs, suppress(OSError):
                self._control.sendall(start)
                socket.send_fds(self._control, [start], [theirs.fileno()])
            return Channel(ours)

    def _take_released(self) -> list[int]:
        released = []
        with suppress(IndexError):
            while True:
                released.append(self.released.popleft())
        return released

    def _exchange(
        self, name: str, blobs: Sequence[bytes], arguments: dict[str, object]
    ) -> tuple[Any, list[bytes]]:
        request = json.dumps({"call": name, "released": self._take_released(), **arguments})
        channel = self._connect()
        frames = []
        try:
            channel.send(Kind.START, len(blobs), request.encode())
            for blob in blobs:
                channel.send(Kind.DATA, 0, blob)
            while (message := channel.receive())[0] == Kind.DATA:
                frames.append(message[1])
        except (EOFError, ConnectionError):
            channel.close()
            raise Error("The driver has ended. Its standard error says why.") from None
        except BaseException:
            channel.close()
            raise
        self._idle.append(channel)
        if message[0] == Kind.ERROR:
            raise Error(message[1].decode(errors="replace"))
        return json.loads(message[1]), frames


class Node:
    """An RDD of frames in the driver, which lives as long as this and what is made of it."""

    def __init__(
        self, driver: Driver, call: str, blobs: Sequence[bytes] = (), /, **arguments: object
    ):
        self._id: int
        self.partitions: int
        self._id, self.partitions = driver.call(call, blobs, **arguments)
        self._driver = driver

    @property
    def id(self) -> int:
        self._driver.expect_running()
        return self._id

    def __del__(self) -> None:
        if hasattr(self, "_driver"):
            self._driver.released.append(self._id)
