"""Decimals, casts, rounding and overflow under ANSI rules."""

from decimal import Decimal

from pyspark.sql import functions as F

LONG_MAX = 2**63 - 1


def invoice(spark):
    rows = [
        (3, Decimal("19.99"), Decimal("0.0825")),
        (-1, Decimal("0.05"), Decimal("0.1000")),
        (7, Decimal("99999999.99"), Decimal("0.3333")),
        (1, None, Decimal("0.2")),
    ]
    return spark.createDataFrame(rows, "qty int, price decimal(10,2), rate decimal(5,4)")


def case_decimal_result_types(spark, tmp):
    qty, price, rate = F.col("qty"), F.col("price"), F.col("rate")
    return invoice(spark).select(
        price * qty,
        price + rate,
        price / rate,
        price % 3,
        price * 100,
        price * 1.5,
        F.round(price * rate, 2),
        -price,
    )


def case_decimal_aggregates(spark, tmp):
    return invoice(spark).agg(
        F.sum("price"),
        F.avg("price"),
        F.max("rate"),
        (F.sum(F.col("price") * F.col("qty")) / F.sum("qty")).alias("weighted"),
    )


def case_wide_decimals_give_up_scale(spark, tmp):
    fx = spark.createDataFrame(
        [
            (Decimal("12345678901.123456789012345678"), Decimal("1.000000499999999999")),
            (Decimal("1"), Decimal("3")),
        ],
        "amount decimal(38,18), rate decimal(38,18)",
    )
    return fx.selectExpr(
        "amount * rate as product", "amount / rate as quotient", "amount + rate as total"
    )


def case_rounding_rules(spark, tmp):
    return spark.createDataFrame(
        [(2.5,), (-2.5,), (1.005,), (2.675,), (-0.4,), (1250.0,), (None,)], "v double"
    ).select(
        "v",
        F.round("v").alias("half_up"),
        F.bround("v").alias("half_even"),
        F.round("v", 2).alias("cents"),
        F.round("v", -2).alias("hundreds"),
        F.floor("v").alias("floor"),
        F.ceil("v").alias("ceil"),
        F.col("v").cast("int").alias("int"),
        F.col("v").cast("decimal(8,2)").alias("decimal"),
    )


def case_integer_division_and_remainders(spark, tmp):
    pairs = spark.createDataFrame(
        [(7, 2), (-7, 2), (7, -2), (0, 5), (None, 0)], "a int, b smallint"
    )
    return pairs.selectExpr(
        "a / b", "a div b", "a % b", "pmod(a, b)", "a + b", "b * 2L", "a & 3", "shiftright(a, 1)"
    )


def case_salvage_dirty_numbers(spark, tmp):
    values = [
        " 42 ",
        "4.7",
        "1e3",
        "1,000",
        "+5",
        "",
        "NaN",
        "-inf",
        "2147483648",
        "yes",
        "0",
        None,
    ]
    raw = F.col("raw")
    return spark.createDataFrame([(v,) for v in values], "raw string").select(
        raw,
        *[raw.try_cast(t).alias(t) for t in ["int", "bigint", "double", "decimal(6,1)", "boolean"]],
    )


def case_numbers_as_text(spark, tmp):
    values = [
        1.0,
        9999999.0,
        1e7,
        0.001,
        0.0001,
        0.1 + 0.2,
        -0.0,
        1.5e30,
        float("nan"),
        float("-inf"),
    ]
    v = F.col("v")
    return spark.createDataFrame([(x,) for x in values], "v double").select(
        v.cast("string").alias("double"),
        v.cast("float").cast("string").alias("float"),
        v.try_cast("decimal(12,4)").cast("string").alias("decimal"),
    )


def case_try_arithmetic_yields_null(spark, tmp):
    counters = spark.createDataFrame(
        [(LONG_MAX, 1), (6, 0), (-LONG_MAX, 2), (6, 4)], "a long, b long"
    )
    return counters.select(
        F.try_add("a", "b"),
        F.try_subtract("a", "b"),
        F.try_multiply("a", "b"),
        F.try_divide("a", "b"),
        F.try_mod("a", "b"),
    )


def case_feature_scaling_outside_domain(spark, tmp):
    return spark.createDataFrame([(100.0,), (0.0,), (-4.0,), (1000.0,)], "v double").select(
        "v",
        F.log("v"),
        F.log10("v"),
        F.log1p("v"),
        F.sqrt("v"),
        F.exp("v"),
        F.pow("v", 2),
        F.abs("v"),
        F.signum("v"),
    )


def case_legacy_mode_wraps_and_nulls(spark, tmp):
    spark.conf.set("spark.sql.ansi.enabled", "false")
    rows = spark.createDataFrame([(2147483647, 0, "4.7"), (6, 4, "x")], "a int, b int, s string")
    return rows.selectExpr(
        "a + 1 as wrapped",
        "a / b as ratio",
        "cast(s as int) as parsed",
        "cast(a as decimal(3,0)) as narrow",
        "s + 1 as coerced",
    )


def case_sum_overflow_fails(spark, tmp):
    return spark.createDataFrame([(LONG_MAX,), (1,)], "bytes long").agg(F.sum("bytes"))


def case_zero_denominator_double_fails(spark, tmp):
    return spark.createDataFrame([(3.0, 2.0), (1.0, 0.0)], "clicks double, views double").select(
        F.col("clicks") / F.col("views")
    )


def case_fractional_text_to_int_fails(spark, tmp):
    return spark.createDataFrame([("4",), ("4.0",)], "raw string").select(F.col("raw").cast("int"))


def case_narrowing_decimal_fails(spark, tmp):
    return invoice(spark).select(F.col("price").cast("decimal(9,1)"))


def case_narrowing_integer_fails(spark, tmp):
    return spark.range(2147483647, 2147483649).select(F.col("id").cast("int"))
