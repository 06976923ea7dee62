"""Data in and out through Python objects, pandas and Arrow."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import pandas as pd
import pyarrow as pa
from pyspark.sql import Row
from pyspark.sql import functions as F


def case_schema_inferred_from_python_values(spark, tmp):
    full = Row(
        n=1,
        x=1.5,
        price=Decimal("2.50"),
        day=date(2024, 2, 29),
        at=datetime(2024, 1, 1, 12),
        took=timedelta(seconds=90),
        raw=b"\x01",
        tags=["a"],
        attrs={"k": 1},
        geo=Row(lat=1.0),
    )
    return spark.createDataFrame([full, Row(**dict.fromkeys(full.asDict()))])


def case_from_pandas_with_missing_values(spark, tmp):
    frame = pd.DataFrame(
        {
            "city": ["Pune", None, "Köln"],
            "temp": [31.5, float("nan"), -0.0],
            "visits": pd.array([1, None, 3], dtype="Int32"),
            "at": pd.to_datetime(["2024-03-31 03:30", None, "2024-01-01 00:00"]).tz_localize(
                "Europe/Berlin"
            ),
        }
    )
    return spark.createDataFrame(frame).withColumn("no_temp", F.col("temp").isNull())


def case_to_pandas_dtypes(spark, tmp):
    rows = [
        (1, 5, True, "é", Decimal("1.10"), date(2024, 1, 1), datetime(2024, 1, 1, 1)),
        (2, None, None, None, None, None, None),
    ]
    frame = (
        spark.createDataFrame(
            rows, "id int, n long, ok boolean, s string, price decimal(4,2), day date, at timestamp"
        )
        .orderBy("id")
        .toPandas()
    )
    return {
        "kinds": {name: dtype.kind for name, dtype in frame.dtypes.items()},
        "csv": frame.to_csv(index=False),
    }


def case_empty_result_to_pandas(spark, tmp):
    frame = spark.range(5).select("id", (F.col("id") / 2).alias("half")).where("id < 0").toPandas()
    return [len(frame), [(name, str(dtype)) for name, dtype in frame.dtypes.items()]]


def case_arrow_round_trip(spark, tmp):
    table = pa.table(
        {
            "k": pa.array([1, 1, None], pa.int16()),
            "xs": pa.array([[1.5], [], None], pa.list_(pa.float32())),
            "at": pa.array([0, 1, None], pa.timestamp("us", "UTC")),
        }
    )
    result = (
        spark.createDataFrame(table)
        .groupBy("k")
        .agg(F.max("xs").alias("xs"), F.max("at").alias("at"))
        .orderBy("k")
        .toArrow()
    )
    return [[str(field.type) for field in result.schema], result.to_pylist()]


def case_megabytes_of_local_rows(spark, tmp):
    frame = pd.DataFrame({"id": range(30_000)})
    frame["text"] = frame["id"].map(lambda n: f"{n:06d}" * 12)
    back = spark.createDataFrame(frame).where("id % 3 > 0").orderBy(F.desc("text")).toPandas()
    return [len(back), int(back["id"].sum()), bool(back["id"].is_monotonic_decreasing)]
