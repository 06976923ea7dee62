"""Text cleaning, regular expressions, Unicode and digests."""

from pyspark.sql import functions as F


def texts(spark, *values):
    return spark.createDataFrame([(v,) for v in values], "s string")


def case_word_count_ordered(spark, tmp):
    lines = texts(spark, "The cat; the hat.", "  the END  ", "", None, "naïve cat")
    words = lines.select(F.explode(F.split(F.lower("s"), r"[^\p{L}]+")).alias("word")).where(
        F.length("word") > 0
    )
    return words.groupBy("word").count().orderBy(F.desc("count"), "word")


def case_normalise_place_names(spark, tmp):
    return texts(
        spark,
        "  new   york ",
        "\tSÃO paulo\n",
        "straße",
        "saint-denis d'anjou",
        "İzmir",
        "\u00a0oslo",
        None,
    ).select(
        F.trim("s").alias("trimmed"),
        F.initcap(F.trim(F.regexp_replace("s", r"\s+", " "))).alias("title"),
        F.upper("s").alias("upper"),
        F.lower("s").alias("lower"),
    )


def case_parse_access_log(spark, tmp):
    pattern = r'^(\S+) "(GET|POST) ([^ ?"]+)(?:\?(\S+))?" (\d{3})'
    log = texts(spark, 'web1 "GET /a/b?x=1&y=22" 200', 'web2 "POST /ü" 503', "garbage", None)
    return log.select(
        F.regexp_extract("s", pattern, 3).alias("path"),
        F.regexp_extract("s", pattern, 4).alias("query"),
        F.regexp_extract("s", pattern, 5).try_cast("int").alias("status"),
        F.regexp_extract_all("s", F.lit(r"(\w)=(\d+)"), 2).alias("values"),
    )


def case_mask_with_lookaround_and_groups(spark, tmp):
    return texts(
        spark, "4111222233334444", "sales@example.com", "2024-03-05 costs $5", "very very odd"
    ).select(
        F.regexp_replace("s", r"\d(?=\d{4})", "*").alias("card"),
        F.regexp_replace("s", r"(?<=.)[^@](?=[^@]*@)", "#").alias("mail"),
        F.regexp_replace("s", r"(\d{4})-(\d\d)-(\d\d)", r"$3.$2.$1 \$").alias("date"),
        F.col("s").rlike(r"(?i)\b(\w+) \1\b").alias("stutter"),
    )


def case_positions_count_code_points(spark, tmp):
    return texts(spark, "a😀b日本", "e\u0301", "", "abcdefgh").select(
        F.length("s").alias("chars"),
        F.octet_length("s").alias("bytes"),
        F.substring("s", 2, 2).alias("mid"),
        F.substring("s", 0, 2).alias("from_zero"),
        F.substring("s", -3, 2).alias("tail"),
        F.instr("s", "b").alias("b_at"),
        F.reverse("s").alias("reversed"),
        F.lpad("s", 6, "·-").alias("padded"),
    )


def case_split_keeps_empty_fields(spark, tmp):
    return texts(spark, "a.b..c.", ".", "", "plain", None).select(
        F.split("s", r"\.").alias("all"),
        F.split("s", r"\.", 2).alias("two"),
        F.split_part("s", F.lit("."), F.lit(-1)).alias("last"),
        F.substring_index("s", ".", 2).alias("prefix"),
    )


def case_like_patterns(spark, tmp):
    s = F.col("s")
    return texts(spark, "50%_off", "50 off", "TMP_é", "tmp\nx", None).select(
        s,
        s.like(r"%\%\_%").alias("literal"),
        s.ilike("tmp__").alias("five"),
        s.startswith("50").alias("starts"),
        s.endswith("").alias("ends"),
        s.contains("_").alias("has"),
    )


def case_format_invoice_lines(spark, tmp):
    lines = spark.createDataFrame(
        [(7, "tea", 1234567.125), (12345, None, -0.5), (None, "é", 1e-4)],
        "n int, item string, total double",
    )
    return lines.select(
        F.format_string("%04d|%-5s|%.2f", "n", "item", "total").alias("line"),
        F.format_number("total", 2).alias("pretty"),
        F.concat_ws("|", "n", "item", "total").alias("raw"),
    )


def case_row_fingerprints(spark, tmp):
    rows = spark.createDataFrame(
        [(1, "tea"), (-1, "抹茶 latte"), (2, ""), (None, None)], "n int, s string"
    )
    return rows.select(
        F.md5("s").alias("md5"),
        F.sha2(F.concat_ws("|", "n", "s"), 256).alias("sha"),
        F.crc32("s").alias("crc"),
        F.hash("n", "s").alias("murmur"),
        F.xxhash64("n", "s").alias("xx"),
        F.base64("s").alias("b64"),
        F.encode("s", "UTF-8").alias("raw"),
    )


def case_near_duplicate_names(spark, tmp):
    names = texts(spark, "Zürich", "Zurich", "zurich", "Munich").select(
        "s", F.translate(F.lower("s"), "üé-", "ue").alias("key")
    )
    pairs = names.alias("a").join(names.alias("b"), F.col("a.s") < F.col("b.s"))
    return pairs.select(
        "a.s",
        "b.s",
        F.levenshtein("a.s", "b.s").alias("edits"),
        (F.col("a.key") == F.col("b.key")).alias("same_key"),
    )


def case_campaign_attribution(spark, tmp):
    urls = texts(
        spark,
        "https://shop.example.com/p/1?utm=mail&q=green%20tea#top",
        "https://example.org",
        None,
    )
    query = F.parse_url("s", F.lit("QUERY"))
    return urls.select(
        F.parse_url("s", F.lit("HOST")).alias("host"),
        F.str_to_map(query, F.lit("&"), F.lit("=")).alias("args"),
        F.url_decode(F.parse_url("s", F.lit("QUERY"), F.lit("q"))).alias("search"),
    )


def case_sort_is_by_utf8_bytes_ordered(spark, tmp):
    return texts(spark, "b", "B", "é", "z", "😀", "\uff5e", "", " a", "10", "9", None).orderBy("s")
