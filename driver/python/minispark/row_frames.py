"""An RDD's rows as a DataFrame's Arrow frames, and back, by PySpark's own rules."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark.sql import types

from minispark import RDD
from minispark.frames import batches
from minispark.udf.call import Form
from minispark.udf.streams import FRAME_ROWS, read_stream, write_stream
from minispark.udf.strict import fields_of
from minispark.udf.values import from_values, to_rows

_ROWS_FOR_INFERENCE = 100


def infer_schema(rows: RDD[Any], names: Sequence[str] | None, ratio: float | None) -> Any:
    """From a sample, or else from as few of the first rows as give every column a type."""

    def schema_of(row: Any) -> Any:
        return types._infer_schema(row, names and list(names))

    if ratio is not None:
        schemas = [rows.sample(False, ratio).map(schema_of).reduce(types._merge_type)]
    else:
        schemas = list(map(schema_of, rows.take(_ROWS_FOR_INFERENCE)))
    if not schemas:
        raise ValueError("RDD is empty, so its schema must be given.")
    schema = reduce(
        lambda known, other: (
            types._merge_type(known, other) if types._has_nulltype(known) else known
        ),
        schemas,
    )
    if types._has_nulltype(schema):
        raise ValueError(
            f"The rows do not tell all types of {schema.simpleString()}. Give a schema."
        )
    return schema


def renamed(schema: types.StructType, names: Sequence[str]) -> types.StructType:
    """The names stand for as many of the first."""
    pairs = zip([*names, *schema.names[len(names) :]], schema, strict=True)
    return types.StructType([types.StructField(name, field.dataType) for name, field in pairs])


def to_arrow(rows: Iterable[Any], schema: types.StructType, verifies: bool) -> Iterator[bytes]:
    """Unless it `verifies`, a value of the wrong type is NULL."""
    verify = types._make_type_verifier(schema)
    converters = [from_values(Form.VALUES, field.dataType) for field in schema]
    for batch in batches(rows, FRAME_ROWS):
        for row in batch if verifies else ():
            verify(row)
        columns = zip(*(fields_of(row, schema) for row in batch), strict=True)
        arrays = [each(column) for each, column in zip(converters, columns, strict=True)]
        if arrays:
            yield write_stream(pa.RecordBatch.from_arrays(arrays, schema.names))
        else:
            yield write_stream(pa.RecordBatch.from_pylist([{"": None}] * len(batch)).select([]))


def from_arrow(frames: Iterable[bytes], schema: types.StructType) -> Iterator[types.Row]:
    rows = to_rows(schema)
    return chain.from_iterable(
        rows(batch.columns, batch.num_rows) for batch in map(read_stream, frames)
    )
