"""Caching, checkpoints, partitioning and long plans."""

from functools import reduce

from pyspark import StorageLevel
from pyspark.sql import DataFrame
from pyspark.sql import functions as F


def events(spark):
    return spark.range(0, 200, 1, 4).select("id", (F.col("id") % 7).alias("user"))


def case_cache_lifecycle(spark, tmp):
    totals = events(spark).groupBy("user").agg(F.sum("id").alias("total"))
    seen = [
        totals.is_cached,
        totals.cache().count(),
        totals.is_cached,
        totals.where("total > 2850").count(),
    ]
    seen += [
        totals.unpersist(blocking=True).is_cached,
        str(totals.persist(StorageLevel.DISK_ONLY).storageLevel),
        totals.agg(F.sum("total")).first()[0],
    ]
    totals.unpersist()
    return seen


def case_connected_components_with_checkpoints(spark, tmp):
    links = spark.createDataFrame([(1, 2), (2, 3), (3, 4), (7, 8), (9, 9)], "node int, peer int")
    links = links.union(links.select("peer", "node"))
    labels = links.select("node", F.col("node").alias("label")).distinct()
    for _ in range(3):
        offered = labels.join(links, "node").select("peer", "label")
        labels = (
            labels.union(offered)
            .groupBy("node")
            .agg(F.min("label").alias("label"))
            .localCheckpoint()
        )
    return labels


def case_repartition_keeps_each_key_together(spark, tmp):
    placed = (
        events(spark)
        .repartition(5, "user")
        .sortWithinPartitions("id")
        .withColumn("part", F.spark_partition_id())
    )
    return placed.groupBy("user").agg(
        F.count_distinct("part").alias("parts"),
        (F.max("part") < 5).alias("in_range"),
        F.count("*").alias("rows"),
    )


def case_reshuffling_loses_nothing(spark, tmp):
    variants = [
        events(spark).repartition(9),
        events(spark).coalesce(1),
        events(spark).repartitionByRange(3, F.desc("user")),
    ]
    return [
        v.withColumn("key", F.monotonically_increasing_id())
        .agg(F.sum("id"), F.count_distinct("key"))
        .first()
        for v in variants
    ]


def case_plan_built_in_a_loop(spark, tmp):
    table = reduce(
        DataFrame.unionByName,
        [spark.range(n, n + 2).withColumn("batch", F.lit(n)) for n in range(12)],
    )
    for step in range(120):
        table = table.withColumn("id", (F.col("id") * 31 + step) % 1009)
    return table.groupBy("batch").agg(F.sum("id").alias("checksum"))
