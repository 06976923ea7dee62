"""What a DataFrame means while its files, tables and settings change, and what steps may name."""

from decimal import Decimal

from pyspark.sql import functions as sf

from harness import ServerCase


def rows(frame):
    return [tuple(row) for row in frame.collect()]


def ids(frame):
    return sorted(row[0] for row in frame.collect())


class Views(ServerCase):
    def test_a_view_of_a_dataframe_sees_its_table_as_it_is(self):
        sql = self.spark.sql
        self.spark.range(2).write.saveAsTable("t")
        self.spark.table("t").where("id >= 0").createTempView("v")
        self.spark.table("v").select("id").createTempView("w")
        sql("SELECT (SELECT max(id) FROM t)").createTempView("most")
        sql("INSERT INTO t VALUES (2)")
        self.assertEqual(ids(self.spark.table("w")), [0, 1, 2])
        sql("INSERT OVERWRITE t SELECT id + 10 FROM v")
        self.assertEqual(ids(self.spark.table("t")), [10, 11, 12])
        self.assertEqual(ids(sql("SELECT a.id FROM v a JOIN v b USING (id)")), [10, 11, 12])
        self.assertEqual(ids(self.spark.table("most")), [12])
        sql("DROP TABLE t")
        self.assert_fails(self.spark.table("v").collect, "TABLE_OR_VIEW_NOT_FOUND")

    def test_so_does_one_of_a_cache_or_of_a_python_function(self):
        self.spark.range(2).write.saveAsTable("t")
        cached = self.spark.table("t").selectExpr("id * 2 AS id").cache()
        self.assertEqual(cached.count(), 2)
        cached.createTempView("cached")
        self.spark.table("t").mapInArrow(lambda each: each, "id long").createTempView("mapped")
        self.spark.sql("INSERT INTO t VALUES (2)")
        self.assertEqual(ids(self.spark.table("cached")), [0, 2, 4])
        self.assertEqual(ids(self.spark.table("mapped")), [0, 1, 2])

    def test_a_view_of_files_is_refreshed(self):
        path = str(self.folder / "t")
        self.spark.range(2).write.parquet(path)
        self.spark.read.parquet(path).createTempView("v")
        self.spark.range(5, 7).write.mode("overwrite").parquet(path)
        self.assertEqual(ids(self.spark.table("v")), [5, 6])
        self.connect().range(7, 8).write.mode("append").parquet(path)
        self.spark.sql("REFRESH TABLE v")
        self.assertEqual(ids(self.spark.table("v")), [5, 6, 7])

    def test_a_view_of_a_whole_table_or_folder_takes_rows(self):
        path = str(self.folder / "files")
        self.spark.range(1).write.saveAsTable("t")
        self.spark.range(1).write.parquet(path)
        for frame in (self.spark.table("t"), self.spark.read.parquet(path)):
            frame.createOrReplaceTempView("v")
            self.spark.sql("INSERT INTO v VALUES (1)")
            self.assertEqual((ids(self.spark.table("v")), ids(frame)), ([0, 1], [0, 1]))
            frame.where("id > 0").createOrReplaceTempView("v")
            self.assert_fails(lambda: self.spark.sql("INSERT OVERWRITE v VALUES (2)"), "is a view")

    def test_a_view_of_a_cached_dataframe_is_cached(self):
        frame = self.spark.range(3).cache()
        frame.createTempView("v")
        self.assertTrue(self.spark.catalog.isCached("v"))
        frame.unpersist()
        self.assertFalse(self.spark.catalog.isCached("v"))


class Settings(ServerCase):
    def test_a_setting_does_not_list_files_again(self):
        (self.folder / "t").mkdir()
        (self.folder / "t/1.csv").write_text("2024-01-01 00:00:00\n")
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        frame = self.spark.read.csv(str(self.folder / "t"), "at timestamp")
        self.assertEqual(frame.count(), 1)
        (self.folder / "t/2.csv").write_text("2024-01-02 00:00:00\n")
        self.spark.conf.set("spark.sql.shuffle.partitions", 3)
        self.assertEqual(frame.count(), 1)
        self.spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
        self.assertEqual(rows(frame.select(sf.hour("at"))), [(0,)])

    def test_a_cache_follows_the_time_zone(self):
        self.spark.conf.set("spark.sql.session.timeZone", "UTC")
        hours = self.spark.range(1).select(sf.hour(sf.timestamp_seconds("id"))).cache()
        self.assertEqual(rows(hours), [(0,)])
        self.spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
        self.assertEqual(rows(hours), [(9,)])

    def test_a_query_keeps_the_values_of_its_variables(self):
        self.spark.conf.set("report.day", "3")
        frame = self.spark.sql("SELECT ${report.day} AS day")
        self.spark.conf.set("report.day", "4")
        self.assertEqual(rows(frame), [(3,)])
        self.assertEqual(rows(frame.selectExpr("day + ${report.day}")), [(7,)])

    def test_a_clone_has_the_functions(self):
        self.spark.udf.register("twice", lambda n: 2 * n, "long")
        self.spark.sql("CREATE TEMPORARY FUNCTION plus(n INT) RETURNS INT RETURN n + 1")
        clone = self.spark.cloneSession()
        self.addCleanup(clone.client.close)
        self.spark.stop()
        self.assertEqual(rows(clone.sql("SELECT twice(plus(5))")), [(12,)])


class Steps(ServerCase):
    def test_a_dataframe_keeps_its_random_values(self):
        def make():
            return self.spark.range(3).select(
                sf.expr("uuid()"), sf.expr("uuid()"), sf.expr("rand()")
            )

        frame = make()
        self.assertEqual(rows(frame), rows(frame))
        self.assertEqual(rows(frame.limit(5)), rows(frame))
        self.assertEqual(len({value for row in rows(frame) + rows(make()) for value in row}), 18)

    def test_a_decimal_literal_has_sparks_type(self):
        numbers = [sf.lit(Decimal(text)) for text in ("1.50", "0.001", "12345678901.5")]
        types = [kind for _, kind in self.spark.range(1).select(numbers).dtypes]
        self.assertEqual(types, ["decimal(10,2)", "decimal(10,3)", "decimal(12,1)"])
        self.assertEqual(self.spark.sql("SELECT ?", [Decimal("1.5")]).dtypes[0][1], "decimal(2,1)")

    def test_a_sort_or_a_filter_reaches_into_an_aggregate(self):
        frame = self.spark.createDataFrame([(1, 9), (2, 1), (2, 2), (3, 5)], "k int, v int")
        counts = frame.groupBy("k").agg(sf.count("*").alias("n"))
        self.assertEqual(rows(counts.orderBy(sf.sum("v"))), [(2, 2), (3, 1), (1, 1)])
        self.assertEqual(rows(counts.where(sf.max("v") > 5)), [(1, 1)])
        chained = counts.where(counts.n == 1).where(sf.min(frame.v) > 0).orderBy(sf.sum("v"))
        self.assertEqual(rows(chained.select(counts.k)), [(3,), (1,)])
        odd = frame.groupBy((frame.k % 2).alias("odd")).agg(sf.sum("v"))
        self.assertEqual(rows(odd.orderBy(frame.k % 2)), [(0, 3), (1, 14)])
        self.assertEqual(rows(odd.orderBy(sf.sum("v").desc())), [(1, 14), (0, 3)])
        self.assert_fails(counts.orderBy("v").collect, "UNRESOLVED_COLUMN")

    def test_a_sort_reaches_below_distinct(self):
        frame = self.spark.createDataFrame([(1, 9), (2, 1), (2, 2), (3, 5)], "k int, v int")
        self.assertEqual(rows(frame.select("k").distinct().orderBy("v")), [(2,), (3,), (1,)])

    def test_a_union_by_name_reaches_into_arrays(self):
        left = self.spark.sql("SELECT array(struct(1 a, 2 b)) AS list")
        right = self.spark.sql("SELECT array(struct(4 b, 3 a), NULL) AS list")
        short = self.spark.sql("SELECT array(struct(6 b)) AS list")
        both = left.unionByName(right).unionByName(short, allowMissingColumns=True)
        self.assertEqual(rows(both), [([(1, 2)],), ([(3, 4), None],), ([(None, 6)],)])

    def test_a_barrier_stage_may_have_one_task(self):
        def mapped(partitions):
            frame = self.spark.range(0, 4, 1, partitions)
            return frame.mapInArrow(lambda each: each, "id long", barrier=True)

        self.assertEqual(ids(mapped(1)), [0, 1, 2, 3])
        self.assert_fails(mapped(2).collect, "barrier execution of more than one partition")

    def test_what_is_out_of_scope_is_named(self):
        from pyspark.ml.feature import Tokenizer

        frame = self.spark.sql("SELECT 'a b' AS text")
        words = Tokenizer(inputCol="text", outputCol="words")
        self.assert_fails(lambda: words.transform(frame).collect(), "MLlib")
        self.assert_fails(frame.writeStream.format("noop").start, "streaming")
        numbered = frame.select(sf.call_function("distributed_sequence_id"))
        self.assert_fails(numbered.collect, "the pandas API on Spark")


class Reading(ServerCase):
    def test_a_table_is_read_with_options(self):
        self.spark.sql("CREATE TABLE t (word STRING) USING csv")
        self.spark.sql("INSERT INTO t VALUES ('none')")
        self.assertEqual(rows(self.spark.read.option("nullValue", "none").table("t")), [(None,)])
        self.assertEqual(rows(self.spark.table("t")), [("none",)])

    def test_a_binary_file_is_a_row(self):
        (self.folder / "t").mkdir()
        (self.folder / "t/a.gz").write_bytes(b"\xff\n\x00")
        (self.folder / "t/b.txt").write_text("other")
        reader = self.spark.read.format("binaryFile").option("pathGlobFilter", "*.gz")
        files = reader.load(str(self.folder / "t"))
        self.assertEqual(files.columns, ["path", "modificationTime", "length", "content"])
        self.assertEqual(
            rows(files.drop("modificationTime")), [(f"file:{self.folder}/t/a.gz", 3, b"\xff\n\x00")]
        )

    def test_of_small_appends_the_larger_comes_first(self):
        path = str(self.folder / "t")
        for length in (2, 5, 1, 4, 3):
            self.spark.sql(f"SELECT repeat('x', {length})").write.mode("append").text(path)
        self.assertEqual(
            [len(row[0]) for row in self.spark.read.text(path).collect()], [5, 4, 3, 2, 1]
        )
