"""Unions, differences and de-duplication."""

from pyspark.sql import functions as F

NAN = float("nan")


def snapshots(spark):
    before = [("a", 1.0), ("a", 1.0), ("a", 1.0), (None, 2.0), (None, 2.0), ("b", NAN), ("c", None)]
    after = [("a", 1.0), ("a", 1.0), (None, 2.0), ("b", NAN), ("d", 4.0)]
    return [spark.createDataFrame(rows, "k string, v double") for rows in (before, after)]


def case_union_is_positional_and_widens(spark, tmp):
    old = spark.createDataFrame([(1, 10), (1, 10)], "id int, qty int")
    new = spark.createDataFrame([(2**40, 0.5)], "qty long, id double")
    return old.union(new)


def case_union_by_name_with_schema_drift(spark, tmp):
    old = spark.createDataFrame(
        [(1, "web", ("de",))], "id int, channel string, geo struct<country:string>"
    )
    new = spark.createDataFrame(
        [(("Lyon", "fr"), 2, True)],
        "geo struct<city:string,country:string>, ID long, trial boolean",
    )
    return old.unionByName(new, allowMissingColumns=True)


def case_differences_between_snapshots(spark, tmp):
    before, after = snapshots(spark)
    return (
        before.exceptAll(after)
        .withColumn("how", F.lit("all"))
        .union(before.subtract(after).withColumn("how", F.lit("distinct")))
    )


def case_overlap_between_snapshots(spark, tmp):
    before, after = snapshots(spark)
    return (
        before.intersectAll(after)
        .withColumn("how", F.lit("all"))
        .union(before.intersect(after).withColumn("how", F.lit("distinct")))
    )


def case_deduplicate_redelivered_messages(spark, tmp):
    rows = [
        (1, [1, None], ("x",)),
        (1, [1, None], ("x",)),
        (2, [], (None,)),
        (3, [], None),
        (None, None, None),
        (None, None, None),
    ]
    messages = spark.createDataFrame(rows, "id int, parts array<int>, meta struct<tag:string>")
    return (
        messages.dropDuplicates(["id"])
        .drop("id")
        .union(messages.select("parts", "meta").distinct())
    )


def case_union_of_different_widths_fails(spark, tmp):
    before, after = snapshots(spark)
    return before.union(after.select("k"))
