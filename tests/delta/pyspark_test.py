"""Delta tables from PySpark."""

from pyspark.sql.functions import col, lit, udf

from harness import ServerCase


def rows_of(frame):
    return sorted(tuple(row) for row in frame.collect())


class DeltaFrames(ServerCase):
    settings = (
        "spark.sql.extensions=io.delta.sql.DeltaSparkSessionExtension",
        "spark.sql.catalog.spark_catalog=org.apache.spark.sql.delta.catalog.DeltaCatalog",
    )

    def frame(self, *rows, schema="id int, p string"):
        return self.spark.createDataFrame(rows, schema)

    def writer(self, mode, *rows, schema="id int, p string", **options):
        return self.frame(*rows, schema=schema).write.format("delta").mode(mode).options(**options)

    def test_by_path(self):
        path = str(self.folder / "table")
        self.writer("error", (1, "a"), (2, "b")).partitionBy("p").save(path)
        table = self.spark.read.format("delta").load(path)
        cached = table.select("id").cache()
        self.assertEqual((cached.count(), len(table.inputFiles())), (2, 2))
        self.assert_fails(lambda: self.writer("error", (0, "")).save(path), "DELTA_PATH_EXISTS")
        self.writer("ignore", (0, "")).save(path)
        for _ in range(2):
            self.writer("append", (3, "b"), txnAppId="job", txnVersion=1).save(path)
        self.connect().sql(f"DELETE FROM delta.`{path}` WHERE id = 2")
        self.assertEqual(rows_of(cached), [(1,), (3,)])
        self.writer("overwrite", (4, "b"), replaceWhere="p = 'b'").save(path)
        self.writer("overwrite", (5, "a"), partitionOverwriteMode="dynamic").save(path)
        self.assertEqual(rows_of(table), [(4, "b"), (5, "a")])

        wider = self.writer("append", (6, True), schema="id int, more boolean")
        self.assert_fails(lambda: wider.save(path), "DELTA_METADATA_MISMATCH", "mergeSchema")
        wider.option("mergeSchema", True).save(path)
        self.assertEqual(rows_of(table)[1:], [(5, "a", None), (6, None, True)])
        lossy = self.writer("append", (1.5,), schema="id double")
        self.assert_fails(lambda: lossy.save(path), "DELTA_FAILED_TO_MERGE_FIELDS")
        for mode in ("append", "overwrite"):
            plain = self.frame((0, "")).write.mode(mode)
            self.assert_fails(lambda plain=plain: plain.parquet(path), "DELTA_INVALID_FORMAT")
        lossy.mode("overwrite").option("overwriteSchema", True).save(path)
        self.assertEqual(rows_of(table), [(1.5,)])

        first = self.spark.sql(f"DESCRIBE HISTORY delta.`{path}`").collect()[-1]
        for option in ({"versionAsOf": 0}, {"timestampAsOf": str(first.timestamp)}):
            old = self.spark.read.format("delta").options(**option).load(path)
            self.assertEqual(rows_of(old), [(1, "a"), (2, "b")])

    def test_by_name(self):
        self.writer("error", (1, "a")).partitionBy("p").saveAsTable("t")
        self.writer("append", ("b", 2), schema="p string, id int").saveAsTable("t")
        self.frame((3, "c")).write.insertInto("t")
        self.frame((4, "c")).writeTo("t").overwrite(col("p") == "c")
        self.frame((5, "b")).writeTo("t").overwritePartitions()
        self.writer("overwrite", (6, "d")).saveAsTable("t")
        self.assertEqual(
            [c.isPartition for c in self.spark.catalog.listColumns("t")], [False, True]
        )
        self.frame((7, "e")).writeTo("t").using("delta").createOrReplace()
        versions = [
            self.spark.read.option("versionAsOf", version).table("t") for version in range(7)
        ]
        self.assertEqual(
            [[id for id, _ in rows_of(version)] for version in versions],
            [[1], [1, 2], [1, 2, 3], [1, 2, 4], [1, 4, 5], [6], [7]],
        )
        self.frame((1, "a")).write.saveAsTable("plain")
        plain = self.spark.read.option("versionAsOf", 0).table("plain")
        self.assert_fails(plain.collect, "TIME_TRAVEL")

    def test_by_name_and_path(self):
        path = str(self.folder / "table")
        self.writer("error", (1, "a")).save(path)
        self.writer("append", (2, "b"), path=path).saveAsTable("t")
        self.writer("overwrite", (3, "b"), path=path, replaceWhere="p = 'b'").saveAsTable("u")
        elsewhere = self.writer("overwrite", (4, "c"), path=path + "2")
        self.assert_fails(lambda: elsewhere.saveAsTable("t"), "DELTA_TABLE_LOCATION_MISMATCH")
        self.assertEqual(rows_of(self.spark.table("t")), [(1, "a"), (3, "b")])

    def test_merges(self):
        self.writer("error", (1, "a"), (2, "b"), (3, "c")).saveAsTable("t")
        source = self.frame((1, "x"), (2, "y"), (4, "z")).alias("s")
        merge = source.mergeInto("t", col("t.id") == col("s.id"))
        merge = merge.whenMatched(col("s.p") == "x").delete().whenMatched().updateAll()
        merge.whenNotMatched().insertAll().whenNotMatchedBySource().update(
            {"p": lit("old")}
        ).merge()
        self.assertEqual(rows_of(self.spark.table("t")), [(2, "y"), (3, "old"), (4, "z")])

        self.spark.table("t").createOrReplaceTempView("v")
        self.spark.sql(
            "MERGE INTO v USING {s} s ON v.id = s.id WHEN MATCHED THEN UPDATE SET p = s.p",
            s=self.frame((2, "q")).withColumn("p", udf(lambda text: text.upper())("p")),
        )
        self.assertEqual(rows_of(self.spark.table("t")), [(2, "Q"), (3, "old"), (4, "z")])

    def test_appenders_that_all_find_no_table(self):
        path = str(self.folder / "table")
        writers = [self.writer("append", (id, "a")) for id in range(6)]
        waits = [self.in_background(lambda writer=writer: writer.save(path)) for writer in writers]
        self.assertEqual([wait() for wait in waits], [None] * 6)
        table = self.spark.read.format("delta").load(path)
        self.assertEqual(rows_of(table), [(id, "a") for id in range(6)])
