"""Times plain PySpark on whichever engine runs it, and prints "CASE SECONDS ANSWER".

python pyspark_jobs.py sc://URL          DataFrame cases, on a Spark Connect server
minispark submit pyspark_jobs.py FILES   RDD cases, on text files; spark-submit runs it too
"""

import sys
import time
from collections.abc import Callable

from pyspark import SparkContext
from pyspark.sql import SparkSession, functions


def report(case: Callable[[], object], runs: int) -> None:
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = case()
        times.append(time.perf_counter() - start)
    print(f"{case.__name__} {min(times):.4f} {answer}", flush=True)


def time_frames(spark: SparkSession) -> None:
    def small_query() -> object:
        key = functions.col("id")
        facts = spark.range(1000).select(key, (key % 10).alias("k"))
        name = functions.concat(functions.lit("n"), key).alias("name")
        names = spark.range(10).select(key.alias("k"), name)
        sums = facts.join(names, "k").groupBy("name").agg(functions.sum("id"))
        return sums.orderBy("name").collect()[0][1]

    def transfer() -> object:
        columns = ["id", "id * 0.5d AS half", "int(id % 1000) AS k", "string(id) AS text"]
        return spark.range(10_000_000).selectExpr(*columns).toArrow().num_rows

    def plain_udf() -> object:
        label = functions.udf(lambda n: f"user-{n % 977}", "string")
        lengths = functions.sum(functions.length(label("id")))
        return spark.range(5_000_000).select(lengths).collect()[0][0]

    report(small_query, 50)
    report(transfer, 3)
    report(plain_udf, 3)


def time_rdds(sc: SparkContext, files: str) -> None:
    def word_count() -> object:
        words = sc.textFile(files).flatMap(lambda line: line.split())
        counts = words.map(lambda word: (word, 1)).reduceByKey(lambda a, b: a + b)
        return counts.sortBy(lambda entry: entry[1], ascending=False).take(10)[0]

    def two_tasks() -> object:
        return sc.parallelize([1, 2], 2).map(lambda x: x + 1).sum()

    report(word_count, 2)
    report(two_tasks, 30)


if sys.argv[1].startswith("sc://"):
    time_frames(SparkSession.builder.remote(sys.argv[1]).getOrCreate())
else:
    time_rdds(SparkContext.getOrCreate(), sys.argv[1])
