"""The loop of a worker process, which runs one function after another."""

import io
import json
import socket
import sys
import traceback
from collections.abc import Callable
from typing import Any

from minispark import files, jobs, shared
from minispark.channel import Channel, Kind
from minispark.task import Task

# Takes the task and the pickled function.
Runner = Callable[[Task, bytes], None]

PYTHON_VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


class _TaskStream(io.RawIOBase):
    """What is printed goes to the executor, which logs it as the task's."""

    def __init__(self, number: int) -> None:
        self._number = number

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._number

    def write(self, data: Any) -> int:
        if Task.current is not None:
            Task.current.tell(Kind.PRINT, self._number, bytes(data))
        return len(data)


def _describe(error: BaseException) -> str:
    report = traceback.TracebackException.from_exception(error)
    own = [frame for frame in report.stack if not frame.filename.startswith(jobs.PACKAGE)]
    report.stack[:] = own or report.stack[-1:]
    text = "".join(report.format())
    if isinstance(error, ModuleNotFoundError):
        text += (
            f"{sys.executable} on {socket.gethostname()} lacks that module. Install it on every "
            "host, or ship it with --py-files or addPyFile."
        )
    return text.rstrip()


def _attempt(task: Task, run: Runner, code: bytes) -> str | None:
    try:
        if task.description["version"] != PYTHON_VERSION:
            return (
                f"The function was made by Python {task.description['version']}, but the worker "
                f"{sys.executable} is Python {PYTHON_VERSION}. Set spark.pyspark.python."
            )
        files.prepare(task)
        run(task, code)
        shared.report_accumulators(task)
    except BaseException as error:
        return _describe(error)
    finally:
        shared.reset_accumulators()
        sys.stdout.flush()
        sys.stderr.flush()
    return None


def serve(channel: Channel, run: Runner) -> None:
    sys.stdout, sys.stderr = (
        io.TextIOWrapper(
            io.BufferedWriter(_TaskStream(number)), "utf-8", "backslashreplace", line_buffering=True
        )
        for number in (1, 2)
    )
    while True:
        Task.current = Task(channel, json.loads(channel.receive()[1]))
        error = _attempt(Task.current, run, channel.receive()[1])
        Task.current = None
        if error is None:
            channel.send(Kind.END)
        else:
            channel.send(Kind.ERROR, 0, error.encode(errors="backslashreplace"))
