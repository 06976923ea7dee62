"""User code in Python: row, pandas and Arrow functions."""

from collections.abc import Iterator
from datetime import date, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import PythonException
from pyspark.sql import Window
from pyspark.sql import functions as F


def readings(spark):
    rows = [
        (1, "a", 1.0),
        (2, "a", 3.0),
        (3, "a", None),
        (4, "é", 10.0),
        (5, None, -2.0),
        (6, None, 4.0),
    ]
    return spark.createDataFrame(rows, "id int, sensor string, level double")


def case_row_udf_with_closure_in_filter_and_key(spark, tmp):
    sites = {"a": "roof", None: "unplaced"}

    @F.udf("string")
    def site(sensor):
        return sites.get(sensor)

    return (
        readings(spark)
        .where(site("sensor").isNotNull())
        .groupBy(site("sensor"))
        .agg(F.sum("level").alias("level"))
    )


def case_row_udf_with_rich_types(spark, tmp):
    @F.udf("struct<gross:decimal(8,2),weekday:int,at:timestamp,keys:array<string>>")
    def enrich(net, day, attrs):
        if net is None:
            return None
        return (
            net * Decimal("1.19"),
            day.weekday(),
            datetime(day.year, day.month, day.day, 12),
            sorted(attrs),
        )

    rows = [(Decimal("10.50"), date(2024, 2, 29), {"b": 1, "a": None}), (None, None, None)]
    return (
        spark.createDataFrame(rows, "net decimal(6,2), day date, attrs map<string,int>")
        .select(enrich("net", "day", "attrs").alias("r"))
        .select("r.*")
    )


def case_wrong_return_type_becomes_null(spark, tmp):
    return readings(spark).select(
        "id",
        F.udf(lambda n: n if n % 2 else n / 2, "int")("id").alias("half"),
        F.udf(lambda n: n * 2)("id").alias("untyped"),
    )


def case_registered_udf_in_sql(spark, tmp):
    spark.udf.register("shout", lambda s: (s or "?").upper(), "string")
    readings(spark).createOrReplaceTempView("readings")
    return spark.sql(
        "SELECT shout(concat(shout(sensor), 'x')) AS tag, count(*) AS n FROM readings GROUP BY 1"
    )


def case_udf_exception_reaches_the_caller(spark, tmp):
    @F.udf("int")
    def check(n):
        if n == 4:
            raise ValueError(f"bad reading {n}")
        return n

    try:
        readings(spark).select(check("id")).collect()
    except PythonException as error:
        return [
            "ValueError: bad reading 4" in str(error),
            readings(spark).where("id = 1").select(check("id")).collect(),
        ]


def case_pandas_scalar_udf(spark, tmp):
    @F.pandas_udf("double")
    def scaled(level: pd.Series, factor: pd.Series) -> pd.Series:
        return level.clip(lower=0) * factor

    return readings(spark).select("id", scaled("level", F.col("id") + 1).alias("scaled"))


def case_pandas_iterator_udf(spark, tmp):
    @F.pandas_udf("string")
    def label(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        names = {"a": "alpha", "é": "accent"}
        for sensors in batches:
            yield sensors.map(names)

    return readings(spark).select("id", label("sensor").alias("label"))


def case_pandas_aggregate_in_group_and_window(spark, tmp):
    @F.pandas_udf("double")
    def spread(level: pd.Series) -> float:
        return level.max() - level.min()

    grouped = readings(spark).groupBy("sensor").agg(spread("level").alias("spread"))
    return grouped.union(
        readings(spark).select("sensor", spread("level").over(Window.partitionBy("sensor")))
    )


def case_apply_in_pandas_centres_each_group(spark, tmp):
    def centre(key, group):
        return group.assign(level=group["level"] - group["level"].mean(), size=len(group))[
            ["size", "level", "id"]
        ]

    return (
        readings(spark).groupBy("sensor").applyInPandas(centre, "id int, level double, size long")
    )


def case_cogroup_sees_one_sided_keys(spark, tmp):
    limits = spark.createDataFrame(
        [("a", 2.0), ("a", 0.5), ("z", 1.0), (None, 0.0)], "sensor string, cap double"
    )

    def breaches(key, levels, caps):
        over = sum(int((levels["level"] > cap).sum()) for cap in caps["cap"])
        return pd.DataFrame(
            {
                "sensor": pd.Series(key, dtype=object),
                "readings": [len(levels)],
                "caps": [len(caps)],
                "breaches": [over],
            }
        )

    return (
        readings(spark)
        .groupBy("sensor")
        .cogroup(limits.groupBy("sensor"))
        .applyInPandas(breaches, "sensor string, readings int, caps int, breaches int")
    )


def case_map_in_pandas_changes_row_count(spark, tmp):
    def repeat(batches):
        for batch in batches:
            yield batch.loc[batch.index.repeat(batch["id"] % 3), ["id", "level"]]

    return readings(spark).repartition(3).mapInPandas(repeat, "id int, level double")


def case_map_in_arrow(spark, tmp):
    def positive(batches):
        for batch in batches:
            kept = batch.filter(pc.greater(batch["level"], 0))
            yield pa.record_batch({"id": kept["id"], "sensor": pc.utf8_upper(kept["sensor"])})

    return readings(spark).mapInArrow(positive, "id int, sensor string")
