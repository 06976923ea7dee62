"""Parquet, CSV, JSON and text files, including ones other tools wrote or must read."""

from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import functions as F


def put(path, text):
    path.write_bytes(text.encode())
    return str(path)


def written(directory):
    return "".join(part.read_text(encoding="utf-8") for part in sorted(directory.glob("part-*")))


def visits(spark):
    rows = [
        (1, "DE", date(2024, 1, 1)),
        (2, "DE", date(2024, 1, 2)),
        (3, "a/b=c", date(2024, 1, 1)),
        (4, None, date(2024, 1, 2)),
    ]
    return spark.createDataFrame(rows, "id int, country string, day date")


def case_parquet_round_trip_of_every_type(spark, tmp):
    schema = "b boolean, t tinyint, n long, f float, d double, small decimal(5,2), big decimal(38,10), s string, raw binary, day date, at timestamp, wall timestamp_ntz, xs array<struct<k:int>>, m map<int,string>"
    at = datetime(1969, 12, 31, 23, 59, 59, 999999)
    full = (
        True,
        -128,
        -(2**63),
        0.1,
        -0.0,
        Decimal("-999.99"),
        Decimal("1234567890123456789012345678.0123456789"),
        "日本😀",
        b"\x00",
        date(9999, 12, 31),
        at,
        at,
        [(1,), None, (None,)],
        {1: None},
    )
    spark.createDataFrame([full, (None,) * len(full)], schema).write.parquet(str(tmp / "t"))
    return spark.read.parquet(str(tmp / "t"))


def case_partitioned_layout_and_read_back(spark, tmp):
    visits(spark).write.partitionBy("day", "country").parquet(str(tmp / "t"))
    folders = sorted({str(part.parent.relative_to(tmp)) for part in tmp.rglob("*.parquet")})
    back = spark.read.parquet(str(tmp / "t"))
    return [
        folders,
        (tmp / "t" / "_SUCCESS").exists(),
        back.dtypes,
        back.orderBy("id").collect(),
        back.where("day = '2024-01-02' and country is null").count(),
    ]


def case_save_modes(spark, tmp):
    counts = []
    for mode, rows in [
        ("error", 3),
        ("append", 2),
        ("ignore", 9),
        ("overwrite", 1),
        ("overwrite", 0),
    ]:
        spark.range(rows).write.mode(mode).parquet(str(tmp / "t"))
        counts.append(spark.read.parquet(str(tmp / "t")).count())
    return counts


def case_backfill_one_partition(spark, tmp):
    path = str(tmp / "t")
    visits(spark).write.partitionBy("day").parquet(path)
    fixed = visits(spark).where("id = 2").withColumn("id", F.lit(20))
    fixed.write.mode("overwrite").option("partitionOverwriteMode", "dynamic").partitionBy(
        "day"
    ).parquet(path)
    return spark.read.parquet(path)


def case_merge_schemas_of_foreign_parquet(spark, tmp):
    pq.write_table(
        pa.table({"id": [1, 2, 3], "kind": ["x", "x", None]}),
        tmp / "a.parquet",
        compression="zstd",
        row_group_size=2,
    )
    pq.write_table(
        pa.table({"id": [4], "at": pa.array([1500], pa.timestamp("ms", "UTC"))}),
        tmp / "b.parquet",
        compression="gzip",
    )
    return (
        spark.read.option("mergeSchema", True)
        .parquet(str(tmp))
        .where("id > 1")
        .select("id", "kind", "at", F.col("_metadata.file_name"))
    )


def case_parquet_is_readable_by_arrow(spark, tmp):
    visits(spark).withColumn("fee", (F.col("id") / 4).cast("decimal(6,2)")).withColumn(
        "tags", F.array("country")
    ).write.parquet(str(tmp / "t"))
    return pq.read_table(tmp / "t").sort_by("id").to_pylist()


def case_csv_schema_inference(spark, tmp):
    text = 'id,big,ratio,ok,day,at,zip,note,blank\r\n1,3000000000,1,true,2024-02-29,2024-01-01 10:00:00,11234,"a, b",\r\n2,,2.5,FALSE,2024-03-01,2024-01-01T10:00:00.5Z,99999,"",\r\n'
    return spark.read.csv(put(tmp / "in.csv", text), header=True, inferSchema=True)


def case_csv_keeps_malformed_lines(spark, tmp):
    path = put(
        tmp / "in.csv",
        "1;05.03.2024;1.50\nx;05.03.2024;2\n3;NA;NA\n\n4;06.03.2024\n5;07.03.2024;1;extra\n",
    )
    return (
        spark.read.schema("id int, day date, fee decimal(4,2), _corrupt_record string")
        .options(sep=";", dateFormat="dd.MM.yyyy", nullValue="NA")
        .csv(path)
    )


def case_csv_quoting_on_write(spark, tmp):
    notes = spark.createDataFrame(
        [(1, 'say "hi", ok'), (2, ""), (3, None), (4, "two\nlines"), (5, " padded ")],
        "id int, note string",
    )
    notes.coalesce(1).sortWithinPartitions("id").write.csv(str(tmp / "t"), header=True)
    return [
        written(tmp / "t"),
        spark.read.csv(str(tmp / "t"), header=True, multiLine=True).orderBy("id").collect(),
    ]


def case_json_schema_inference(spark, tmp):
    text = '{"z":1,"user":{"name":"é","age":3},"xs":[1,2.5],"mixed":1}\n{"z":null,"user":{"vip":true},"xs":[],"mixed":"one","never":null}\n{broken\n'
    return spark.read.json(put(tmp / "in.json", text))


def case_json_omits_nulls_on_write(spark, tmp):
    visits(spark).withColumn("at", F.col("day").cast("timestamp")).withColumn(
        "geo", F.struct("country")
    ).write.json(str(tmp / "t"))
    return sorted(written(tmp / "t").splitlines())


def case_text_files_by_glob(spark, tmp):
    for name, text in {
        "a.log": "ERROR one\n\nok\n",
        "b.log": "ERROR two",
        "_skip.log": "ERROR hidden\n",
        "c.txt": "ERROR other\n",
    }.items():
        put(tmp / name, text)
    return spark.read.text(str(tmp / "*.log")).select(
        "value", F.substring_index(F.input_file_name(), "/", -1).alias("file")
    )


def case_existing_output_fails(spark, tmp):
    for _ in range(2):
        visits(spark).write.parquet(str(tmp / "t"))


def case_missing_input_fails(spark, tmp):
    return spark.read.parquet(str(tmp / "absent"))
