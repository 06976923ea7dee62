import json
from collections.abc import Callable, Iterator, Sequence
from enum import Enum, auto
from typing import Any

import pyarrow as pa
from pyspark.sql.types import _parse_datatype_json_string, _parse_datatype_json_value
from pyspark.util import PythonEvalType as Kind

from minispark.task import Task


class Form(Enum):
    """What a function takes and gives."""

    # A value of the wrong type is NULL.
    VALUES = auto()
    # It is converted as Arrow would.
    COERCED_VALUES = auto()
    PANDAS = auto()
    ARROW = auto()


_NAMES = {number: name for name, number in vars(Kind).items() if name.startswith("SQL_")}


class Call:
    """A user's function, and what the driver says about it."""

    def __init__(self, task: Task, function: Callable[..., Any]) -> None:
        self.description = description = task.description
        self.function = function
        self.name: str = description["name"]
        self.time_zone: str = description["time_zone"]
        self.keywords: list[str | None] = description.get("keywords", [])
        inputs = task.facts["inputs"] or json.loads(description["inputs"])
        self.inputs = _parse_datatype_json_value(inputs).fields
        self.result = _parse_datatype_json_string(description.get("result", '"void"'))
        kind = _NAMES[description["kind"]]
        self.iterates = "ITER" in kind
        if kind in ("SQL_BATCHED_UDF", "SQL_TABLE_UDF"):
            self.form = Form.VALUES
        elif kind in ("SQL_ARROW_BATCHED_UDF", "SQL_ARROW_TABLE_UDF"):
            self.form = Form.COERCED_VALUES
        else:
            self.form = Form.PANDAS if "PANDAS" in kind else Form.ARROW

    def slices(self, batch: pa.RecordBatch) -> Iterator[pa.RecordBatch]:
        """As long as `spark.sql.execution.arrow.maxRecordsPerBatch` lets them be."""
        most = self.description["batch_rows"]
        if not 0 < most < batch.num_rows:
            return iter([batch])
        return (batch.slice(at, most) for at in range(0, batch.num_rows, most))

    def by_place(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """The same, but it takes by place the arguments that were given by name."""
        count = self.keywords.count(None)
        names: Sequence[Any] = self.keywords[count:]
        if not names:
            return function
        return lambda *args: function(*args[:count], **dict(zip(names, args[count:], strict=True)))
