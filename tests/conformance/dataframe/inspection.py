"""What a user looks at: show(), schemas, summaries and simple statistics."""

import io
from contextlib import redirect_stdout
from datetime import date, datetime
from decimal import Decimal


def printed(action):
    with redirect_stdout(io.StringIO()) as out:
        action()
    return out.getvalue()


def mixed(spark):
    rows = [
        (
            1,
            "a label longer than twenty characters",
            1e10,
            Decimal("1.50"),
            date(2024, 2, 29),
            datetime(2024, 1, 1, 1, 2, 3, 400000),
            b"\x00\xff",
        ),
        (2, "日本語\ttab", float("nan"), None, None, datetime(2024, 1, 1), b""),
        (3, None, -0.0, Decimal("-0.01"), date(1900, 1, 1), None, None),
    ]
    return spark.createDataFrame(
        rows,
        "id int, label string, x double, price decimal(5,2), day date, at timestamp, raw binary",
    ).orderBy("id")


def nested(spark):
    return spark.createDataFrame(
        [(1, [1, None], {"k": [True]}, ("x", None))],
        "id int not null, xs array<int>, m map<string,array<boolean>>, s struct<a:string,b:double>",
    )


def trips(spark):
    return spark.createDataFrame(
        [
            ("bus", "am", 2, 1.0),
            ("bus", "pm", 4, 2.5),
            ("tram", "am", 6, 3.0),
            ("bus", "am", None, None),
            (None, "pm", 4, 5.5),
        ],
        "mode string, shift string, km int, fare double",
    )


def case_show_default(spark, tmp):
    return printed(mixed(spark).show)


def case_show_limited_untruncated_and_vertical(spark, tmp):
    table = mixed(spark).select("id", "label")
    return [
        printed(lambda: table.show(2, truncate=False)),
        printed(lambda: table.show(1, truncate=8, vertical=True)),
        printed(table.limit(0).show),
    ]


def case_show_nested_and_print_schema(spark, tmp):
    table = nested(spark)
    return [printed(table.show), printed(table.printSchema), table.dtypes, repr(table)]


def case_row_actions(spark, tmp):
    table = mixed(spark).select("id", "price")
    none = table.where("id > 9")
    return [
        table.count(),
        table.first().asDict(),
        table.take(2),
        table.tail(1),
        list(table.toLocalIterator()),
        table.isEmpty(),
        none.isEmpty(),
        none.first(),
    ]


def case_describe_ordered(spark, tmp):
    return trips(spark).describe("mode", "km", "fare")


def case_summary_of_nothing_ordered(spark, tmp):
    return trips(spark).where("km > 99").summary("count", "min", "mean", "max")


def case_crosstab(spark, tmp):
    return trips(spark).stat.crosstab("mode", "shift")


def case_correlation_and_exact_quantiles(spark, tmp):
    stat = trips(spark).stat
    return [
        stat.corr("km", "fare"),
        stat.cov("km", "fare"),
        stat.approxQuantile("fare", [0.0, 0.5, 1.0], 0.0),
    ]
