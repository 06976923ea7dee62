"""Three-valued logic, NaN, and the na functions."""

from pyspark.sql import functions as F

NAN = float("nan")


def survey(spark):
    rows = [
        (1, "yes", 30, 1.5, True),
        (2, None, None, NAN, None),
        (3, "", 0, None, False),
        (4, "n/a", -1, 0.0, None),
        (None, None, None, None, None),
    ]
    return spark.createDataFrame(
        rows, "id int, answer string, age int, weight double, agreed boolean"
    )


def case_truth_tables(spark, tmp):
    values = [True, False, None]
    a, b = F.col("a"), F.col("b")
    return spark.createDataFrame(
        [(x, y) for x in values for y in values], "a boolean, b boolean"
    ).select(a, b, a & b, a | b, ~a, a == b, a.eqNullSafe(b))


def case_membership_with_null_in_list(spark, tmp):
    age = F.col("age")
    return survey(spark).select(
        "id",
        age.isin(0, 30).alias("listed"),
        (~age.isin(0, None)).alias("not_listed"),
        age.isin([]).alias("in_nothing"),
        age.between(0, 40).alias("plausible"),
    )


def case_fill_touches_only_matching_types(spark, tmp):
    return survey(spark).fillna(2.9).fillna("unknown").fillna(False)


def case_drop_incomplete_rows(spark, tmp):
    s = survey(spark)
    variants = {
        "any": s.dropna(),
        "all": s.dropna(how="all"),
        "four": s.dropna(thresh=4),
        "weight": s.na.drop(subset=["weight"]),
    }
    return {name: sorted(row.id for row in kept.collect()) for name, kept in variants.items()}


def case_replace_sentinels(spark, tmp):
    return (
        survey(spark)
        .replace(["", "n/a"], None, "answer")
        .na.replace({-1: 99, 0: 18}, subset=["age", "weight"])
    )


def case_missing_value_profile(spark, tmp):
    s = survey(spark)
    return s.select(
        *[F.sum(F.col(c).isNull().cast("int")).alias(c) for c in s.columns],
        F.count(F.when(F.isnan("weight"), 1)).alias("nan_weight"),
    )


def case_fallback_chains(spark, tmp):
    return survey(spark).select(
        F.coalesce(F.nullif("answer", F.lit("")), F.col("id").cast("string"), F.lit("-")).alias(
            "label"
        ),
        F.nanvl("weight", F.lit(-1.0)).alias("weight"),
        F.nvl2("age", F.lit("given"), F.lit("withheld")).alias("age"),
        F.greatest("age", "id").alias("larger"),
        F.least("weight", "age").alias("smaller"),
        F.concat("answer", F.lit("!")).alias("strict"),
        F.concat_ws("/", "answer", "age").alias("lenient"),
    )


def case_nan_sorts_above_infinity_ordered(spark, tmp):
    rows = [
        (1, NAN),
        (2, float("inf")),
        (3, None),
        (4, 0.0),
        (5, -0.0),
        (6, float("-inf")),
        (7, NAN),
    ]
    return (
        spark.createDataFrame(rows, "id int, v double")
        .select("*", (F.col("v") > 1e308).alias("huge"), (F.col("v") == NAN).alias("is_nan"))
        .orderBy(F.desc("v"), F.desc("id"))
    )
