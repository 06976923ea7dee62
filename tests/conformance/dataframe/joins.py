"""Join types, key semantics and column resolution."""

from datetime import date
from decimal import Decimal

from pyspark.sql import functions as F

D = date.fromisoformat
NAN = float("nan")


def orders(spark):
    return spark.createDataFrame(
        [(10, 1, 25.0), (11, 1, 40.0), (12, 2, None), (13, None, 5.0), (14, 9, 7.5)],
        "order_id int, cust int, total double",
    )


def customers(spark):
    return spark.createDataFrame(
        [("north", 1), ("south", 2), ("east", 2), ("west", 3), ("nowhere", None)],
        "region string, cust int",
    )


def staff(spark):
    return spark.createDataFrame(
        [(1, None, 300), (2, 1, 320), (3, 1, 200), (4, 3, 200), (5, 8, 100)],
        "id int, boss int, pay int",
    )


def case_inner_duplicate_keys_fan_out(spark, tmp):
    return orders(spark).join(customers(spark), "cust")


def case_left_filter_in_condition_versus_after(spark, tmp):
    o, c = orders(spark), customers(spark)
    inside = o.join(
        c, (o.cust == c.cust) & (c.region != "north") & (o.order_id > 10), "left"
    ).select(F.lit("on").alias("placed"), "order_id", "region")
    after = (
        o.join(c, o.cust == c.cust, "left")
        .where(c.region != "north")
        .select(F.lit("where"), "order_id", "region")
    )
    return inside.union(after)


def case_right_using_takes_key_from_right(spark, tmp):
    return orders(spark).join(customers(spark), ["cust"], "right")


def case_full_using_keeps_both_keys_reachable(spark, tmp):
    joined = orders(spark).alias("o").join(customers(spark).alias("c"), "cust", "outer")
    return joined.select(
        "cust", F.col("o.cust").alias("ordered_by"), F.col("c.cust").alias("known_as"), "order_id"
    )


def case_full_with_residual_condition(spark, tmp):
    o, c = orders(spark), customers(spark)
    return o.join(c, (o.cust == c.cust) & (o.total > 30), "full")


def case_semi_and_anti_split_the_input(spark, tmp):
    o, c = orders(spark), customers(spark)
    return (
        o.join(c, "cust", "left_semi")
        .withColumn("known", F.lit(True))
        .union(o.join(c, "cust", "left_anti").withColumn("known", F.lit(False)))
    )


def case_every_type_against_empty_side(spark, tmp):
    nobody = customers(spark).where("cust > 100")
    return {
        how: orders(spark).join(nobody, "cust", how).count()
        for how in ["inner", "left", "right", "full", "semi", "anti"]
    }


def case_price_valid_on_order_date(spark, tmp):
    prices = spark.createDataFrame(
        [("tea", D("2024-01-01"), D("2024-03-01"), 3), ("tea", D("2024-03-01"), None, 4)],
        "sku string, since date, until date, price int",
    )
    sold = spark.createDataFrame(
        [
            ("tea", D("2023-12-31")),
            ("tea", D("2024-02-29")),
            ("tea", D("2024-03-01")),
            ("tea", None),
        ],
        "sku string, day date",
    )
    valid = (
        (sold.sku == prices.sku)
        & (sold.day >= prices.since)
        & (sold.day < F.coalesce(prices.until, F.lit(date(9999, 12, 31))))
    )
    return sold.join(prices, valid, "left").drop(prices.sku).drop("since", "until")


def case_band_join_without_equality(spark, tmp):
    bands = spark.createDataFrame(
        [("low", 0, 7.5), ("mid", 7, 30.0), ("top", 100, 999.0)], "band string, lo int, hi double"
    )
    return (
        orders(spark)
        .join(bands, F.col("total").between(F.col("lo"), F.col("hi")), "full")
        .select("order_id", "band")
    )


def case_cross_grid_of_region_and_quarter(spark, tmp):
    return customers(spark).select("region").crossJoin(spark.range(1, 5, 2).toDF("quarter"))


def case_self_join_paid_more_than_boss(spark, tmp):
    people = staff(spark)
    joined = people.alias("e").join(people.alias("m"), F.col("e.boss") == F.col("m.id"), "left")
    return joined.select("e.*", (F.col("e.pay") > F.col("m.pay")).alias("above_boss"))


def case_join_back_to_own_aggregate(spark, tmp):
    o = orders(spark)
    best = o.groupBy("cust").agg(F.max("total").alias("best"))
    return o.join(best, (o.cust == best.cust) & (o.total == best.best)).select(
        o.order_id, best.best
    )


def case_self_join_bare_name_fails(spark, tmp):
    people = staff(spark)
    return people.alias("e").join(people.alias("m"), F.col("e.boss") == F.col("m.id")).select("pay")


def case_self_join_without_aliases_fails(spark, tmp):
    people = staff(spark)
    return people.join(people, people.boss == people.id).select(people.pay)


def case_hints_do_not_change_the_answer(spark, tmp):
    o, c = orders(spark), customers(spark)
    sides = [
        F.broadcast(c),
        c.hint("merge"),
        c.hint("shuffle_hash"),
        c.hint("shuffle_replicate_nl"),
        c.hint("no_such_hint"),
    ]
    return [o.join(side, "cust", "full").orderBy("order_id", "region").collect() for side in sides]


def case_nan_and_signed_zero_keys_match(spark, tmp):
    left = spark.createDataFrame(
        [("nan", NAN), ("neg", -0.0), ("null", None), ("inf", float("inf"))], "l string, k double"
    )
    right = spark.createDataFrame(
        [("nan", NAN), ("pos", 0.0), ("null", None), ("inf", float("inf"))], "r string, k double"
    )
    return left.join(right, "k").select("l", "r")


def case_keys_of_different_types(spark, tmp):
    legacy = spark.createDataFrame(
        [("01", Decimal("25.00")), (" 1", Decimal("40.00")), ("9", Decimal("7.51"))],
        "code string, billed decimal(6,2)",
    )
    o = orders(spark)
    return o.join(legacy, (o.cust == legacy.code) & (o.total == legacy.billed)).select(
        "order_id", "code"
    )


def case_salted_skew_join(spark, tmp):
    facts = spark.range(3000).select(
        F.when(F.col("id") % 10 < 9, 0).otherwise(F.col("id") % 7).alias("k"),
        "id",
        F.pmod("id", F.lit(4)).alias("salt"),
    )
    dims = spark.range(5).select(
        F.col("id").alias("k"),
        F.concat(F.lit("dim-"), "id").alias("label"),
        F.explode(F.sequence(F.lit(0), F.lit(3))).alias("salt"),
    )
    return facts.join(dims, ["k", "salt"], "left").groupBy("label").agg(F.count("*"), F.sum("id"))
