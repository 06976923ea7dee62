"""Branching, guarded evaluation and projection."""

from pyspark.sql import functions as F


def parcels(spark):
    rows = [
        (1, 0.5, "DE", 2, "12"),
        (2, 2.0, "US", 0, "x"),
        (3, None, "DE", 4, None),
        (4, 31.5, None, None, "-7"),
    ]
    return spark.createDataFrame(rows, "id int, kg double, country string, boxes int, code string")


def case_first_matching_tariff_wins(spark, tmp):
    kg = F.col("kg")
    tariff = (
        F.when(kg <= 2, F.when(F.col("country") == "DE", 4).otherwise(9.5))
        .when(kg <= 0.5, 1)
        .when(kg > 30, F.lit(None))
        .otherwise(20)
    )
    return parcels(spark).select("id", tariff.alias("tariff"), F.when(kg > 1, "heavy"))


def case_guards_prevent_errors_in_other_branch(spark, tmp):
    return parcels(spark).select(
        "id",
        F.when(F.col("boxes") != 0, F.col("kg") / F.col("boxes")).alias("per_box"),
        F.when(F.col("code").rlike(r"^-?\d+$"), F.col("code").cast("int"))
        .otherwise(-1)
        .alias("code"),
        F.coalesce(F.col("id"), F.col("code").cast("int")).alias("key"),
    )


def case_filter_shields_later_division(spark, tmp):
    return (
        parcels(spark)
        .where(F.col("boxes") > 0)
        .select("id", (100 / F.col("boxes")).alias("share"))
        .where("share > 30")
    )


def case_list_of_broken_rules(spark, tmp):
    rules = {
        "no_weight": F.col("kg").isNull(),
        "too_heavy": F.col("kg") > 30,
        "abroad": F.col("country") != "DE",
        "empty": ~(F.col("boxes") > 0),
    }
    return parcels(spark).select(
        "id",
        F.array_compact(F.array(*[F.when(broken, name) for name, broken in rules.items()])).alias(
            "problems"
        ),
    )


def case_rename_overwrite_and_odd_names(spark, tmp):
    return (
        parcels(spark)
        .withColumn("KG", F.col("kg") * 1000)
        .withColumnsRenamed({"kg": "weight.g", "absent": "ignored"})
        .withColumnRenamed("country", "ship to")
        .drop("code", "also_absent")
        .select("ID", "`weight.g`", F.col("ship to"), F.expr("if(boxes > 1, 'multi', 'single')"))
    )


def case_filter_and_sort_on_dropped_column_ordered(spark, tmp):
    return parcels(spark).select("id").where(F.col("boxes").isNotNull()).orderBy(F.col("kg").desc())
