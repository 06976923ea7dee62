"""Grouping, distinct aggregates, subtotals, pivot and unpivot."""

from pyspark.sql import functions as F

NAN = float("nan")


def sales(spark):
    rows = [
        ("EU", "tea", "Q1", 3, 2.5),
        ("EU", "tea", "Q2", 3, 2.75),
        ("EU", "mate", "Q1", None, 4.0),
        ("US", "tea", "Q1", 10, None),
        ("US", None, "Q2", 1, 9.0),
        (None, "tea", None, 2, 3.0),
        ("US", "tea", "Q1", 10, None),
        ("JP", "抹茶", "Q2", None, None),
    ]
    return spark.createDataFrame(
        rows, "region string, item string, quarter string, qty int, price double"
    )


def case_default_column_names(spark, tmp):
    return (
        sales(spark)
        .groupBy("region")
        .agg(
            F.count("*"),
            F.count("qty"),
            F.sum("qty"),
            F.avg("price"),
            F.min("item"),
            F.max(F.col("qty") * 2),
            F.countDistinct("item"),
        )
    )


def case_shorthand_and_dictionary_forms(spark, tmp):
    grouped = sales(spark).groupBy("item")
    return grouped.sum().join(grouped.agg({"price": "mean"}), "item").join(grouped.count(), "item")


def case_several_distinct_aggregates(spark, tmp):
    return (
        sales(spark)
        .groupBy("quarter")
        .agg(
            F.count_distinct("region").alias("regions"),
            F.count_distinct("region", "item").alias("pairs"),
            F.sum_distinct("qty").alias("distinct_qty"),
            F.sum("qty").alias("qty"),
        )
    )


def case_empty_input_global_versus_grouped(spark, tmp):
    nothing = sales(spark).where("qty < 0")
    measures = [
        F.count("*").alias("n"),
        F.sum("qty").alias("qty"),
        F.avg("price").alias("price"),
        F.collect_list("item").alias("items"),
    ]
    return nothing.agg(*measures).unionByName(
        nothing.groupBy("region").agg(*measures).drop("region")
    )


def case_conditional_measures_with_having(spark, tmp):
    big = F.col("qty") >= 3
    return (
        sales(spark)
        .groupBy(F.lower("region").alias("region"))
        .agg(
            F.count_if(big).alias("big"),
            F.bool_and(big).alias("all_big"),
            F.bool_or(big).alias("any_big"),
            F.sum(F.when(big, F.col("price"))).alias("big_price"),
            F.count("*").alias("n"),
        )
        .where((F.col("n") > 1) | F.col("any_big").isNull())
    )


def case_rollup_tells_null_keys_from_subtotals(spark, tmp):
    return (
        sales(spark)
        .rollup("region", "item")
        .agg(
            F.sum("qty").alias("qty"),
            F.grouping("item").alias("item_total"),
            F.grouping_id().alias("level"),
        )
    )


def case_cube_counts(spark, tmp):
    return sales(spark).cube("region", "quarter").count()


def case_grouping_sets(spark, tmp):
    return (
        sales(spark)
        .groupingSets([["region"], ["item", "quarter"], []], "region", "item", "quarter")
        .agg(F.max("price").alias("top"), F.grouping_id().alias("level"))
    )


def case_pivot_discovers_values(spark, tmp):
    return sales(spark).groupBy("region").pivot("quarter").count()


def case_pivot_listed_values_two_measures(spark, tmp):
    return (
        sales(spark)
        .groupBy("region")
        .pivot("quarter", ["Q2", "Q1", "Q9"])
        .agg(F.sum("qty").alias("qty"), F.max("item"))
    )


def case_unpivot_widens_and_keeps_nulls(spark, tmp):
    return (
        sales(spark)
        .where("region <> 'US'")
        .unpivot(["region", "item"], ["qty", "price"], "measure", "value")
    )


def case_sorted_lists_and_sets(spark, tmp):
    return (
        sales(spark)
        .groupBy("region")
        .agg(
            F.sort_array(F.collect_list("qty")).alias("quantities"),
            F.array_join(F.array_sort(F.collect_set("item")), "|").alias("items"),
            F.max_by("item", "price").alias("dearest"),
            F.min(F.struct("price", "item")).alias("cheapest"),
        )
    )


def case_latency_statistics(spark, tmp):
    rows = [("a", 12), ("a", 15), ("a", 15), ("a", 240), ("a", None), ("b", 7), ("c", None)]
    return (
        spark.createDataFrame(rows, "host string, ms int")
        .groupBy("host")
        .agg(
            F.stddev("ms").alias("sd"),
            F.var_pop("ms").alias("var"),
            F.median("ms").alias("p50"),
            F.percentile("ms", [0.25, 0.95]).alias("tails"),
            F.mode("ms").alias("usual"),
        )
    )


def case_nan_and_zero_as_keys_and_values(spark, tmp):
    rows = [(0.0, 1.0), (-0.0, NAN), (NAN, 2.0), (NAN, float("inf")), (None, 3.0), (None, None)]
    return (
        spark.createDataFrame(rows, "k double, v double")
        .groupBy("k")
        .agg(
            F.count("v").alias("n"),
            F.min("v").alias("lo"),
            F.max("v").alias("hi"),
            F.sum("v").alias("total"),
        )
    )


def case_top_items_ordered(spark, tmp):
    return (
        sales(spark)
        .groupBy("item")
        .agg(F.sum("qty").alias("qty"))
        .orderBy(F.desc("qty"), F.asc_nulls_last("item"))
        .offset(1)
        .limit(3)
    )
