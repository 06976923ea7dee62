"""Times each operation of PySpark's RDD: minispark submit python_rdd.py DIR ROWS [FAMILY...]

spark-submit runs it too. It prints "CASE<TAB>ROWS<TAB>SECONDS<TAB>ANSWER". Inputs are cached. A
transformation is timed with a count, and then read again for its answer. DIR is an empty folder.
"""

import shutil
import sys
import time
import zlib
from collections.abc import Callable
from operator import add, methodcaller
from pathlib import Path
from typing import Any

from pyspark import RDD, SparkContext, StorageLevel

folder, n = sys.argv[1], int(sys.argv[2])
sc = SparkContext.getOrCreate()
PARTITIONS = 4


def digest(value: Any) -> int:
    return zlib.crc32(repr(value).encode())


def line(
    case: str,
    run: Callable[[], Any],
    rows: int = n,
    check: Any = lambda rdd: rdd,
    undo: Callable[[], object] = lambda: None,
) -> None:
    """The better of two runs, with `undo` between them. `check` makes of the resulting RDD one
    whose rows all engines agree on."""

    def timed() -> tuple[float, Any]:
        start = time.perf_counter()
        answer = run()
        if isinstance(answer, RDD):
            answer.count()
        return time.perf_counter() - start, answer

    first = timed()[0]
    undo()
    second, answer = timed()
    answer = check(answer).map(digest).sum() if isinstance(answer, RDD) else digest(answer)
    print(case, rows, f"{min(first, second):.6f}", answer, sep="\t", flush=True)


def saving(case: str, name: str, save: Callable[[str], None]) -> None:
    path = f"{folder}/{name}"
    line(case, lambda: save(path), undo=lambda: shutil.rmtree(path))


def cached(make: Callable[[int], Any], rows: int = n, scramble: int = 2_147_483_647) -> Any:
    rdd = sc.range(rows, numSlices=PARTITIONS).map(lambda i: make(i * scramble % rows)).cache()
    rdd.count()
    return rdd


def in_order(rdd: Any) -> Any:
    return rdd.keys().zipWithIndex()


def sorted_groups(rdd: Any) -> Any:
    return rdd.mapValues(lambda values: sorted(map(repr, values)))


def sorted_sides(rdd: Any) -> Any:
    return rdd.mapValues(lambda sides: [sorted(side) for side in sides])


def time_narrow() -> None:
    few, hundred = sc.range(n // 100, numSlices=2), sc.range(100, numSlices=2)
    halves = dict.fromkeys(range(100), 0.5)
    line("range", lambda: sc.range(n))
    line("map", lambda: numbers.map(lambda i: i + 1))
    line("filter", lambda: numbers.filter(lambda i: i % 2))
    line("flatMap", lambda: numbers.flatMap(lambda i: (i, i)))
    line("mapValues", lambda: pairs.mapValues(lambda i: i + 1))
    line("flatMapValues", lambda: pairs.flatMapValues(lambda i: (i, i)))
    line("keys", pairs.keys)
    line("values", pairs.values)
    line("keyBy", lambda: numbers.keyBy(str))
    line("mapPartitions", lambda: numbers.mapPartitions(sorted))
    line("mapPartitionsWithIndex", lambda: numbers.mapPartitionsWithIndex(lambda _, rows: rows))
    line("glom", numbers.glom, check=lambda rdd: rdd.map(sum))
    line("union", lambda: numbers.union(numbers.map(abs)), 2 * n)
    line("coalesce", lambda: numbers.map(abs).coalesce(2))
    line("zip", lambda: numbers.zip(numbers.map(abs)))
    line("zipWithIndex", numbers.zipWithIndex)
    line("zipWithUniqueId", numbers.zipWithUniqueId)
    line("cartesian", lambda: few.cartesian(hundred))
    line("pipe", lambda: numbers.pipe("cat"))
    # Engines draw other rows.
    line("sample", lambda: round(numbers.sample(False, 0.5, 1).count() / n, 1))
    line("sample, with replacement", lambda: round(numbers.sample(True, 0.5, 1).count() / n, 1))
    line("sampleByKey", lambda: round(few_keys.sampleByKey(False, halves, 1).count() / n, 1))
    line("randomSplit", lambda: sum(part.sum() for part in numbers.randomSplit([1, 3], 1)))


def time_shuffles() -> None:
    line("repartition", lambda: pairs.repartition(3))
    line("partitionBy", lambda: pairs.partitionBy(3))
    line("partitionBy, custom", lambda: pairs.partitionBy(3, lambda key: key // 7))
    line("sortBy", lambda: pairs.sortBy(lambda pair: -pair[1]), check=in_order)
    line("repartitionAndSortWithinPartitions", lambda: pairs.repartitionAndSortWithinPartitions(3))
    line("reduceByKey, 100 keys", lambda: few_keys.reduceByKey(max))
    line("foldByKey", lambda: pairs.foldByKey(0, add))
    line(
        "aggregateByKey",
        lambda: pairs.aggregateByKey([], lambda a, i: [*a, i], add),
        n,
        sorted_groups,
    )
    line("combineByKey", lambda: pairs.combineByKey(abs, max, max))
    line("groupBy", lambda: numbers.groupBy(lambda i: i % 100), check=sorted_groups)
    line("distinct", lambda: pairs.keys().distinct())


def time_joins() -> None:
    other = cached(lambda i: (i + n // 20, 1), n // 10)
    both = n + n // 10
    line("cogroup", lambda: pairs.cogroup(other), both, sorted_sides)
    line("groupWith", lambda: pairs.groupWith(other, other), both + n // 10, sorted_sides)
    line("leftOuterJoin", lambda: pairs.leftOuterJoin(other), both)
    line("rightOuterJoin", lambda: pairs.rightOuterJoin(other), both)
    line("fullOuterJoin", lambda: pairs.fullOuterJoin(other), both)
    line("subtractByKey", lambda: pairs.subtractByKey(other), both)
    line("subtract", lambda: pairs.keys().subtract(other.keys()), both)
    line("intersection", lambda: pairs.keys().intersection(other.keys()), both)


def time_shape(name: str, rdd: Any, rows: int = n) -> None:
    other = rdd.keys().distinct().map(lambda key: (key, 1)).coalesce(2).cache()
    other.count()
    line(f"reduceByKey, {name}", lambda: rdd.reduceByKey(lambda a, b: max(a, b)), rows)  # noqa: PLW0108
    line(f"groupByKey, {name}", rdd.groupByKey, rows, sorted_groups)
    line(f"sortByKey, {name}", rdd.sortByKey, rows, in_order)
    line(f"join, {name}", lambda: rdd.join(other), rows)
    other.unpersist()
    rdd.unpersist()


def time_shapes() -> None:
    def nested(i: int) -> Any:
        return (i // 100, f"é{i % 10}"), (i, {"tags": [None, f"t{i % 7}"], "score": i % 3 or None})

    time_shape("10 rows a key", cached(lambda i: (i // 10, i)))
    time_shape("distinct keys", cached(lambda i: (f"key-{i}", i)))
    time_shape("skewed keys", cached(lambda i: (i % 2 * i // 10, i)))
    time_shape("sorted keys", cached(lambda i: (i // 10, i), scramble=1))
    time_shape(
        "long non-ASCII keys", cached(lambda i: ("ключ 鍵 " * 20 + str(i // 10), i), n // 2), n // 2
    )
    time_shape("nested values with Nones", cached(nested, n // 2), n // 2)


def time_actions() -> None:
    line("collect", lambda: len(pairs.collect()))
    line("collectAsMap", lambda: len(pairs.collectAsMap()))
    line("toLocalIterator", lambda: sum(numbers.toLocalIterator()))
    line("take", lambda: numbers.take(n // 2)[-1], n // 2)
    line("first", numbers.first, 1)
    line("isEmpty", numbers.isEmpty, 1)
    line("top", lambda: numbers.top(100))
    line("takeOrdered", lambda: pairs.takeOrdered(100, lambda pair: pair[1]))
    line("takeSample", lambda: len(set(numbers.takeSample(False, 100, 1))))
    line("lookup", lambda: sorted(pairs.lookup(7)))
    line("count", numbers.count)
    line("reduce", lambda: numbers.reduce(add))
    line("treeReduce", lambda: numbers.treeReduce(add))
    line("fold", lambda: numbers.fold(0, add))
    line("aggregate", lambda: numbers.aggregate(0, lambda total, i: total + i % 7, add))
    line("treeAggregate", lambda: numbers.treeAggregate(0, add, add))
    line("sum", numbers.sum)
    line("min", numbers.min)
    line("max", lambda: pairs.max(lambda pair: pair[1]))
    line("stats", lambda: f"{numbers.stats().variance():.6g}")
    line("histogram", lambda: numbers.histogram(list(range(0, n + 1, n // 10))))
    line("countApproxDistinct", lambda: round(numbers.countApproxDistinct() / n * 2))
    line("countByKey", lambda: sorted(few_keys.countByKey().items()))
    line("countByValue", lambda: len(numbers.countByValue()))
    line("reduceByKeyLocally", lambda: sum(pairs.reduceByKeyLocally(add).values()))


def time_sharing() -> None:
    total, table = sc.accumulator(0), list(range(n))

    def looked_up() -> Any:
        shared = sc.broadcast(table)
        return numbers.map(lambda i: shared.value[i])

    line("foreach, adding to an accumulator", lambda: numbers.foreach(total.add) or total.value)
    line("foreachPartition", lambda: numbers.foreachPartition(lambda rows: total.add(sum(rows))))
    line("parallelize", lambda: sc.parallelize(table))
    line("broadcast", looked_up)


def time_files() -> None:
    """What a line writes is checked by the line that reads it."""
    texts = cached(lambda i: f"{i}\tстрока 行 {i % 977} " + "x" * (i % 60))  # noqa: RUF001
    gzip = "org.apache.hadoop.io.compress.GzipCodec"
    saving("text: saveAsTextFile", "text", texts.saveAsTextFile)
    line("text: textFile", lambda: sc.textFile(f"{folder}/text"))
    line("text: wholeTextFiles", lambda: sc.wholeTextFiles(f"{folder}/text").values())
    line("text: binaryFiles", lambda: sc.binaryFiles(f"{folder}/text").values().map(len).sum())
    saving("gzip: saveAsTextFile", "gzip", lambda path: texts.saveAsTextFile(path, gzip))
    line("gzip: textFile", lambda: sc.textFile(f"{folder}/gzip"))
    saving("pickles: saveAsPickleFile", "pickles", pairs.saveAsPickleFile)
    line("pickles: pickleFile", lambda: sc.pickleFile(f"{folder}/pickles"))
    Path(folder, "records").write_bytes(b"".join(b"%16d" % i for i in range(n)))
    line("binaryRecords", lambda: sc.binaryRecords(f"{folder}/records", 16))


def time_kept(name: str, keep: Callable[[Any], object]) -> None:
    rdds = [pairs.mapValues(str), pairs.mapValues(str)]
    line(
        f"{name}, filling",
        lambda: (keep(rdds[-1]), rdds[-1].count())[1],
        undo=lambda: rdds.pop().unpersist(),
    )
    line(f"{name}, reading", lambda: rdds[0])
    rdds[0].unpersist()


def time_storage() -> None:
    for level in (
        "MEMORY_ONLY",
        "MEMORY_AND_DISK",
        "MEMORY_AND_DISK_DESER",
        "DISK_ONLY",
        "OFF_HEAP",
    ):
        time_kept(f"persist {level}", methodcaller("persist", getattr(StorageLevel, level)))
    sc.setCheckpointDir(f"{folder}/checkpoints")
    time_kept("checkpoint", methodcaller("checkpoint"))
    time_kept("localCheckpoint", methodcaller("localCheckpoint"))


numbers = cached(lambda i: i)
pairs = cached(lambda i: (i // 10, i))
few_keys = cached(lambda i: (i % 100, i))
pairs.groupByKey().count()
FAMILIES = ("narrow", "shuffles", "joins", "shapes", "actions", "sharing", "files", "storage")
for family in sys.argv[3:] or FAMILIES:
    globals()[f"time_{family}"]()
