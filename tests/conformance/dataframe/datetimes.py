"""Calendar arithmetic, formats, time zones and intervals."""

from datetime import date, datetime, timedelta

from pyspark.sql import functions as F

D = date.fromisoformat
T = datetime.fromisoformat


def days(spark):
    return spark.createDataFrame(
        [(D(d),) for d in ["2024-01-31", "2024-02-29", "2021-01-03", "2024-12-30", "1969-12-31"]]
        + [(None,)],
        "day date",
    )


def texts(spark, *values):
    return spark.createDataFrame([(v,) for v in values], "raw string")


def case_date_dimension(spark, tmp):
    return days(spark).select(
        "day",
        F.year("day"),
        F.quarter("day"),
        F.month("day"),
        F.dayofmonth("day"),
        F.dayofweek("day"),
        F.weekday("day"),
        F.dayofyear("day"),
        F.weekofyear("day"),
        F.last_day("day"),
    )


def case_billing_dates_clamp_to_month_end(spark, tmp):
    return days(spark).select(
        "day",
        F.add_months("day", 1).alias("next"),
        F.add_months("day", -12).alias("year_ago"),
        F.date_add("day", 30).alias("due"),
        F.next_day("day", "Mon").alias("monday"),
        F.trunc("day", "week").alias("week"),
        F.months_between(F.lit("2025-02-28"), "day").alias("tenure"),
    )


def case_parse_mixed_formats(spark, tmp):
    formats = [
        "yyyy-MM-dd HH:mm:ss",
        "dd/MM/yyyy",
        "MMM d, yyyy h:mm a",
        "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
    ]
    raw = texts(
        spark,
        "2024-03-05 07:08:09",
        "05/03/2024",
        "Mar 5, 2024 12:30 AM",
        "2024-03-05T07:08:09.120+05:30",
        "31/02/2024",
        "",
        None,
    )
    return raw.select(
        "raw", F.coalesce(*[F.try_to_timestamp("raw", F.lit(f)) for f in formats]).alias("at")
    )


def case_lenient_casts_from_text(spark, tmp):
    raw = texts(
        spark,
        "2024-3-5",
        "2024",
        " 2024-03-05 ",
        "2024-03-05T23:59:59.1234567Z",
        "2024-03-05 01:00:00-08:00",
        "20240305",
        "2023-02-29",
    )
    return raw.select(
        "raw",
        F.col("raw").try_cast("date").alias("day"),
        F.col("raw").try_cast("timestamp").alias("at"),
    )


def case_report_labels(spark, tmp):
    stamps = spark.createDataFrame(
        [(T("2024-12-30 00:05:09.007"),), (T("1999-07-04 12:00:00"),)], "at timestamp"
    )
    patterns = ["EEEE, d MMMM yyyy", "yy/M/d hh:mm a", "yyyy-'Q'Q", "EEE DDD", "HH:mm:ss.SSS Z"]
    return stamps.select(*[F.date_format("at", p) for p in patterns], F.col("at").cast("string"))


def case_utc_to_store_time(spark, tmp):
    rows = [
        (T("2024-03-10 06:59:59"), "America/New_York"),
        (T("2024-03-10 07:00:00"), "America/New_York"),
        (T("2024-06-30 18:20:00"), "Asia/Kathmandu"),
        (T("2050-07-01 00:00:00"), "Europe/Berlin"),
        (T("2024-01-01 00:00:00"), None),
    ]
    local = F.from_utc_timestamp("at", F.col("zone"))
    return spark.createDataFrame(rows, "at timestamp, zone string").select(
        "at", local.alias("local"), F.to_date(local).alias("trading_day")
    )


def case_skipped_and_repeated_local_times(spark, tmp):
    spark.conf.set("spark.sql.session.timeZone", "America/New_York")
    at = F.to_timestamp("raw")
    return texts(spark, "2024-03-10 02:30:00", "2024-11-03 01:30:00", "2024-03-09 12:00:00").select(
        "raw",
        at.alias("instant"),
        F.hour(at).alias("hour"),
        (at + F.expr("interval 1 day")).cast("string").alias("plus_day"),
        (at + F.expr("interval 24 hours")).cast("string").alias("plus_24h"),
        F.date_trunc("day", at).alias("midnight"),
    )


def case_wall_clock_timestamps_ignore_session_zone(spark, tmp):
    spark.conf.set("spark.sql.session.timeZone", "Europe/Berlin")
    wall = F.to_timestamp_ntz("raw")
    return texts(spark, "2024-03-31 02:30:00", "2024-07-01 00:00:00").select(
        wall.alias("wall"),
        wall.cast("timestamp").alias("instant"),
        F.convert_timezone(F.lit("UTC"), F.lit("Asia/Tokyo"), wall).alias("tokyo"),
    )


def case_epoch_conversions_before_1970(spark, tmp):
    at = F.timestamp_millis("ms")
    return spark.createDataFrame(
        [(1709251199999,), (0,), (-1,), (2147483648000,)], "ms long"
    ).select(
        at.alias("at"),
        at.cast("long").alias("seconds"),
        F.unix_micros(at).alias("micros"),
        at.cast("date").alias("day"),
        F.from_unixtime(F.expr("ms div 1000")).alias("text"),
        F.date_trunc("hour", at).alias("hour"),
    )


def case_ticket_durations(spark, tmp):
    rows = [
        (T("2024-02-28 23:00"), T("2024-03-01 01:30:00.5")),
        (T("2024-01-02 00:00"), T("2024-01-01 23:59")),
        (T("2024-01-01 00:00"), None),
    ]
    took = F.col("closed") - F.col("opened")
    return spark.createDataFrame(rows, "opened timestamp, closed timestamp").select(
        took.alias("took"),
        took.cast("string").alias("text"),
        (took > timedelta(hours=24)).alias("late"),
        F.timestamp_diff("HOUR", "opened", "closed").alias("hours"),
        F.datediff("closed", "opened").alias("days"),
        (F.col("opened") + F.expr("interval '1-1' year to month")).alias("purge"),
    )


def case_sliding_time_windows(spark, tmp):
    rows = [
        (T("2024-01-01 00:00:00"), 1),
        (T("2024-01-01 00:04:59.999"), 2),
        (T("2024-01-01 00:05:00"), 4),
        (None, 8),
    ]
    return (
        spark.createDataFrame(rows, "at timestamp, n int")
        .groupBy(F.window("at", "10 minutes", "5 minutes"))
        .agg(F.sum("n").alias("n"))
    )


def case_month_spine_from_month_end(spark, tmp):
    return (
        days(spark)
        .where("year(day) = 2024")
        .select(
            "day",
            F.sequence("day", F.add_months("day", 3), F.expr("interval 1 month")).alias(
                "instalments"
            ),
        )
    )


def case_impossible_date_fails(spark, tmp):
    return texts(spark, "28/02/2023", "29/02/2023").select(F.to_date("raw", "dd/MM/yyyy"))
