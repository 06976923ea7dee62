"""Ranking, offsets and frames."""

from datetime import date, datetime
from decimal import Decimal

from pyspark.sql import Window
from pyspark.sql import functions as F

D = date.fromisoformat
T = datetime.fromisoformat


def scores(spark):
    rows = [
        (1, "a", 90),
        (2, "a", 90),
        (3, "a", 70),
        (4, "a", None),
        (5, "a", 60),
        (6, "b", 50),
        (7, None, 10),
        (8, None, 20),
    ]
    return spark.createDataFrame(rows, "id int, team string, score int")


def readings(spark):
    rows = [
        ("s1", D("2024-02-26"), None),
        ("s1", D("2024-02-27"), 4.0),
        ("s1", D("2024-02-29"), None),
        ("s1", D("2024-03-01"), 10.0),
        ("s1", D("2024-03-08"), 1.0),
        ("s2", D("2024-03-01"), 0.0),
    ]
    return spark.createDataFrame(rows, "sensor string, day date, level double")


def case_ranks_with_ties_and_nulls(spark, tmp):
    best = Window.partitionBy("team").orderBy(F.desc("score"))
    unique = Window.partitionBy("team").orderBy(F.desc("score"), "id")
    return scores(spark).select(
        "id",
        F.rank().over(best).alias("rank"),
        F.dense_rank().over(best).alias("dense"),
        F.percent_rank().over(best).alias("pct"),
        F.cume_dist().over(best).alias("cume"),
        F.row_number().over(unique).alias("n"),
        F.ntile(3).over(unique).alias("third"),
    )


def case_latest_change_per_key(spark, tmp):
    rows = [
        (1, T("2024-01-01 10:00"), 1, "I", "new"),
        (1, T("2024-01-01 10:00"), 2, "U", "paid"),
        (2, T("2024-01-01 09:00"), 3, "I", "new"),
        (2, T("2024-01-02 09:00"), 4, "D", None),
        (3, None, 6, "U", "lost"),
        (3, T("2023-01-01 00:00"), 5, "I", "new"),
    ]
    newest = Window.partitionBy("id").orderBy(F.col("at").desc(), F.col("lsn").desc())
    return (
        spark.createDataFrame(rows, "id int, at timestamp, lsn long, op string, state string")
        .withColumn("n", F.row_number().over(newest))
        .where("n = 1 and op != 'D'")
        .drop("n", "op")
    )


def case_default_frame_includes_peers(spark, tmp):
    by_score = Window.partitionBy("team").orderBy("score")
    by_row = (
        Window.partitionBy("team")
        .orderBy("score", "id")
        .rowsBetween(Window.unboundedPreceding, Window.currentRow)
    )
    return scores(spark).select(
        "id",
        F.sum("score").over(by_score).alias("with_peers"),
        F.sum("score").over(by_row).alias("by_row"),
        F.last("score").over(by_score).alias("last"),
    )


def case_moving_average_and_empty_frames(spark, tmp):
    daily = Window.partitionBy("sensor").orderBy("day")
    return readings(spark).withColumns(
        {
            "centred": F.avg("level").over(daily.rowsBetween(-1, 1)),
            "prior_max": F.max("level").over(daily.rowsBetween(-2, -1)),
            "remaining": F.count("level").over(daily.rowsBetween(1, Window.unboundedFollowing)),
        }
    )


def case_trailing_week_by_range(spark, tmp):
    week = Window.partitionBy("sensor").orderBy(F.unix_date("day")).rangeBetween(-6, 0)
    return readings(spark).select(
        "sensor",
        "day",
        F.sum("level").over(week).alias("total"),
        F.count("*").over(week).alias("days"),
    )


def case_descending_range_with_null_key(spark, tmp):
    near = Window.partitionBy("team").orderBy(F.desc("score")).rangeBetween(-20, 5)
    return scores(spark).select("id", F.sort_array(F.collect_list("id").over(near)).alias("rivals"))


def case_lag_default_applies_only_off_the_edge(spark, tmp):
    daily = Window.partitionBy("sensor").orderBy("day")
    return readings(spark).select(
        "sensor",
        "day",
        F.lag("level", 1, -1.0).over(daily).alias("before"),
        F.lead("level", 2).over(daily).alias("two_on"),
        F.datediff(F.lead("day").over(daily), "day").alias("gap"),
    )


def case_forward_and_backward_fill(spark, tmp):
    daily = Window.partitionBy("sensor").orderBy("day")
    return readings(spark).select(
        "sensor",
        "day",
        F.last("level", ignorenulls=True).over(daily).alias("forward"),
        F.first("level", ignorenulls=True)
        .over(daily.rowsBetween(0, Window.unboundedFollowing))
        .alias("backward"),
        F.nth_value("level", 2, True).over(daily).alias("second"),
    )


def case_login_streaks(spark, tmp):
    days = [
        "2023-12-30",
        "2023-12-31",
        "2023-12-31",
        "2024-01-01",
        "2024-01-03",
        "2024-02-28",
        "2024-02-29",
        "2024-03-01",
    ]
    logins = spark.createDataFrame([("u", D(d)) for d in days], "user string, day date").distinct()
    island = F.date_sub("day", F.row_number().over(Window.partitionBy("user").orderBy("day")))
    return (
        logins.withColumn("island", island)
        .groupBy("user", "island")
        .agg(F.min("day").alias("start"), F.count("*").alias("length"))
        .drop("island")
    )


def case_share_of_total_over_aggregate(spark, tmp):
    total = F.sum("score")
    return (
        scores(spark)
        .groupBy("team")
        .agg(
            (total / F.sum(total).over(Window.partitionBy())).alias("share"),
            F.rank().over(Window.orderBy(total.desc())).alias("place"),
        )
    )


def case_running_decimal_balance_ordered(spark, tmp):
    moves = spark.createDataFrame(
        [(3, Decimal("-99999.99")), (1, Decimal("99999.99")), (2, Decimal("0.02")), (4, None)],
        "seq int, amount decimal(7,2)",
    )
    so_far = Window.orderBy("seq")
    return moves.select(
        "seq",
        F.sum("amount").over(so_far).alias("balance"),
        F.avg("amount").over(so_far).alias("mean"),
    ).orderBy("seq")


def case_later_filter_does_not_shrink_the_window(spark, tmp):
    return (
        scores(spark)
        .withColumn("team_avg", F.avg("score").over(Window.partitionBy("team")))
        .where("score < 80 and team = 'a'")
    )


def case_distinct_over_window_fails(spark, tmp):
    return scores(spark).select(F.count_distinct("score").over(Window.partitionBy("team")))
