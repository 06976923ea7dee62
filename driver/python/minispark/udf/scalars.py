"""Functions that give one value for each row. Each batch is answered before the next comes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import pyarrow as pa

from minispark.udf.call import Call, Form
from minispark.udf.columns import from_user, to_user
from minispark.udf.streams import write_stream


def _checked(call: Call, array: pa.Array, rows: int) -> pa.Array:
    if len(array) != rows:
        raise ValueError(f"{call.name} gave {len(array)} values for {rows} rows")
    return array


def answer(call: Call, array: pa.Array, rows: int) -> bytes:
    return write_stream(pa.RecordBatch.from_arrays([_checked(call, array, rows)], ["result"]))


def _iterated(call: Call, inputs: Iterator[tuple[int, list[Any]]]) -> Iterator[pa.Array]:
    """A function that reads on before it answers finds its input at an end, and starts anew."""
    convert = from_user(call, call.result)
    owed = 0
    is_exhausted = False

    def feed(first: tuple[int, list[Any]]) -> Iterator[Any]:
        nonlocal owed, is_exhausted
        owed, args = first
        while True:
            yield args[0] if len(args) == 1 else tuple(args)
            if owed:
                return
            owed, args = next(inputs, (0, []))
            if is_exhausted := not owed:
                return

    while not is_exhausted and (first := next(inputs, None)):
        parts = []
        owed = first[0]
        for result in call.function(feed(first)):
            parts.append(convert(result))
            if owed and sum(map(len, parts)) >= owed:
                yield _checked(call, pa.concat_arrays(parts), owed)
                owed, parts = 0, []
        if owed or any(map(len, parts)):
            raise ValueError(f"{call.name} gave {sum(map(len, parts))} values for {owed} rows")


def _results(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.Array]:
    readers = [to_user(call, field.dataType) for field in call.inputs]
    inputs = (
        (
            batch.num_rows,
            [read(column) for read, column in zip(readers, batch.columns, strict=True)],
        )
        for batch in batches
    )
    if call.iterates:
        yield from _iterated(call, inputs)
        return
    function, convert = call.by_place(call.function), from_user(call, call.result)
    for rows, args in inputs:
        if call.form in (Form.PANDAS, Form.ARROW):
            result = function(*args)
        else:
            # If the function raises StopIteration, `map` ends early and the count says so.
            result = list(map(function, *args)) if args else [function() for _ in range(rows)]
        yield _checked(call, convert(result), rows)


def scalar(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    rows = 0

    def sliced() -> Iterator[pa.RecordBatch]:
        nonlocal rows
        for batch in batches:
            rows = batch.num_rows
            yield from call.slices(batch)

    parts = []
    for part in _results(call, sliced()):
        parts.append(part)
        if sum(map(len, parts)) == rows:
            yield answer(call, pa.concat_arrays(parts) if parts[1:] else part, rows)
            parts = []


def aggregate(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    """Each row is a group: an array of structs of the arguments."""
    readers = [to_user(call, field.dataType) for field in call.inputs[0].dataType.elementType]
    function, convert = call.by_place(call.function), from_user(call, call.result)
    for batch in batches:
        results = [
            function(
                *(read(part) for read, part in zip(readers, group.values.flatten(), strict=True))
            )
            for group in batch.column(0)
        ]
        if call.form == Form.PANDAS:
            yield answer(call, convert(pd.Series(results)), batch.num_rows)
        else:
            values = [each.as_py() if isinstance(each, pa.Scalar) else each for each in results]
            yield answer(call, convert(values), batch.num_rows)
