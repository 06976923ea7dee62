"""Columns between Arrow and the form in which a function takes or gives them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyspark.sql import types
from pyspark.sql.pandas.types import (
    _create_converter_from_pandas,
    _create_converter_to_pandas,
    to_arrow_type,
)

from minispark.udf.call import Call, Form
from minispark.udf.values import PLAIN, from_values, to_values

ToUser = Callable[[pa.Array], Any]
FromUser = Callable[[Any], pa.Array]


def _to_pandas(given: types.DataType, time_zone: str) -> ToUser:
    convert = _create_converter_to_pandas(given, timezone=time_zone, struct_in_pandas="dict")
    return lambda array: convert(
        array.to_pandas(date_as_object=True, coerce_temporal_nanoseconds=True)
    )


def _to_column(given: types.DataType, time_zone: str) -> ToUser:
    """For a DataFrame, which is made much faster of NumPy's arrays than of Series."""
    if type(given) in PLAIN:
        return lambda array: array.to_numpy(zero_copy_only=False, writable=True)
    return _to_pandas(given, time_zone)


def _in_zone(given: pa.DataType, time_zone: str) -> pa.DataType:
    def moved(field: pa.Field) -> pa.Field:
        return field.with_type(_in_zone(field.type, time_zone))

    if pa.types.is_timestamp(given) and given.tz:
        return pa.timestamp(given.unit, time_zone)
    if pa.types.is_map(given):
        return pa.map_(moved(given.key_field), moved(given.item_field))
    if pa.types.is_list(given):
        return pa.list_(moved(given.value_field))
    return pa.struct(map(moved, given)) if pa.types.is_struct(given) else given


def to_user(call: Call, given: types.DataType) -> ToUser:
    """For pandas, a struct is a DataFrame."""
    if call.form == Form.ARROW:
        plain = to_arrow_type(given)
        zoned = _in_zone(plain, call.time_zone)
        return lambda array: array if zoned == plain else array.cast(zoned)
    if call.form != Form.PANDAS:
        return to_values(given)
    if not isinstance(given, types.StructType):
        return _to_pandas(given, call.time_zone)
    parts = [_to_column(field.dataType, call.time_zone) for field in given]

    def frame(array: pa.StructArray) -> pd.DataFrame:
        columns = [part(field) for part, field in zip(parts, array.flatten(), strict=True)]
        if len(named := dict(zip(given.names, columns, strict=True))) == len(columns):
            return pd.DataFrame(named, copy=False)
        return pd.DataFrame(dict(enumerate(columns))).set_axis(given.names, axis=1)

    return frame


def _from_pandas(wanted: types.DataType, time_zone: str) -> FromUser:
    arrow_type, convert = (
        to_arrow_type(wanted),
        _create_converter_from_pandas(wanted, timezone=time_zone),
    )

    def array(given: Any) -> pa.Array:
        series = given if isinstance(given, pd.Series) else pd.Series(given)
        if isinstance(series.dtype, pd.CategoricalDtype):
            series = series.astype(series.dtype.categories.dtype)
        series = convert(series)
        mask = None if hasattr(series.array, "__arrow_array__") else series.array.isna()
        values = series.to_numpy() if isinstance(series.dtype, np.dtype) else series
        return _whole(pa.Array.from_pandas(values, mask, arrow_type, safe=True))

    return array


def _whole(array: pa.Array | pa.ChunkedArray) -> pa.Array:
    return array.combine_chunks() if isinstance(array, pa.ChunkedArray) else array


def _places(call: Call, given: Sequence[Any], wanted: list[str]) -> Sequence[int]:
    """Columns match by name, unless they have none."""
    if len(given) == len(wanted) and not any(isinstance(name, str) for name in given):
        return range(len(given))
    spare = len(given) - len(wanted) if call.description["mode"] == "map" else 0
    if len(given) != len(wanted) + spare or not set(wanted) <= set(given):
        raise ValueError(f"{call.name} gave the columns {list(given)}, but its schema has {wanted}")
    return (
        range(len(given)) if list(given) == wanted else [list(given).index(name) for name in wanted]
    )


def from_table(
    call: Call, wanted: types.StructType, by_place: bool = False
) -> Callable[[Any], pa.RecordBatch]:
    """Of a pandas DataFrame, or an Arrow table or batch."""
    is_pandas = call.form == Form.PANDAS
    parts = [
        _from_pandas(f.dataType, call.time_zone) if is_pandas else from_user(call, f.dataType)
        for f in wanted
    ]
    classes = (pd.DataFrame,) if is_pandas else (pa.Table, pa.RecordBatch)

    def batch(table: Any) -> pa.RecordBatch:
        if not isinstance(table, classes):
            expected = " or ".join(
                f"{each.__module__.partition('.')[0]}.{each.__name__}" for each in classes
            )
            raise TypeError(f"{call.name} must give a {expected}, not a {type(table).__name__}")
        names = list(table.columns) if is_pandas else table.column_names
        if not names and not len(table):
            arrays = [pa.array([], to_arrow_type(field.dataType)) for field in wanted]
        else:
            is_placed = (
                by_place and len(names) >= len(parts) and sorted(names) != sorted(wanted.names)
            )
            places = range(len(parts)) if is_placed else _places(call, names, wanted.names)
            given = [series for _, series in table.items()] if is_pandas else table.columns
            arrays = [part(given[at]) for part, at in zip(parts, places, strict=True)]
        return pa.RecordBatch.from_arrays(arrays, wanted.names)

    return batch


def from_user(call: Call, wanted: types.DataType) -> FromUser:
    if call.form == Form.ARROW:
        arrow_type = to_arrow_type(wanted)
        return lambda array: _whole(array if hasattr(array, "cast") else pa.array(array)).cast(
            arrow_type
        )
    if call.form != Form.PANDAS:
        return from_values(call.form, wanted)
    series = _from_pandas(wanted, call.time_zone)
    if not isinstance(wanted, types.StructType):
        return series
    table = from_table(call, wanted)
    return lambda given: (
        table(given).to_struct_array() if isinstance(given, pd.DataFrame) else series(given)
    )
