"""UDFs, and DataFrames with RDDs. It is a job: minispark submit frames_test.py"""

import faulthandler
import os
import signal
import tempfile
import threading
import time
import unittest
import uuid
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyspark import TaskContext, inheritable_thread_target
from pyspark.errors import AnalysisException, PythonException
from pyspark.sql import Row, SparkSession, SQLContext, Window
from pyspark.sql import functions as sf
from pyspark.sql.types import StructType

spark = (
    SparkSession.builder.appName("frames")
    .master("local[2]")
    .config("spark.sql.shuffle.partitions", 3)
    .config("spark.my.own", "kept")
    .config("spark.executorEnv.SETTING", "w")
    .getOrCreate()
)
sc = spark.sparkContext


class WithRdds(unittest.TestCase):
    def test_the_builder_gives_one_session(self):
        self.assertIs(SparkSession.builder.getOrCreate(), spark)
        self.assertEqual((sc.appName, spark.conf.get("spark.my.own")), ("frames", "kept"))

    def test_rows_go_both_ways(self):
        rows = [Row(n=n, tags=[str(n)], at=Row(x=n / 2)) for n in range(5000)]
        frame = sc.parallelize(rows, 3).toDF()
        self.assertEqual(
            frame.schema.simpleString(), "struct<n:bigint,tags:array<string>,at:struct<x:double>>"
        )
        self.assertEqual(frame.orderBy("n").rdd.collect(), rows)
        self.assertEqual(frame.rdd.map(lambda row: row.at.x).sum(), sum(range(5000)) / 2)

    def test_a_schema_in_each_form(self):
        pairs = sc.parallelize([("a", 1), ("b", None)], 1)
        self.assertEqual(pairs.toDF(["k", "v"]).dtypes, [("k", "string"), ("v", "bigint")])
        self.assertEqual(spark.createDataFrame(pairs, "k string, v int").count(), 2)
        self.assertEqual(sc.range(3).toDF("int").agg(sf.sum("value")).first()[0], 3)
        self.assertEqual(sc.parallelize([{"b": 1, "a": "x"}]).toDF().first(), Row(a="x", b=1))

    def test_a_value_of_the_wrong_type_is_refused_or_null(self):
        rows = sc.parallelize([("a", 1), ("b", 2.5)], 1)
        self.assertEqual(rows.toDF(["k"]).collect(), [("a", 1), ("b", None)])
        with self.assertRaisesRegex(PythonException, "FIELD_DATA_TYPE_UNACCEPTABLE"):
            spark.createDataFrame(rows, "k string, v int").collect()

    def test_readers_parse_an_rdd(self):
        texts = sc.parallelize(['{"a": 1}', '{\n  "b": "x"\n}'], 2)
        self.assertCountEqual(spark.read.json(texts).collect(), [(1, None), (None, "x")])
        table = spark.read.csv(sc.parallelize(["k,v", "a,1", "b,2"], 3), header=True)
        self.assertEqual(table.collect(), [("a", "1"), ("b", "2")])

    def test_it_passes_for_the_classic_session(self):
        self.assertIsInstance(spark, SparkSession)
        self.assertEqual(SQLContext(sc).sql("SELECT 7").first()[0], 7)

    def test_a_job_group_has_queries_too(self):
        with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor() as threads:
            hang = sf.udf(lambda _: Path(folder, "started").touch() or time.sleep(600))
            sc.setJobGroup("queries", "")
            result = threads.submit(
                inheritable_thread_target(spark.range(1).select(hang("id")).collect)
            )
            while not any(Path(folder).iterdir()):
                time.sleep(0.01)
            sc.cancelJobGroup("queries")
            self.assertIn("OPERATION_CANCELED", str(result.exception()))

    def test_functions_of_frames_share_variables(self):
        count, factor = sc.accumulator(0), sc.broadcast(10)
        frame = spark.range(0, 5000, 1, 3)
        frame.foreach(lambda _: count.add(1))
        frame.foreachPartition(lambda rows: count.add(factor.value * len(list(rows))))
        self.assertEqual(count.value, 55_000)
        frame.foreachPartition(lambda rows: (count.add(1) for _ in rows))
        self.assertEqual(count.value, 60_000)

    def test_rows_without_columns_count(self):
        self.assertEqual(spark.createDataFrame(sc.parallelize([(), ()]), StructType()).count(), 2)

    def test_what_is_missing_is_named(self):
        with self.assertRaisesRegex(AttributeError, "settings that start with spark.hadoop"):
            sc._jsc.hadoopConfiguration()
        with self.assertRaisesRegex(AttributeError, "does not support Hadoop's formats"):
            sc.range(1).saveAsSequenceFile("out")
        with self.assertRaisesRegex(Exception, "Leave out enableHiveSupport"):
            SparkSession.builder.enableHiveSupport()
        frame = spark.range(1)
        with self.assertRaisesRegex(Exception, "uses the SparkSession or a DataFrame"):
            sc.range(1).foreach(lambda _: frame.count())


def ids(frame):
    return sorted(row[0] for row in frame.collect())


class AsInClassicPySpark(unittest.TestCase):
    def setUp(self):
        self.spark = spark.newSession()
        self.folder = self.enterContext(tempfile.TemporaryDirectory())

    def test_a_dataframe_keeps_its_view(self):
        frames = []
        for n in range(3):
            self.spark.range(n, n + 1).createOrReplaceTempView("v")
            frames += [self.spark.table("v").select("id"), self.spark.sql("SELECT v.id FROM v")]
        self.assertEqual(list(map(ids, frames)), [[0], [0], [1], [1], [2], [2]])
        self.spark.catalog.dropTempView("v")
        self.assertEqual(ids(frames[0].union(frames[5]).union(frames[0])), [0, 0, 2])
        self.assertEqual(frames[1].rdd.keys().collect(), [0])

    def test_and_its_table_whose_new_rows_it_sees(self):
        sql = self.spark.sql
        sql(f"CREATE TABLE bound USING parquet LOCATION '{self.folder}' AS SELECT 1 AS n")
        self.addCleanup(sql, "DROP TABLE default.bound")
        doubled = sql("SELECT 2 * n AS n FROM bound")
        doubled.createTempView("bound")
        sql("INSERT INTO default.bound VALUES (5)")
        self.assertEqual(ids(doubled), [2, 10])
        whole = self.spark.table("default.bound")
        sql("ALTER TABLE default.bound ADD COLUMNS (more INT)")
        self.assertCountEqual(whole.collect(), [(1,), (5,)])

    def test_and_its_functions_and_variables(self):
        self.spark.udf.register("f", lambda: 1, "int")
        self.spark.sql("DECLARE x = 10")
        frame = self.spark.sql("SELECT f() + x")
        self.spark.udf.register("f", lambda: 2, "int")
        self.spark.sql("SET VAR x = 20")
        self.assertEqual(ids(frame), [11])

    def test_and_its_cache(self):
        fresh = sf.udf(lambda _: uuid.uuid4().hex)
        self.spark.range(2).select(fresh("id")).createTempView("v")
        whole = self.spark.table("v").cache()
        self.assertEqual(ids(whole), ids(whole))
        self.spark.range(2).select(fresh("id")).createTempView("w")
        query = self.spark.sql("SELECT * FROM w").cache()
        first = ids(query)
        self.spark.catalog.dropTempView("w")
        self.assertEqual(ids(query), first)

    def test_a_reader_looks_at_once(self):
        with self.assertRaisesRegex(AnalysisException, "PATH_NOT_FOUND"):
            self.spark.read.parquet(f"{self.folder}/absent")
        with self.assertRaisesRegex(AnalysisException, "TABLE_OR_VIEW_NOT_FOUND"):
            self.spark.table("absent")
        Path(self.folder, "a").write_text("a")
        lines = self.spark.read.text(self.folder)
        Path(self.folder, "b").write_text("b")
        self.assertEqual(ids(lines), ["a"])

    def test_the_sql_context_has_its_own_methods(self):
        context = SQLContext.getOrCreate(sc)
        context.registerDataFrameAsTable(context.range(2), "old")
        context.registerFunction("negated", lambda n: -n, "long")
        context.cacheTable("old")
        self.assertEqual(ids(context.sql("SELECT negated(id) FROM old")), [-1, 0])
        self.assertIn("old", context.table("old").sql_ctx.tableNames())
        self.assertEqual(context.getConf("spark.app.id"), sc.applicationId)


class Udfs(unittest.TestCase):
    def test_each_row_has_its_own_call(self):
        fresh = sf.udf(lambda *_: uuid.uuid4().hex)
        keys = spark.range(10).select(fresh().alias("a"), fresh(sf.lit(1)).alias("b")).collect()
        self.assertEqual(len({key for row in keys for key in row}), 20)

    def test_a_call_keeps_its_variables_and_sees_the_program_s_settings(self):
        calls = [sf.udf(lambda _: n, "int")("id") for n in (1, 2, 3)]  # noqa: B023
        seen = sf.udf(lambda: TaskContext.get().getLocalProperty("k") + os.environ["SETTING"])()
        sc.setLocalProperty("k", "v")
        self.assertEqual(spark.range(1).select(*calls, seen).first(), (1, 2, 3, "vw"))

    def test_workers_draw_their_own_numbers(self):
        draw = sf.udf(lambda _: float(np.random.rand()), "double").asNondeterministic()
        draws = [draw("id") for _ in range(3)]
        rows = spark.range(0, 4, 1, 2).select(*draws).collect()
        self.assertEqual(len({value for row in rows for value in row}), 12)

    def test_arrow_has_the_session_s_zone(self):
        session = spark.newSession()
        session.conf.set("spark.sql.session.timeZone", "America/Los_Angeles")
        times = session.sql("SELECT timestamp'2024-07-01 03:30' AS t")
        self.assertEqual(
            times.select(sf.arrow_udf(lambda t: pc.hour(t).cast("int64"), "long")("t")).first()[0],
            3,
        )
        hours = times.mapInArrow(
            lambda batches: (pa.record_batch({"h": pc.hour(each["t"])}) for each in batches),
            "h long",
        )
        self.assertEqual(hours.first()[0], 3)

    def test_map_in_pandas_may_give_more_columns(self):
        frame = spark.range(1).mapInPandas(lambda parts: (p.assign(b=2) for p in parts), "b long")
        self.assertEqual(frame.collect(), [(2,)])

    def test_doubles_as_text_are_java_s(self):
        text = sf.udf(lambda: [1e20, 1.5e-4, 12.5, float("-inf")])
        self.assertEqual(
            spark.range(1).select(text()).first()[0], "[1.0E20, 1.5E-4, 12.5, -Infinity]"
        )

    def test_an_iterator_may_read_ahead(self):
        @sf.pandas_udf("long")
        def doubled(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            for batch in list(batches):
                yield batch * 2

        self.assertEqual(spark.range(9000).agg(sf.sum(doubled("id"))).first()[0], 8999 * 9000)

    def test_arrow_functions(self):
        @sf.arrow_udf("long")
        def total(values: pa.Array) -> int:
            return pc.sum(values)

        negated = sf.udf(lambda n: -n, "double", useArrow=True)
        frame = spark.range(6).groupBy((sf.col("id") % 2).alias("odd")).agg(total("id").alias("n"))
        self.assertEqual(
            sorted(map(tuple, frame.select("odd", negated("n")).collect())), [(0, -6), (1, -9)]
        )

    def test_a_window_has_no_call_for_each_row_of_one_frame(self):
        calls = sc.accumulator(0)

        @sf.pandas_udf("long")
        def total(values: pd.Series) -> int:
            calls.add(1)
            return values.sum()

        def differences(rows, window):
            return rows.select((total("id").over(window) - sf.sum("id").over(window)).alias("d"))

        groups = Window.partitionBy(sf.col("id") % 3)
        self.assertEqual(set(ids(differences(spark.range(30_000), groups))), {0})
        # A group may start in one batch and end in another.
        self.assertLessEqual(calls.value, 6)
        for window in (groups.orderBy("id").rowsBetween(-2, 1), groups.orderBy(sf.col("id") % 5)):
            self.assertEqual(set(ids(differences(spark.range(300), window))), {0})

    def test_values_come_and_go_unchanged(self):
        for value in (
            "timestamp_micros(id * 1234567890123456 - 3000000000000001)",
            "date_add(date'1969-12-30', int(id))",
            "array(id, NULL)",
            "slice(array(named_struct('a', id, 'b', 'é')), 1, int(id % 2))",
            "named_struct('t', timestamp_seconds(id), 'in', named_struct('m', map(id, 1.5)))",
        ):
            for column in (value, f"IF(id = 2, NULL, {value})"):
                frame = spark.range(0, 5, 1, 1).selectExpr(f"{column} AS v")
                rows, wanted = frame.collect(), frame.schema[0].dataType
                self.assertEqual(repr(frame.rdd.collect()), repr(rows))
                for use_arrow in (False, True):
                    same = sf.udf(lambda v: v, wanted, useArrow=use_arrow)
                    self.assertEqual(frame.select(same("v")).collect(), rows)

    def test_a_wrong_value_within_another_is_null(self):
        nested = sf.udf(lambda: [(1, 2), ("x", "y")], "array<struct<n: int, s: string>>")
        self.assertEqual(spark.range(1).select(nested()).first()[0], [(1, "2"), (None, "y")])

    def test_a_group_may_be_changed_in_place(self):
        def changed(group):
            group.loc[0, "id"] = 7
            return group

        self.assertEqual(ids(spark.range(1).groupBy("id").applyInPandas(changed, "id long")), [7])

    def test_groups_span_batches(self):
        def size(key, group):
            return pd.DataFrame({"k": [key[0]], "n": [len(group)]})

        rows = spark.range(0, 70_000, 1, 4).withColumn("k", sf.col("id") % 3)
        sizes = rows.groupBy("k").applyInPandas(size, "k long, n long").orderBy("k").collect()
        self.assertEqual([row.n for row in sizes], [23_334, 23_333, 23_333])

    def test_table_functions(self):
        @sf.udtf(returnType="word string")
        class Words:
            def eval(self, text):
                yield from ((word,) for word in text.split())

        @sf.udtf(returnType="k long, n int")
        class Count:
            def __init__(self):
                self.rows = []

            def eval(self, row):
                self.rows.append(row)

            def terminate(self):
                yield self.rows[0].k, len(self.rows)

        spark.udtf.register("words", Words)
        lateral = "SELECT id, word FROM VALUES (1, 'a b'), (2, '') t(id, line), LATERAL words(line)"
        self.assertEqual(list(map(tuple, spark.sql(lateral).collect())), [(1, "a"), (1, "b")])
        keyed = spark.range(7).select((sf.col("id") % 2).alias("k")).asTable().partitionBy("k")
        self.assertEqual(sorted(map(tuple, Count(keyed).collect())), [(0, 4), (1, 3)])
        spark.udtf.register("counted", Count)
        rows = "WITH t AS (SELECT id % 2 AS k FROM range(7)) SELECT * FROM "
        for call, expected in {
            "counted(TABLE(t) PARTITION BY k)": [(0, 4), (1, 3)],
            "counted(TABLE(SELECT * FROM t) WITH SINGLE PARTITION ORDER BY k DESC)": [(1, 7)],
        }.items():
            self.assertCountEqual(spark.sql(rows + call).collect(), expected)
        with self.assertRaisesRegex(Exception, "a table as the argument of anything but a UDTF"):
            spark.sql(rows + "explode(TABLE(t))")

    def test_batches_have_the_size_that_is_set(self):
        @sf.pandas_udf("long")
        def iterated(batches: Iterator[pd.Series]) -> Iterator[pd.Series]:
            return (batch * 0 + len(batch) for batch in batches)

        session = spark.newSession()
        session.conf.set("spark.sql.execution.arrow.maxRecordsPerBatch", 2)
        frame = session.range(0, 5, 1, 1)
        for size in (iterated, sf.pandas_udf(lambda batch: batch * 0 + len(batch), "long")):
            self.assertEqual(ids(frame.select(size("id"))), [1, 2, 2, 2, 2])
        mapped = frame.mapInPandas(lambda parts: (p[:1] * 0 + len(p) for p in parts), "id long")
        self.assertEqual(ids(mapped), [1, 2, 2])

    def test_a_wrong_length_is_an_error(self):
        short = sf.pandas_udf(lambda values: values[:1], "long")
        with self.assertRaisesRegex(PythonException, "gave 1 values for 5 rows"):
            spark.range(0, 5, 1, 1).select(short("id")).collect()

    def test_sql_text_cannot_bring_code(self):
        with self.assertRaisesRegex(Exception, "UNRESOLVED_ROUTINE"):
            spark.sql("SELECT `$python`('a', X'00', 1)")


class U12(unittest.TestCase):
    def tearDown(self):
        self.assertEqual(spark.range(3).select(sf.udf(str)("id")).count(), 3)

    def test_a_crash_names_the_udf(self):
        @sf.udf
        def fragile(_):
            faulthandler.disable()
            os.kill(os.getpid(), signal.SIGSEGV)

        with self.assertRaisesRegex(Exception, "the UDF fragile was killed by SIGSEGV"):
            spark.range(0, 1, 1, 1).select(fragile("id")).collect()

    def test_cancelling_ends_a_hang(self):
        marker = Path(self.enterContext(tempfile.TemporaryDirectory()), "pid")

        @sf.udf
        def stuck(_):
            marker.with_suffix(".new").write_text(str(os.getpid()))
            marker.with_suffix(".new").rename(marker)
            threading.Event().wait()

        def cancel():
            while not marker.exists():
                time.sleep(0.01)
            spark.interruptAll()

        threading.Thread(target=cancel, daemon=True).start()
        with self.assertRaisesRegex(Exception, "OPERATION_CANCELED"):
            spark.range(0, 1, 1, 1).select(stuck("id")).collect()
        while Path("/proc", marker.read_text()).exists():
            time.sleep(0.01)

    def test_printing_is_harmless(self):
        @sf.udf("long")
        def noisy(n):
            print("printed", n)
            os.write(1, b"written\n")
            return n

        self.assertEqual(spark.range(2).agg(sf.sum(noisy("id"))).first()[0], 1)


unittest.main()
