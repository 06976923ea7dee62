"""Columns between Arrow and lists of Python's own values.

PySpark converts value by value. The common types go a column at a time here, to the same result.
"""

import datetime as dt
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import accumulate, chain, repeat
from operator import add
from types import NoneType
from typing import Any

import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.pandas.types import to_arrow_type

from minispark.udf import strict
from minispark.udf.call import Form

ToValues = Callable[[pa.Array], list[Any]]
FromValues = Callable[[Sequence[Any]], pa.Array]

# The types whose values need no conversion if they are of this class.
PLAIN = {
    types.StringType: str,
    types.BooleanType: bool,
    types.DoubleType: float,
    types.IntegerType: int,
    types.LongType: int,
}


def _with_nulls(values: list[Any], array: pa.Array) -> list[Any]:
    if array.null_count:
        for at in array.is_null().to_numpy(zero_copy_only=False).nonzero()[0].tolist():
            values[at] = None
    return values


def _local_times(array: pa.Array) -> list[Any]:
    seconds, rest = divmod(array.cast(pa.int64()).fill_null(0).to_numpy(), 1_000_000)
    whole = map(dt.datetime.fromtimestamp, seconds.tolist())
    return _with_nulls(list(map(add, whole, rest.astype("timedelta64[us]").tolist())), array)


def to_rows(given: types.StructType) -> Callable[[Sequence[pa.Array], int], list[types.Row]]:
    """From the columns and their length."""
    parts = [to_values(field.dataType) for field in given]

    def rows(arrays: Sequence[pa.Array], count: int) -> list[types.Row]:
        columns = [part(array) for part, array in zip(parts, arrays, strict=True)]
        fields = zip(*columns, strict=True) if columns else repeat((), count)
        made = list(map(tuple.__new__, repeat(types.Row), fields))
        deque(map(object.__setattr__, made, repeat("__fields__"), repeat(given.names)), maxlen=0)
        return made

    return rows


def to_values(given: types.DataType) -> ToValues:
    if isinstance(given, types.StructType):
        rows = to_rows(given)
        return lambda array: _with_nulls(rows(array.flatten(), len(array)), array)
    convert = ArrowTableToRowsConversion._create_converter(
        given, none_on_identity=True, binary_as_bytes=True
    )

    def values(array: pa.Array) -> list[Any]:
        # NumPy is much faster at it, but has NaN for a missing number.
        if type(given) in PLAIN and (not array.null_count or isinstance(given, types.StringType)):
            return list(array.to_numpy(zero_copy_only=False).tolist())
        if isinstance(given, types.TimestampType):
            # It fails on the calendar's first day.
            with suppress(ValueError):
                return _local_times(array)
        return list(map(convert, array.to_pylist())) if convert else list(array.to_pylist())

    return values


def _at_once(form: Form, wanted: types.DataType) -> Callable[[Sequence[Any]], pa.Array | None]:
    """It gives None unless all values are of the usual class."""
    arrow_type = to_arrow_type(wanted)
    if isinstance(wanted, types.StructType) and {field.nullable for field in wanted} == {True}:
        parts = [from_values(form, field.dataType) for field in wanted]

        def structs(values: Sequence[Any]) -> pa.Array | None:
            are_tuples = {tuple, types.Row}.issuperset(map(type, values))
            if not are_tuples or set(map(len, values)) != {len(parts)}:
                return None
            columns = zip(parts, zip(*values, strict=True), strict=True)
            arrays = [part(column) for part, column in columns]
            return pa.StructArray.from_arrays(arrays, fields=list(arrow_type))

        return structs
    if isinstance(wanted, types.ArrayType) and wanted.containsNull:
        elements = from_values(form, wanted.elementType)

        def lists(values: Sequence[Any]) -> pa.Array | None:
            if set(map(type, values)) != {list}:
                return None
            offsets = pa.array(list(accumulate(map(len, values), initial=0)), pa.int32())
            items = elements(list(chain.from_iterable(values)))
            return pa.ListArray.from_arrays(offsets, items, arrow_type)

        return lists
    usual = {dt.date if isinstance(wanted, types.DateType) else PLAIN.get(type(wanted)), NoneType}

    def scalars(values: Sequence[Any]) -> pa.Array | None:
        if usual.issuperset(map(type, values)):
            with suppress(pa.ArrowInvalid, OverflowError):
                return pa.array(values, arrow_type)
        return None

    return scalars


def from_values(form: Form, wanted: types.DataType) -> FromValues:
    arrow_type, at_once = to_arrow_type(wanted), _at_once(form, wanted)
    if form == Form.VALUES:
        convert = strict.converter(wanted)
    else:
        convert = LocalDataToArrowConversion._create_converter(wanted)

    def array(values: Sequence[Any]) -> pa.Array:
        if (whole := at_once(values)) is not None:
            return whole
        converted = list(map(convert, values))
        try:
            return pa.array(converted, arrow_type)
        except (pa.ArrowInvalid, pa.ArrowTypeError):
            return pa.array(converted).cast(arrow_type)

    return array
