"""Table functions: classes with `eval`, and perhaps `terminate`, `cleanup` and `analyze`."""

import inspect
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
from pyspark.sql.udtf import AnalyzeArgument, SkipRestOfInputTableException

from minispark.frames import batches as in_batches
from minispark.udf.call import Call, Form
from minispark.udf.columns import from_table
from minispark.udf.groups import frames_of, split
from minispark.udf.scalars import answer
from minispark.udf.streams import FRAME_ROWS
from minispark.udf.values import from_values, to_values


def _rows_of(call: Call, batch: pa.RecordBatch, first: int) -> Iterable[tuple[Any, ...]]:
    columns = [
        to_values(call.inputs[at].dataType)(batch.column(at))
        for at in range(first, len(call.inputs))
    ]
    return zip(*columns, strict=True) if columns else [()] * batch.num_rows


def _arguments(call: Call, batch: pa.RecordBatch) -> Iterable[Iterable[Any]]:
    """Those of each call of `eval`."""
    if call.form != Form.ARROW:
        return _rows_of(call, batch, 1)
    columns = batch.columns[1:]
    if (place := call.description["table"]) is not None:
        columns[place] = pa.RecordBatch.from_struct_array(columns[place])
    return [columns]


def _results(call: Call, pieces: Iterable[pa.RecordBatch]) -> Iterator[Any]:
    instance = call.function()
    try:
        evaluate = call.by_place(instance.eval)
        with suppress(SkipRestOfInputTableException):
            for piece in pieces:
                for args in _arguments(call, piece):
                    yield from evaluate(*args) or ()
        if hasattr(instance, "terminate"):
            yield from instance.terminate() or ()
    finally:
        if hasattr(instance, "cleanup"):
            instance.cleanup()


def table(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    results = (result for pieces in split(batches) for result in _results(call, pieces))
    if call.form == Form.ARROW:
        return frames_of(map(from_table(call, call.result), results))
    convert = from_values(call.form, call.result)
    return frames_of(
        pa.RecordBatch.from_struct_array(convert(rows)) for rows in in_batches(results, FRAME_ROWS)
    )


def lateral(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    """As a scalar function, whose value is all the rows of one call."""
    instance = call.function()
    if call.form == Form.ARROW or hasattr(instance, "terminate"):
        raise NotImplementedError(
            "minispark does not support a lateral UDTF with `terminate` or on Arrow"
        )
    evaluate, convert = call.by_place(instance.eval), from_values(call.form, call.result)
    for batch in batches:
        results = [list(evaluate(*args) or ()) for args in _rows_of(call, batch, 0)]
        yield answer(call, convert(results), batch.num_rows)
    if hasattr(instance, "cleanup"):
        instance.cleanup()


def analyze(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    """Gives the schema as JSON. The input is the first row of arguments, if there is one."""
    values = next((row for batch in batches for row in _rows_of(call, batch, 1)), None)
    arguments = []
    for at, field in enumerate(call.inputs[1:]):
        is_table = at == call.description["table"]
        value = None if is_table or values is None else values[at]
        arguments.append(AnalyzeArgument(field.dataType, value, is_table, not is_table))
    udtf: Any = call.function
    result = call.by_place(udtf.analyze)(*arguments)
    arranges = result.withSinglePartition or result.partitionBy or result.orderBy or result.select
    if arranges or inspect.signature(udtf).parameters:
        raise NotImplementedError("minispark takes only the schema from a UDTF's `analyze`")
    yield result.schema.json().encode()
