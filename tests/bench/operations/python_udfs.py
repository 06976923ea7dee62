"""Times each kind of Python UDF: minispark submit python_udfs.py DIR ROWS [FAMILY...]

spark-submit runs it too, and so does plain Python on the server that SPARK_REMOTE names. It prints
what python_rdd.py does. The input is Parquet, and a case is timed with a checksum of its result.
"""

import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession, Window, functions

folder, n = sys.argv[1], int(sys.argv[2])
spark = SparkSession.builder.getOrCreate()
spark.conf.set("spark.sql.session.timeZone", "UTC")
COLUMNS = {
    "id": "id",
    "few": "id * 7919 % 100",
    "many": "id div 100",
    "skewed": "id % 2 * (id * 7919 % 100)",
    "sparse": "IF(id % 3 = 0, id, NULL)",
    "text": "IF(id % 9 = 0, NULL, concat(repeat('ключ 鍵 ', int(id % 16)), id))",
    "list": "array(id, id % 7, IF(id % 2 = 0, NULL, id))",
    "record": "named_struct('a', id, 'b', IF(id % 2 = 0, NULL, string(id)))",
    "moment": "timestamp_seconds(1700000000 + id)",
    "price": "CAST(id % 9973 / 4 AS DECIMAL(12, 2))",
}
spark.range(0, n, 1, 4).selectExpr(
    *(f"{sql} AS {name}" for name, sql in COLUMNS.items())
).write.parquet(f"{folder}/rows")
rows = spark.read.parquet(f"{folder}/rows")


def parts_of(name: str, kind: str) -> list[str]:
    """Engines print nested values differently."""
    if kind.startswith("array"):
        return [f"{name}[0]", f"{name}[1]"]
    return [f"{name}.a", f"{name}.b"] if kind.startswith("struct") else [name]


def line(case: str, make: Callable[[], Any], count: int = n) -> None:
    """The better of two runs, as the first may start workers. An engine may lack a kind."""
    times = []
    try:
        for _ in range(2):
            start = time.perf_counter()
            frame = make()
            parts = (part for name, kind in frame.dtypes for part in parts_of(name, kind))
            sums = (f"sum(crc32(binary(string({part}))))" for part in parts)
            answer = list(frame.selectExpr(*sums).first())
            times.append(time.perf_counter() - start)
    except PySparkException as error:
        print(f"{case} failed: {error}", file=sys.stderr)
        return
    print(case, count, f"{min(times):.6f}", answer, sep="\t", flush=True)


def scalar(case: str, function: Any, column: str) -> None:
    line(case, lambda: rows.select(function(column).alias("out")))


def row_by_row(kind: str, use_arrow: bool) -> None:
    def each(case: str, column: str, result: str, function: Callable[[Any], Any]) -> None:
        scalar(f"{kind}, {case}", functions.udf(function, result, useArrow=use_arrow), column)

    each("numbers", "id", "long", lambda i: i + 1)
    each("mostly NULLs", "sparse", "long", lambda i: i and i + 1)
    each("long non-ASCII strings", "text", "string", lambda text: text and text[1:])
    each("arrays", "list", "array<long>", lambda items: items[1:])
    each("structs", "record", "struct<b: string, a: long>", lambda row: (row.b, row.a))
    each("timestamps", "moment", "date", lambda moment: moment.date())
    each("decimals", "price", "decimal(12, 2)", lambda price: price + 1)


def time_values() -> None:
    row_by_row("udf", use_arrow=False)
    row_by_row("udf on Arrow", use_arrow=True)


def time_columns() -> None:
    def plus(numbers: pd.Series) -> pd.Series:
        return numbers + 1

    def tail(texts: pd.Series) -> pd.Series:
        return texts.str[1:]

    def length(lists: pd.Series) -> pd.Series:
        return lists.map(len)

    def swapped(records: pd.DataFrame) -> pd.DataFrame:
        return records[["b", "a"]]

    def plus_all(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
        return map(plus, batches)

    def arrow_plus(numbers: pa.Array) -> pa.Array:
        return pc.add(numbers, 1)

    def arrow_plus_all(batches: Iterator[pa.Array]) -> Iterator[pa.Array]:
        return map(arrow_plus, batches)

    scalar("pandas_udf, numbers", functions.pandas_udf(plus, "long"), "id")
    scalar("pandas_udf, mostly NULLs", functions.pandas_udf(plus, "long"), "sparse")
    scalar("pandas_udf, long non-ASCII strings", functions.pandas_udf(tail, "string"), "text")
    scalar("pandas_udf, arrays", functions.pandas_udf(length, "long"), "list")
    scalar("pandas_udf, structs", functions.pandas_udf(swapped, "b string, a long"), "record")
    scalar("pandas_udf, iterator", functions.pandas_udf(plus_all, "long"), "id")
    scalar("arrow_udf", functions.arrow_udf(arrow_plus, "long"), "id")
    scalar("arrow_udf, iterator", functions.arrow_udf(arrow_plus_all, "long"), "id")
    some = rows.select("id", "text", "sparse")
    line(
        "mapInPandas",
        lambda: some.mapInPandas(lambda frames: (f[f.id % 2 == 0] for f in frames), some.schema),
    )
    line("mapInArrow", lambda: some.mapInArrow(lambda batches: batches, some.schema))


def grouped(shape: str, key: str, count: int) -> None:
    def total(numbers: pd.Series) -> int:
        return int(numbers.sum())

    def arrow_total(numbers: pa.Array) -> int:
        return int(pc.sum(numbers).as_py())

    def shifted(frame: Any) -> Any:
        return frame.assign(id=frame.id - frame.id.min())

    def sizes(left: Any, right: Any) -> Any:
        return pd.DataFrame({"size": [len(left) * len(right)]})

    some = rows.where(f"id < {count}").select(functions.col(key).alias("key"), "id", "text")
    groups, other = (
        some.groupBy("key"),
        rows.where(f"id < {count} AND id % 7 = 0").select(key, "id").groupBy(key),
    )
    summed, arrow_summed = (
        functions.pandas_udf(total, "long"),
        functions.arrow_udf(arrow_total, "long"),
    )
    line(f"pandas_udf aggregate, {shape}", lambda: groups.agg(summed("id").alias("out")), count)
    line(
        f"arrow_udf aggregate, {shape}", lambda: groups.agg(arrow_summed("id").alias("out")), count
    )
    line(
        f"pandas_udf over a window, {shape}",
        lambda: some.select(summed("id").over(Window.partitionBy("key")).alias("out")),
        count,
    )
    line(f"applyInPandas, {shape}", lambda: groups.applyInPandas(shifted, some.schema), count)
    line(
        f"applyInArrow, {shape}",
        lambda: groups.applyInArrow(lambda table: table, some.schema),
        count,
    )
    line(
        f"cogroup applyInPandas, {shape}",
        lambda: groups.cogroup(other).applyInPandas(sizes, "size long"),
        count,
    )


def time_groups() -> None:
    grouped("100 groups", "few", n)
    grouped("skewed groups", "skewed", n)
    grouped("groups of 100 rows", "many", n // 5)


class Twice:
    def eval(self, i: int) -> Iterator[tuple[int, str]]:
        yield i, "é"
        yield -i, "ü"


class Tagged:
    def eval(self, row: Any) -> Iterator[tuple[int, str]]:
        yield row["id"], "é"


def time_tables() -> None:
    rows.select("id").createOrReplaceTempView("numbers")

    spark.udtf.register("twice", functions.udtf(Twice, returnType="a long, b string"))
    spark.udtf.register("tagged", functions.udtf(Tagged, returnType="a long, b string"))
    line("udtf, lateral", lambda: spark.sql("SELECT a, b FROM numbers, LATERAL twice(id)"))
    line("udtf, of a table", lambda: spark.sql("SELECT * FROM tagged(TABLE(numbers))"))


for family in sys.argv[3:] or ("values", "columns", "groups", "tables"):
    globals()[f"time_{family}"]()
