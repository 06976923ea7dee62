"""Functions that make any number of rows of a partition or a group."""

import inspect
from collections.abc import Iterable, Iterator
from itertools import chain, groupby, pairwise
from operator import itemgetter
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql.types import StructType

from minispark.udf.call import Call, Form
from minispark.udf.columns import from_table, to_user
from minispark.udf.streams import FRAME_ROWS, write_stream


def _joined(batches: list[pa.RecordBatch]) -> Iterator[bytes]:
    return map(write_stream, pa.Table.from_batches(batches).combine_chunks().to_batches())


def frames_of(batches: Iterable[pa.RecordBatch]) -> Iterator[bytes]:
    """Joins small batches."""
    held: list[pa.RecordBatch] = []
    rows = 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        if max(rows, len(held)) >= FRAME_ROWS:
            yield from _joined(held)
            held, rows = [], 0
    if rows:
        yield from _joined(held)


def split(batches: Iterator[pa.RecordBatch]) -> Iterator[Iterator[pa.RecordBatch]]:
    """The pieces of each group. The first column is true in a row that starts one."""

    def numbered() -> Iterator[tuple[int, pa.RecordBatch]]:
        group = 0
        for batch in batches:
            starts = pc.indices_nonzero(batch.column(0)).to_pylist()
            for at, (start, end) in enumerate(pairwise([0, *starts, batch.num_rows])):
                group += at > 0
                if end > start:
                    yield group, batch.slice(start, end - start)

    return (map(itemgetter(1), pieces) for _, pieces in groupby(numbered(), itemgetter(0)))


def partitions(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    read = to_user(call, StructType(call.inputs))
    inputs = (read(part.to_struct_array()) for batch in batches for part in call.slices(batch))
    if call.form == Form.ARROW:
        inputs = (pa.RecordBatch.from_struct_array(structs) for structs in inputs)
    convert = from_table(call, call.result, by_place=call.form == Form.ARROW)
    return frames_of(map(convert, call.function(inputs)))


def groups(call: Call, batches: Iterator[pa.RecordBatch]) -> Iterator[bytes]:
    first_side = 1 + call.description["keys"]
    readers = [to_user(call, field.dataType) for field in call.inputs]
    sides = range(first_side, len(readers))
    takes_key = len(inspect.getfullargspec(call.function).args) > len(sides) + inspect.ismethod(
        call.function
    )
    convert = from_table(call, call.result)

    def rows_of(side: int, pieces: list[pa.RecordBatch]) -> Any:
        parts = [piece.column(side).drop_null() for piece in pieces]
        structs = pa.concat_arrays(parts) if parts[1:] else parts[0]
        if call.form == Form.PANDAS:
            return readers[side](structs)
        batch = pa.RecordBatch.from_struct_array(readers[side](structs))
        return batch if call.iterates else pa.Table.from_batches([batch])

    def results(pieces: Iterator[pa.RecordBatch]) -> Any:
        first = next(pieces)
        key = (
            [tuple(readers[at](first.column(at)[:1])[0] for at in range(1, first_side))]
            if takes_key
            else []
        )
        if call.iterates:
            return iter(
                call.function(
                    *key, (rows_of(first_side, [piece]) for piece in chain([first], pieces))
                )
            )
        whole = [first, *pieces]
        return [call.function(*key, *(rows_of(side, whole) for side in sides))]

    return frames_of(convert(table) for pieces in split(batches) for table in results(pieces))
