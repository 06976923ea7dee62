"""Arrays, maps, structs, generators, lambdas and embedded JSON."""

from pyspark.sql import functions as F


def posts(spark):
    return spark.createDataFrame(
        [(1, ["db", "c++", "db"]), (2, []), (3, None), (4, [None, "é", "Z"])],
        "id int, tags array<string>",
    )


def carts(spark):
    rows = [
        (1, [("tea", 2, 3.5), ("cup", 1, 8.0), ("tea", None, 3.5)]),
        (2, []),
        (3, None),
        (4, [None, ("pot", 0, 20.0)]),
    ]
    return spark.createDataFrame(
        rows, "id int, lines array<struct<sku:string,qty:int,price:double>>"
    )


def devices(spark):
    return spark.createDataFrame(
        [(1, {"cpu": 4, "ram": 16}), (2, {"gpu": None}), (3, {}), (4, None)],
        "id int, spec map<string,int>",
    )


def case_tag_counts(spark, tmp):
    return (
        posts(spark)
        .select("id", F.explode("tags"))
        .groupBy("col")
        .agg(F.count("*").alias("uses"), F.count_distinct("id").alias("posts"))
    )


def case_outer_explode_keeps_untagged(spark, tmp):
    return posts(spark).select("id", F.posexplode_outer("tags"))


def case_tag_lookups(spark, tmp):
    return posts(spark).select(
        "id",
        F.size("tags").alias("n"),
        F.array_contains("tags", "db").alias("has_db"),
        F.array_position("tags", "c++").alias("at"),
        F.try_element_at("tags", F.lit(-1)).alias("last"),
        F.get("tags", 0).alias("first"),
        F.slice("tags", 2, 5).alias("rest"),
        F.array_max("tags").alias("max"),
    )


def case_tidy_tags(spark, tmp):
    return posts(spark).select(
        "id",
        F.array_distinct("tags").alias("unique"),
        F.array_compact("tags").alias("present"),
        F.array_remove("tags", "db").alias("no_db"),
        F.sort_array("tags").alias("nulls_first"),
        F.array_sort("tags").alias("nulls_last"),
        F.array_join(F.array_append("tags", "new"), ",", "?").alias("text"),
    )


def case_permission_changes(spark, tmp):
    rows = [(1, [1, 2, 2], [2, 3]), (2, [1, None], [None, 4]), (3, [], [5]), (4, None, [5])]
    return spark.createDataFrame(rows, "id int, old array<int>, new array<int>").select(
        "id",
        F.sort_array(F.array_except("new", "old")).alias("granted"),
        F.sort_array(F.array_intersect("old", "new")).alias("kept"),
        F.array_union("old", "new").alias("ever"),
        F.arrays_overlap("old", "new").alias("overlap"),
        F.concat("old", "new").alias("log"),
    )


def case_cart_totals_with_lambdas(spark, tmp):
    return carts(spark).select(
        "id",
        F.aggregate(
            "lines",
            F.lit(0.0),
            lambda total, line: total + F.coalesce(line.qty * line.price, F.lit(0.0)),
        ).alias("total"),
        F.filter("lines", lambda line: line.qty > 0).sku.alias("shipped"),
        F.transform("lines", lambda line, i: F.concat_ws(":", F.col("id"), i, line.sku)).alias(
            "labels"
        ),
        F.exists("lines", lambda line: line.qty > 1).alias("bulk"),
        F.forall("lines", lambda line: line.qty > 0).alias("valid"),
    )


def case_inline_order_lines(spark, tmp):
    return carts(spark).select("id", F.inline("lines"))


def case_zip_series_of_unequal_length(spark, tmp):
    series = spark.createDataFrame(
        [([1, 2, 3], [10, 20]), ([], [1]), (None, [1])], "plan array<int>, actual array<int>"
    )
    return series.select(
        F.arrays_zip("plan", "actual").alias("pairs"),
        F.zip_with("plan", "actual", lambda p, a: a - p).alias("delta"),
        F.flatten(F.array("plan", "actual")).alias("both"),
    )


def case_map_lookup_and_rewrite(spark, tmp):
    return devices(spark).select(
        "id",
        F.col("spec")["ram"],
        F.map_contains_key("spec", "gpu").alias("lists_gpu"),
        F.sort_array(F.map_keys("spec")).alias("keys"),
        F.transform_values(F.map_filter("spec", lambda k, v: v > 4), lambda k, v: v * 1024).alias(
            "large"
        ),
        F.map_concat("spec", F.create_map(F.lit("id"), "id")).alias("with_id"),
    )


def case_explode_map_and_rebuild(spark, tmp):
    pairs = devices(spark).select("id", F.explode("spec"))
    return pairs.groupBy("id").agg(
        F.map_from_entries(F.collect_list(F.struct(F.upper("key"), "value"))).alias("spec")
    )


def case_edit_nested_struct(spark, tmp):
    rows = [(1, ("Pune", (18.5, 73.8), "x")), (2, (None, None, "y")), (3, None)]
    places = spark.createDataFrame(
        rows, "id int, addr struct<city:string,geo:struct<lat:double,lon:double>,secret:string>"
    )
    edited = (
        F.col("addr")
        .withField("geo.lat", F.floor("addr.geo.lat"))
        .withField("known", F.col("addr.city").isNotNull())
        .dropFields("secret")
    )
    return places.withColumn("addr", edited).select("id", "addr", "addr.*", "addr.geo.lon")


def case_parse_event_payloads(spark, tmp):
    payloads = [
        '{"user":{"id":7},"tags":["a","\\u00e9"],"ms":1.5}',
        '{"user":null,"ms":2,"extra":1}',
        '{"user":{"id":"x"},"ms":3}',
        "{oops",
        None,
    ]
    events = spark.createDataFrame([(p,) for p in payloads], "body string")
    parsed = F.from_json("body", "user struct<id:int>, tags array<string>, ms double")
    return events.select(
        parsed.alias("event"),
        F.get_json_object("body", "$.tags[1]").alias("tag"),
        F.get_json_object("body", "$.user").alias("user"),
        F.to_json(parsed).alias("again"),
    )


def case_index_past_the_end_fails(spark, tmp):
    return posts(spark).select(F.col("tags")[0])


def case_duplicate_map_key_fails(spark, tmp):
    return posts(spark).where("id = 1").select(F.map_from_arrays("tags", "tags"))
