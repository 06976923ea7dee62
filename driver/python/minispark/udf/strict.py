"""What a plain UDF gives, as Arrow takes it. As in Spark, a value of the wrong type is NULL."""

import datetime as dt
import math
from collections.abc import Callable, Sequence
from decimal import ROUND_HALF_UP, Context, Decimal, InvalidOperation
from typing import Any

from pyspark.sql import types

Converter = Callable[[Any], Any]

_BITS = {types.ByteType: 8, types.ShortType: 16, types.IntegerType: 32, types.LongType: 64}


def _double(number: float) -> str:
    if not math.isfinite(number):
        return str(Decimal(number))
    if not number or 1e-3 <= abs(number) < 1e7:
        return str(number)
    digits, _, exponent = f"{Decimal(str(number)).normalize():E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"


def _text(value: Any) -> str:
    """As Java prints it."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    if isinstance(value, float):
        return _double(value)
    if isinstance(value, list):
        return f"[{', '.join(map(_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_text(k)}={_text(v)}" for k, v in value.items()) + "}"
    return str(value)


def _only(accepted: Any, convert: Converter = lambda value: value) -> Converter:
    return lambda value: convert(value) if isinstance(value, accepted) else None


def _integer(bits: int) -> Converter:
    half = 1 << bits - 1
    return _only(
        int,
        lambda n: (
            None if isinstance(n, bool) or n.bit_length() > 64 else (n + half) % (2 * half) - half
        ),
    )


def _decimal(precision: int, scale: int) -> Converter:
    unit, context = Decimal(1).scaleb(-scale), Context(precision, ROUND_HALF_UP)

    def convert(value: Decimal) -> Decimal | None:
        try:
            return value.quantize(unit, context=context) if value.is_finite() else None
        except InvalidOperation:
            return None

    return _only(Decimal, convert)


def fields_of(row: Any, struct: types.StructType) -> Sequence[Any]:
    if not isinstance(row, tuple | list):
        return list(map((row if isinstance(row, dict) else vars(row)).get, struct.names))
    if len(row) != len(struct.fields):
        raise ValueError(f"{len(row)} values were given for {struct.simpleString()}")
    return row


def _struct(struct: types.StructType) -> Converter:
    converters = [converter(field.dataType) for field in struct]

    def convert(value: Any) -> Any:
        if value is None:
            return None
        parts = fields_of(value, struct)
        return tuple(each(part) for each, part in zip(converters, parts, strict=True))

    return convert


def converter(wanted: types.DataType) -> Converter:
    match wanted:
        case types.StringType():
            return lambda value: None if value is None else _text(value)
        case types.BooleanType():
            return _only(bool)
        case types.IntegralType():
            return _integer(_BITS[type(wanted)])
        case types.DecimalType():
            return _decimal(wanted.precision, wanted.scale)
        case types.FractionalType():
            return _only(float)
        case types.BinaryType():
            return _only(
                str | bytes | bytearray, lambda v: v.encode() if isinstance(v, str) else bytes(v)
            )
        case types.DateType():
            return _only(dt.date, lambda day: dt.date(day.year, day.month, day.day))
        case types.TimestampType():
            return _only(dt.datetime, lambda moment: moment.astimezone(dt.UTC))
        case types.TimestampNTZType():
            return _only(dt.datetime, lambda moment: moment.replace(tzinfo=None))
        case types.DayTimeIntervalType():
            return _only(dt.timedelta)
        case types.VariantType():
            return _only(types.VariantVal, lambda v: {"value": v.value, "metadata": v.metadata})
        case types.ArrayType():
            element = converter(wanted.elementType)
            return _only(list | tuple, lambda items: list(map(element, items)))
        case types.MapType():
            key, value = converter(wanted.keyType), converter(wanted.valueType)
            return _only(dict, lambda items: [(key(k), value(v)) for k, v in items.items()])
        case types.StructType():
            return _struct(wanted)
        case types.UserDefinedType():
            stored = converter(wanted.sqlType())
            return lambda value: None if value is None else stored(wanted.serialize(value))
    return lambda _: None
