"""Runs DataFrames' Python functions. driver/connect/python_functions.cc says what comes in."""

import pickle

from minispark.shared import report_accumulators
from minispark.task import Task
from minispark.udf import groups, scalars, tables
from minispark.udf.call import Call
from minispark.udf.streams import read_stream

_MODES = {
    "scalar": scalars.scalar,
    "aggregate": scalars.aggregate,
    "map": groups.partitions,
    "groups": groups.groups,
    "table": tables.table,
    "lateral": tables.lateral,
    "analyze": tables.analyze,
}
# The task waits for the answer to each batch, and for the request for the next.
_ANSWERING = {"scalar", "aggregate", "lateral"}


def run(task: Task, code: bytes) -> None:
    command = pickle.loads(code)
    call = Call(task, command[0] if isinstance(command, tuple) else command)
    for frame in _MODES[task.description["mode"]](call, map(read_stream, task.frames())):
        # A scalar function's worker does not hear when its task ends.
        report_accumulators(task)
        task.emit(frame, may_wait=task.description["mode"] in _ANSWERING)
