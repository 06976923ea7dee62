"""What a session keeps, and how its queries are watched and stopped."""

import pandas as pd
from pyspark.errors import AnalysisException
from pyspark.sql import Observation
from pyspark.sql import functions as sf

from harness import ENDLESS, ServerCase
from waiting import wait_until


class Sessions(ServerCase):
    def test_views_and_settings_belong_to_their_session(self):
        other = self.connect()
        self.spark.range(3).createTempView("mine")
        self.spark.range(4).createGlobalTempView("ours")
        self.spark.conf.set("spark.sql.ansi.enabled", False)
        self.spark.conf.set("spark.orders.folder", "/data")
        self.assertIsNone(self.spark.sql("SELECT 1 / 0").first()[0])
        self.assert_fails(other.sql("SELECT 1 / 0").first, "DIVIDE_BY_ZERO")
        self.assertIsNone(other.conf.get("spark.orders.folder", None))
        self.assertFalse(other.catalog.tableExists("mine"))
        clone = self.spark.cloneSession()
        self.addCleanup(clone.client.close)
        self.assertEqual(clone.table("mine").count(), 3)
        self.assertEqual(clone.conf.get("spark.orders.folder"), "/data")
        self.spark.stop()
        self.assertEqual(other.table("global_temp.ours").count(), 4)

    def test_tuning_is_accepted_and_what_would_change_results_is_not(self):
        for key in ("spark.sql.codegen.wholeStage", "spark.sql.execution.arrow.pyspark.enabled"):
            self.spark.conf.set(key, True)
            self.assertEqual(self.spark.conf.get(key), "true")
        self.spark.conf.set("spark.sql.storeAssignmentPolicy", "ansi")
        self.assert_fails(
            lambda: self.spark.conf.set("spark.sql.storeAssignmentPolicy", "STRICT"), "only as ANSI"
        )
        self.assert_fails(lambda: self.spark.conf.set("spark.sql.ansi.enabeld", "x"), "enabeld")

    def test_what_is_out_of_scope_is_named(self):
        frame = self.spark.range(1)
        self.assert_fails(self.spark.readStream.format("rate").load().count, "streaming")
        self.assert_fails(self.spark.read.jdbc("jdbc:x", "t").count, "JDBC")
        self.assert_fails(lambda: frame.write.jdbc("jdbc:x", "t"), "JDBC")
        self.assert_fails(lambda: self.spark.udf.registerJavaFunction("f", "a.B"), "not support")

    def test_a_long_message_arrives_whole(self):
        text = "é" * 3000 + "end"
        error = self.assert_fails(self.spark.range(1).select(sf.raise_error(text)).first, text)
        self.assertEqual(error.getCondition(), "USER_RAISED_EXCEPTION")
        with self.assertRaises(AnalysisException):
            self.spark.range(1).select(self.spark.range(2).id).first()


class Watching(ServerCase):
    settings = ("spark.connect.progress.reportInterval=50ms",)

    def test_a_tag_interrupts_only_its_queries(self):
        def tagged(tag):
            self.spark.addTag(tag)
            return self.spark.sql(ENDLESS).collect()

        first = self.in_background(lambda: tagged("first"))
        second = self.in_background(lambda: tagged("second"))
        wait_until(lambda: len(self.server.stages()) == 2)
        self.assertEqual(len(self.spark.interruptTag("first")), 1)
        self.assertEqual(first().getCondition(), "OPERATION_CANCELED")
        self.assertEqual(self.connect().interruptAll(), [])
        self.assertEqual(len(self.spark.interruptAll()), 1)
        self.assertEqual(second().getCondition(), "OPERATION_CANCELED")
        self.assertEqual(self.spark.range(3).count(), 3)

    def test_progress_tells_the_tasks(self):
        seen = []
        self.spark.registerProgressHandler(
            lambda stages, inflight_tasks, **_: seen.append(
                ([stage.num_tasks for stage in stages or []], inflight_tasks > 0)
            )
        )
        running = self.in_background(self.spark.sql(ENDLESS).collect)
        wait_until(lambda: ([8], True) in seen)
        self.spark.interruptAll()
        self.assertIn("OPERATION_CANCELED", str(running()))

    def test_metrics_are_of_the_rows_that_were_written(self):
        observation = Observation()
        rows = self.spark.range(1000).select(sf.expr("uuid()").alias("key"))
        rows.observe(observation, sf.max("key").alias("last")).write.parquet(str(self.folder / "t"))
        written = self.spark.read.parquet(str(self.folder / "t")).agg(sf.max("key")).first()[0]
        self.assertEqual(observation.get, {"last": written})


class Keeping(ServerCase):
    settings = ("spark.checkpoint.dir=checkpoints", "spark.connect.session.maxArtifactSize=20m")

    def source(self):
        self.spark.range(10).write.parquet(str(self.folder / "t"))
        return self.spark.read.parquet(str(self.folder / "t"))

    def remove_source(self):
        for part in (self.folder / "t").glob("*.parquet"):
            part.unlink()

    def test_a_cache_serves_what_is_derived_from_it(self):
        source = self.source()
        doubled = source.withColumn("twice", source.id * 2).cache()
        self.assertEqual(doubled.count(), 10)
        self.remove_source()
        self.assertEqual(doubled.where(source.id > 7).agg(sf.sum("twice")).first()[0], 34)
        doubled.unpersist()
        self.assert_fails(doubled.collect, "part-")

    def test_a_cache_follows_the_writes_of_its_session(self):
        cached = self.source().cache()
        self.assertEqual(cached.count(), 10)
        self.spark.range(5).write.mode("append").parquet(str(self.folder / "t"))
        self.assertEqual(cached.count(), 15)

    def test_checkpoints_need_their_source_no_more(self):
        source = self.source()
        kept = [source.checkpoint(), source.localCheckpoint()]
        self.assertTrue(
            any(path.is_file() for path in (self.folder / "checkpoints").rglob("part*"))
        )
        self.remove_source()
        self.assertEqual([frame.agg(sf.sum("id")).first()[0] for frame in kept], [45, 45])

    def test_large_local_data_has_a_limit(self):
        def upload(rows):
            return self.spark.createDataFrame(pd.DataFrame({"n": range(rows)}))

        self.assertEqual(upload(1_000_000).agg(sf.max("n")).first()[0], 999_999)
        self.assert_fails(lambda: upload(3_000_000), "spark.connect.session.maxArtifactSize")

    def test_local_data_stays_usable_past_that_limit(self):
        starts = range(0, 4_000_000, 1_000_000)
        frames = [
            self.spark.createDataFrame(pd.DataFrame({"n": range(start, start + 1_000_000)}))
            for start in starts
        ]
        self.assertEqual([frame.agg(sf.min("n")).first()[0] for frame in frames], list(starts))


class Methods(ServerCase):
    def test_splits_share_no_row_and_lose_none(self):
        splits = self.spark.range(10_000).repartition(3).randomSplit([1.0, 2.0, 7.0], seed=4)
        ids = [[row.id for row in split.collect()] for split in splits]
        self.assertEqual(sorted(n for part in ids for n in part), list(range(10_000)))
        self.assertEqual([round(len(part), -3) for part in ids], [1000, 2000, 7000])

    def test_a_sample_with_replacement_repeats_rows(self):
        sample = self.spark.range(10_000).sample(True, 3.0, seed=1)
        self.assertEqual(sample.columns, ["id"])
        self.assertEqual(round(sample.count(), -3), 30_000)
        # 1 - exp(-3) of them.
        self.assertEqual(round(sample.distinct().count(), -2), 9500)

    def test_missing_values_are_filled_in_columns_of_one_name(self):
        left = self.spark.createDataFrame([(1, None)], "k int, v int")
        right = self.spark.createDataFrame([(1, 5)], "k int, v int")
        self.assertEqual(tuple(left.join(right, "k").fillna(0).first()), (1, 0, 5))

    def test_a_tail_spans_partitions(self):
        self.assertEqual(
            [r.id for r in self.spark.range(0, 9000, 1, 4).tail(5000)], [*range(4000, 9000)]
        )

    def test_a_notebook_gets_text_as_text(self):
        self.spark.conf.set("spark.sql.repl.eagerEval.enabled", True)
        self.assertIn("<td>&lt;b&gt;</td>", self.spark.sql("SELECT '<b>' AS a")._repr_html_())

    def test_write_to_replaces_only_the_partitions_that_it_has(self):
        def rows(*pairs):
            return self.spark.createDataFrame(pairs, "n int, day int")

        rows((1, 1), (2, 2)).writeTo("t").using("parquet").partitionedBy("day").create()
        rows((3, 2)).writeTo("t").overwritePartitions()
        rows((4, 3)).writeTo("t").append()
        self.assertEqual(
            sorted(map(tuple, self.spark.table("t").collect())), [(1, 1), (3, 2), (4, 3)]
        )
