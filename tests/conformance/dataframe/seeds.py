"""The two seed problems, their edge variants, and the problems they link to."""

from datetime import date, datetime
from decimal import Decimal

from pyspark.sql import Window
from pyspark.sql import functions as F

D = date.fromisoformat
T = datetime.fromisoformat
NAN = float("nan")


def join_strategy(spark, table_rows, join_rows):
    tables = spark.createDataFrame(table_rows, "name string, size_mb double")
    joins = spark.createDataFrame(
        join_rows, "join_id int, left_table string, right_table string, join_type string"
    )
    left = tables.select(F.col("name").alias("left_table"), F.col("size_mb").alias("left_mb"))
    right = tables.select(F.col("name").alias("right_table"), F.col("size_mb").alias("right_mb"))
    kind, left_mb, right_mb = F.col("join_type"), F.col("left_mb"), F.col("right_mb")
    strategy = (
        F.when(
            (right_mb <= 10)
            & kind.isin("inner", "left")
            & ((kind != "inner") | (right_mb <= left_mb)),
            "broadcast right",
        )
        .when((left_mb <= 10) & kind.isin("inner", "right"), "broadcast left")
        .otherwise("sort-merge")
    )
    return (
        joins.join(left, "left_table")
        .join(right, "right_table")
        .select("join_id", strategy.alias("strategy"))
        .orderBy("join_id")
    )


def case_join_strategy_sample_ordered(spark, tmp):
    tables = [
        ("orders", 50000.0),
        ("customers", 8000.0),
        ("countries", 1.0),
        ("currencies", 0.5),
        ("promos", 9.0),
    ]
    joins = [
        (1, "orders", "countries", "inner"),
        (2, "orders", "customers", "left"),
        (3, "countries", "orders", "left"),
        (4, "promos", "orders", "right"),
        (5, "orders", "currencies", "full"),
        (6, "currencies", "promos", "inner"),
    ]
    return join_strategy(spark, tables, joins)


def case_join_strategy_threshold_and_ties_ordered(spark, tmp):
    tables = [("at", 10.0), ("over", 10.000001), ("twin", 10.0), ("zero", 0.0)]
    joins = [
        (10, "at", "twin", "inner"),
        (9, "over", "at", "left"),
        (2, "at", "over", "inner"),
        (7, "over", "over", "inner"),
        (1, "zero", "at", "left"),
        (30, "at", "zero", "right"),
        (4, "zero", "zero", "full"),
        (5, "over", "zero", "right"),
    ]
    return join_strategy(spark, tables, joins)


def case_join_strategy_unknown_sizes_ordered(spark, tmp):
    tables = [("small", 2.0), ("unsized", None), ("broken", NAN)]
    joins = [
        (1, "unsized", "small", "inner"),
        (2, "unsized", "small", "left"),
        (3, "small", "unsized", "inner"),
        (4, "broken", "small", "inner"),
        (5, "small", "absent", "inner"),
        (6, "small", "small", None),
    ]
    return join_strategy(spark, tables, joins)


def case_join_strategy_no_joins_ordered(spark, tmp):
    return join_strategy(spark, [("orders", 1.0)], [])


def version_diff(spark, old_rows, new_rows):
    attributes = ["email", "city", "tier"]

    def side(rows, n):
        table = spark.createDataFrame(rows, "id int, email string, city string, tier string")
        return table.select(
            "id", F.lit(True).alias(f"in_{n}"), *[F.col(a).alias(f"{a}_{n}") for a in attributes]
        )

    differing = F.concat_ws(
        ",", *[F.when(~F.col(f"{a}_1").eqNullSafe(F.col(f"{a}_2")), F.lit(a)) for a in attributes]
    )
    change = (
        F.when(F.col("in_1").isNull(), "added")
        .when(F.col("in_2").isNull(), "removed")
        .when(differing != "", "changed")
    )
    return (
        side(old_rows, 1)
        .join(side(new_rows, 2), "id", "full_outer")
        .withColumn("change", change)
        .filter(F.col("change").isNotNull())
        .select(
            "id", "change", F.when(F.col("change") == "changed", differing).alias("changed_cols")
        )
    )


def case_version_diff_sample(spark, tmp):
    old = [
        (1, "a@x.com", "Pune", "free"),
        (2, "b@x.com", "Delhi", "pro"),
        (3, None, "Agra", "free"),
        (4, "d@x.com", "Kochi", "pro"),
    ]
    new = [
        (1, "a@x.com", "Pune", "free"),
        (2, "b@new.com", "Delhi", "enterprise"),
        (3, "c@x.com", "Agra", "free"),
        (5, "e@x.com", "Goa", "free"),
    ]
    return version_diff(spark, old, new)


def case_version_diff_all_null_attributes(spark, tmp):
    old = [
        (1, None, None, None),
        (2, None, None, None),
        (3, "c@x.com", "Goa", "pro"),
        (4, None, None, None),
    ]
    new = [
        (1, None, None, None),
        (2, "b@x.com", "Goa", "pro"),
        (3, None, None, None),
        (5, None, None, None),
    ]
    return version_diff(spark, old, new)


def case_version_diff_lookalike_values(spark, tmp):
    old = [
        (1, "", "Pune", "free"),
        (2, "b@x.com", "Z\u00fcrich", "pro"),
        (3, "c@x.com", "Agra", "pro"),
        (4, "null", "Goa", "pro"),
    ]
    new = [
        (1, None, "Pune", "free"),
        (2, "b@x.com", "Zu\u0308rich", "pro"),
        (3, "c@x.com", "Agra ", "Pro"),
        (4, None, "Goa", "pro"),
    ]
    return version_diff(spark, old, new)


def case_version_diff_first_load(spark, tmp):
    return version_diff(spark, [], [(1, "a@x.com", "Pune", "free"), (2, None, None, None)])


def case_reconcile_two_sources(spark, tmp):
    schema = "txn string, amount decimal(10,2)"
    ledger = spark.createDataFrame(
        [
            ("t1", Decimal("10.00")),
            ("t2", Decimal("5.50")),
            ("t3", None),
            ("t4", Decimal("1.00")),
            (None, Decimal("9.99")),
        ],
        schema,
    )
    bank = spark.createDataFrame(
        [
            ("t1", Decimal("10")),
            ("t2", Decimal("5.49")),
            ("t3", None),
            ("t5", Decimal("-3.00")),
            (None, Decimal("9.99")),
        ],
        schema,
    )
    ours, theirs = (
        ledger.withColumn("seen", F.lit(1)).alias("l"),
        bank.withColumn("seen", F.lit(1)).alias("b"),
    )
    status = (
        F.when(F.col("b.seen").isNull(), "ledger only")
        .when(F.col("l.seen").isNull(), "bank only")
        .when(F.col("l.amount").eqNullSafe(F.col("b.amount")), "match")
        .otherwise("mismatch")
    )
    gap = F.coalesce("l.amount", F.lit(0)) - F.coalesce("b.amount", F.lit(0))
    return ours.join(theirs, F.col("l.txn") == F.col("b.txn"), "full").select(
        F.coalesce("l.txn", "b.txn").alias("txn"), status.alias("status"), gap.alias("gap")
    )


def case_calendar_spine_ordered(spark, tmp):
    rows = [
        ("a", D("2024-02-27"), 5),
        ("a", D("2024-03-02"), 7),
        ("a", D("2024-03-02"), 1),
        ("b", D("2023-12-31"), None),
        ("c", None, 4),
    ]
    sales = spark.createDataFrame(rows, "store string, day date, units int")
    spine = (
        sales.groupBy("store")
        .agg(F.min("day").alias("lo"), F.max("day").alias("hi"))
        .select("store", F.explode(F.sequence("lo", "hi")).alias("day"))
    )
    daily = sales.groupBy("store", "day").agg(F.sum("units").alias("units"))
    return spine.join(daily, ["store", "day"], "left").fillna({"units": 0}).orderBy("store", "day")


def case_sessionize_clickstream(spark, tmp):
    rows = [
        ("u1", T("2024-05-01 23:40:00")),
        ("u1", T("2024-05-02 00:10:00")),
        ("u1", T("2024-05-02 00:40:01")),
        ("u1", T("2024-05-02 00:40:01")),
        ("u2", T("2024-05-01 08:00:00")),
        (None, T("2024-05-01 08:00:00")),
        (None, T("2024-05-01 10:00:00")),
    ]
    by_time = Window.partitionBy("user").orderBy("ts")
    idle = F.col("ts").cast("long") - F.lag("ts").over(by_time).cast("long")
    return (
        spark.createDataFrame(rows, "user string, ts timestamp")
        .withColumn("opens", F.when(idle.isNull() | (idle > 1800), 1).otherwise(0))
        .withColumn("session", F.sum("opens").over(by_time))
        .groupBy("user", "session")
        .agg(
            F.min("ts").alias("start"),
            F.count("*").alias("clicks"),
            (F.unix_timestamp(F.max("ts")) - F.unix_timestamp(F.min("ts"))).alias("seconds"),
        )
    )


def case_monthly_retention_ordered(spark, tmp):
    rows = [
        (1, "2023-11-30"),
        (1, "2023-12-01"),
        (1, "2023-12-31"),
        (1, "2024-02-29"),
        (2, "2023-11-01"),
        (3, "2023-11-15"),
        (3, "2024-02-01"),
        (4, "2024-01-31"),
    ]
    active = (
        spark.createDataFrame(rows, "user int, day string")
        .select("user", F.trunc(F.to_date("day"), "month").alias("month"))
        .distinct()
    )
    cohorts = active.groupBy("user").agg(F.min("month").alias("cohort"))
    sizes = cohorts.groupBy("cohort").agg(F.count("*").alias("size"))
    return (
        active.join(cohorts, "user")
        .groupBy("cohort", F.months_between("month", "cohort").cast("int").alias("age"))
        .agg(F.countDistinct("user").alias("users"))
        .join(sizes, "cohort")
        .select(
            F.date_format("cohort", "yyyy-MM").alias("cohort"),
            "age",
            "users",
            F.round(100 * F.col("users") / F.col("size"), 1).alias("pct"),
        )
        .orderBy("cohort", "age")
    )


def case_join_on_nullable_keys(spark, tmp):
    sales = spark.createDataFrame(
        [(1, "IN", "MH"), (2, "IN", None), (3, None, None), (4, "SG", ""), (5, "SG", None)],
        "id int, country string, state string",
    )
    rates = spark.createDataFrame(
        [("IN", "MH", 18), ("IN", None, 12), (None, None, 0), ("SG", None, 9)],
        "country string, state string, rate int",
    )
    return sales.join(
        rates,
        [sales.country.eqNullSafe(rates.country), sales.state.eqNullSafe(rates.state)],
        "left",
    ).select(sales["*"], rates.rate)


def case_bytes_read_per_query_ordered(spark, tmp):
    parts = spark.createDataFrame(
        [
            ("events", D("2024-01-01"), 2_000_000_000),
            ("events", D("2024-01-02"), 2_000_000_000),
            ("events", D("2024-01-05"), 1),
            ("users", D("2024-01-01"), 70),
        ],
        "tbl string, day date, bytes int",
    )
    queries = spark.createDataFrame(
        [
            (1, "events", D("2024-01-01"), D("2024-01-02")),
            (2, "events", None, None),
            (3, "events", D("2024-01-03"), D("2024-01-04")),
            (4, "users", None, D("2024-01-01")),
            (5, "gone", None, None),
        ],
        "query int, tbl string, lo date, hi date",
    )
    pruned = (
        (queries.tbl == parts.tbl)
        & (queries.lo.isNull() | (parts.day >= queries.lo))
        & (queries.hi.isNull() | (parts.day <= queries.hi))
    )
    return (
        queries.join(parts, pruned, "left")
        .groupBy("query")
        .agg(
            F.count("day").alias("partitions"), F.coalesce(F.sum("bytes"), F.lit(0)).alias("bytes")
        )
        .orderBy("query")
    )
