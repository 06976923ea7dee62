"""Python's RDDs. It is a job: minispark submit rdd_test.py"""

import dataclasses
import datetime
import json
import os
import random
import subprocess
import tempfile
import unittest
from collections import Counter, defaultdict
from decimal import Decimal
from operator import add
from pathlib import Path

from pyspark import AccumulatorParam, SparkContext, SparkFiles, TaskContext

from minispark import Error

sc = SparkContext.getOrCreate()


def spilled_bytes():
    minispark = Path(os.environ["MINISPARK_BINARY_DIR"], "bin/minispark")
    stages = json.loads(subprocess.check_output([minispark, "stages", "last", "--json"]))
    return sum(stage["spill_bytes"] for stage in stages)


@dataclasses.dataclass(frozen=True)
class Place:
    city: str
    street: str | None


class Keys(unittest.TestCase):
    def test_equal_keys_meet(self):
        keys = [
            *[1, 1.0, True, Decimal(1), None, "é", b"b", 0.0, -0.0, 2**70, float(2**70)],
            *[(1, None), (1.0, None), (True, ("a", None)), (1, ("a", None))],
            *[frozenset([None, "x"]), datetime.date(2024, 2, 29), Place("Bern", None)],
        ] * 5
        counts = sc.parallelize(keys, 7).map(lambda key: (key, 1)).reduceByKey(add, 11).collect()
        self.assertEqual(len(counts), len(Counter(keys)))
        self.assertEqual(dict(counts), Counter(keys))

    def test_subclasses_meet_what_they_equal(self):
        class Text(str):
            pass

        class Bytes(bytes):
            pass

        words = [f"w{n}" for n in range(40)]
        keys = [
            *words,
            *map(Text, words),
            *(kind(w.encode()) for w in words for kind in (bytes, Bytes)),
        ]
        self.assertEqual(sc.parallelize(keys, 4).distinct(7).count(), 80)

    def test_keys_of_every_length_and_class_meet_in_one_table(self):
        class Text(str):
            pass

        texts = [letter * size for letter in "a\0é鍵\ud800" for size in range(18)]
        numbers = [0, -1, 2**63 - 1, 2**63, -(2**63), *range(2, 3000)]
        keys = [*texts, *numbers, None, *texts, *map(float, numbers), *map(Text, texts), *texts]
        counts = sc.parallelize([(key, 1) for key in keys], 1).reduceByKey(add, 1).collect()
        self.assertEqual(counts, list(Counter(keys).items()))
        self.assertEqual([type(key) for key, _ in counts], list(map(type, Counter(keys))))

    def test_a_sum_outgrows_64_bits(self):
        terms = {"up": [2**62] * 5, "down": [-(2**63), -1, 3], "mixed": [1, True, 0.5, 2]}
        pairs = sc.parallelize([(key, n) for key, all_ in terms.items() for n in all_], 1)
        sums = {key: sum(all_) for key, all_ in terms.items()}
        self.assertEqual(pairs.reduceByKey(add).collectAsMap(), sums)
        self.assertEqual(pairs.foldByKey(0, add).collectAsMap(), sums)

    def test_a_partitioner_may_give_any_integer(self):
        pairs = sc.parallelize([(-1, "a"), (3 * 2**70, "b"), (True, "c")], 1)
        placed = pairs.partitionBy(3, lambda key: key).values().glom()
        self.assertEqual(placed.collect(), [["b"], ["c"], ["a"]])
        with self.assertRaisesRegex(Error, "TypeError"):
            pairs.partitionBy(3, lambda _: 0.5).count()

    def test_a_value_is_combined_before_it_changes(self):
        def reused(_):
            value = [0]
            for value[0] in range(100):
                yield "key", value

        pairs = sc.parallelize([0], 1).mapPartitions(reused)
        total = pairs.aggregateByKey(0, lambda total, value: total + value[0], add)
        self.assertEqual(total.collect(), [("key", 4950)])

    def test_a_sum_is_the_function_s_own(self):
        pairs = sc.parallelize([(1, 2**64), (1, 1), (2, "a"), (2, "b"), (3, 1), (3, 0.5)], 1)
        sums = {1: 2**64 + 1, 2: "ab", 3: 1.5}
        self.assertEqual(pairs.reduceByKey(lambda a, b: a + b).collectAsMap(), sums)
        self.assertEqual(pairs.reduceByKey(lambda a, b: b + a).collectAsMap(), sums | {2: "ba"})

    def test_a_join_keeps_a_partitioner_to_its_own_side(self):
        placed = sc.parallelize([("a", 1), ("b", 2)]).partitionBy(2, {"a": 0, "b": 1}.__getitem__)
        joined = placed.leftOuterJoin(sc.parallelize([("a", 3, "more"), ("c", 4, "more")]))
        self.assertEqual(sorted(joined.collect()), [("a", (1, 3)), ("b", (2, None))])
        both = placed.union(placed).glom().collect()
        self.assertEqual(both, [[("a", 1)] * 2, [("b", 2)] * 2])

    def test_a_key_that_cannot_meet_another_is_refused(self):
        for key, message in (([1], "unhashable"), (object(), "needs __eq__")):
            with self.assertRaisesRegex(Error, message):
                sc.parallelize([(key, 1)]).groupByKey().count()
        with self.assertRaisesRegex(Error, "expected a pair of key and value, not 3"):
            sc.parallelize([3]).reduceByKey(add).count()


class LargerThanMemory(unittest.TestCase):
    def setUp(self):
        generator = random.Random(1)
        self.pairs = [(f"key {generator.randrange(60_000)}", n) for n in range(200_000)]
        self.rdd = sc.parallelize(self.pairs, 2)
        self.groups = defaultdict(list)
        for key, value in self.pairs:
            self.groups[key].append(value)
        self.before = spilled_bytes()

    def tearDown(self):
        self.assertGreater(spilled_bytes(), self.before)

    def test_groups_keep_their_order(self):
        self.assertTrue(self.rdd.groupByKey(1).collectAsMap() == self.groups)

    def test_aggregate(self):
        lists = self.rdd.aggregateByKey([], lambda all_, n: [*all_, n], add, 1).collect()
        self.assertEqual(len(lists), len(self.groups))
        self.assertTrue(dict(lists) == self.groups)

    def test_a_sort_is_stable(self):
        wanted = sorted(self.pairs, key=lambda pair: pair[0], reverse=True)
        self.assertTrue(self.rdd.sortByKey(False, 2).collect() == wanted)

    def test_so_is_one_by_numbers(self):
        for key in (lambda pair: int(pair[0][4:]) - 9, lambda pair: pair[1] % 9 / -7 * 0.1):
            wanted = sorted(self.pairs, key=key, reverse=True)
            self.assertTrue(self.rdd.sortBy(key, False, 2).collect() == wanted)

    def test_a_cogroup_keeps_its_sides_apart(self):
        sides = self.rdd.cogroup(self.rdd.filter(lambda pair: pair[1] % 2), 1).collectAsMap()
        wanted = {key: (all_, [n for n in all_ if n % 2]) for key, all_ in self.groups.items()}
        self.assertTrue(sides == wanted)


class Union(AccumulatorParam):
    def zero(self, value):
        return set()

    def addInPlace(self, value1, value2):  # noqa: N802
        return value1 | value2


class Sharing(unittest.TestCase):
    def test_each_row_counts_once(self):
        count, seen = sc.accumulator(0), sc.accumulator({-1}, Union())

        def note(n):
            count.add(1)
            seen.add({n % 3})
            if n == 50 and TaskContext.get().attemptNumber() == 0:
                raise OSError("once")
            return n

        rows = sc.range(100, numSlices=4).map(note)
        self.assertEqual(rows.sortBy(lambda n: -n).collect()[0], 99)
        self.assertEqual((count.value, seen.value), (100, {-1, 0, 1, 2}))
        self.assertEqual(rows.zipWithIndex().count(), 100)
        self.assertEqual(count.value, 200)

    def test_a_cache_is_computed_once(self):
        count = sc.accumulator(0)
        cached = sc.range(10).map(lambda n: count.add(1) or n).cache()
        self.assertEqual((cached.sum(), cached.map(str).count(), count.value), (45, 10, 10))
        self.assertEqual((cached.unpersist().sum(), count.value), (45, 20))

    def test_a_broadcast_is_read_amid_the_input(self):
        table = sc.broadcast({n: str(n) * 20 for n in range(100_000)})
        lengths = sc.range(100_000, numSlices=3).map(lambda n: len(table.value[n]))
        self.assertEqual(lengths.sum(), 20 * sum(len(str(n)) for n in range(100_000)))
        table.destroy()
        with self.assertRaisesRegex(Error, "destroy"):
            lengths.sum()

    def test_files_and_modules(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "rates.txt").write_text("7")
        (folder / "shipped_module.py").write_text("def twice(n): return 2 * n")
        sc.addFile(str(folder / "rates.txt"))
        sc.addPyFile(str(folder / "shipped_module.py"))
        import shipped_module

        def rate(_):
            return shipped_module.twice(int(Path(SparkFiles.get("rates.txt")).read_text()))

        self.assertEqual(sc.range(4).map(rate).collect(), [14] * 4)

    def test_a_checkpoint_needs_its_source_no_more(self):
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (folder / "in.txt").write_text("a\n\nb\r\n")
        sc.setCheckpointDir(str(folder / "checkpoints"))
        lines = sc.textFile(str(folder / "in.txt")).map(str.upper)
        lines.checkpoint()
        (folder / "in.txt").unlink()
        self.assertEqual(lines.collect(), ["A", "", "B"])


class Mistakes(unittest.TestCase):
    def test_an_exception_comes_with_its_traceback(self):
        def divide(n):
            return 1 // n

        with self.assertRaisesRegex(Error, r"(?s)in divide\n +return 1 // n.*ZeroDivisionError"):
            sc.range(3).map(divide).collect()

    def test_stop_iteration_drops_no_rows(self):
        with self.assertRaisesRegex(Error, "StopIteration"):
            sc.range(3).map(lambda _: next(iter([]))).collect()

    def test_a_missing_module_is_named(self):
        with self.assertRaisesRegex(Error, r"(?s)No module named 'absent'.*--py-files"):
            sc.range(1).map(lambda _: __import__("absent")).collect()

    def test_a_task_cannot_use_an_rdd(self):
        other = sc.range(2)
        with self.assertRaisesRegex(Error, "uses an RDD"):
            sc.range(2).map(lambda _: other.count()).collect()


class Shapes(unittest.TestCase):
    def test_a_long_pipeline_and_a_long_loop(self):
        rdd = sc.range(4)
        for _ in range(3000):
            rdd = rdd.map(lambda n: n + 1)
        self.assertEqual(rdd.first(), 3000)
        pairs = sc.parallelize([(0, 0)], 2)
        for _ in range(200):
            pairs = pairs.map(lambda pair: (pair[0] + 1, 0)).reduceByKey(add)
        self.assertEqual(pairs.collect(), [(200, 0)])

    def test_what_was_computed_keeps_its_variables(self):
        rdds, total = [], sc.parallelize([0])
        for least in (0, 1, 2):
            rdds.append(sc.parallelize([1, 2, 3]).filter(lambda n: n > least))  # noqa: B023
            rdds[-1].collect()
            earlier, total = total, total.map(lambda n: n + 10**least).cache()  # noqa: B023
            earlier.unpersist()
        self.assertEqual([rdd.collect() for rdd in rdds], [[1, 2, 3], [2, 3], [3]])
        least = 5
        self.assertEqual(total.unpersist().sum(), 111)

    def test_statistics_of_vectors(self):
        import numpy

        stats = sc.parallelize([numpy.array([1, 5]), numpy.array([3, 1])], 3).stats()
        figures = [stats.mean(), stats.min(), stats.max(), stats.stdev()]
        self.assertEqual(list(map(list, figures)), [[2, 3], [1, 1], [3, 5], [1, 2]])

    def test_added_files_are_in_the_working_folder_on_a_cluster(self):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "nearby.txt").write_text("here")
            sc.addFile(f"{folder}/nearby.txt")
        self.assertIn("://", sc.master)
        self.assertEqual(sc.range(1).map(lambda _: Path("nearby.txt").read_text()).first(), "here")

    def test_take_stops_an_endless_partition(self):
        endless = sc.range(0, 1 << 60, numSlices=1).union(sc.range(1))
        self.assertEqual(endless.map(str).take(3), ["0", "1", "2"])

    def test_a_pipe_takes_more_than_a_buffer(self):
        self.assertEqual(
            sc.range(100_000).map(str).cache().pipe("cat").map(int).sum(), 4_999_950_000
        )
        with self.assertRaisesRegex(Error, "exited with code 1"):
            sc.range(1).pipe("false", checkCode=True).collect()

    def test_rows_keep_what_they_share(self):
        def looped(n):
            row = [n]
            row.append(row)
            return row

        self.assertTrue(all(row[1] is row for row in sc.range(50).map(looped).collect()))
        last, before = sc.range(50, numSlices=1).map(lambda _, text="x" * 999: text).collect()[-2:]
        self.assertIs(last, before)

    def test_numbers_of_any_size_and_class_are_sorted(self):
        for keys in ([2**63 - 1, -(2**63), 0], [2**64, 1, -1], [0.0, -0.0, -1e999], [1.5, 1, True]):
            self.assertEqual(
                repr(sc.parallelize(keys).sortBy(lambda key: key, True, 1).collect()),
                repr(sorted(keys)),
            )

    def test_a_sort_of_few_rows_or_none(self):
        for rows in ([], [(1, "a")], [(2, "a"), (1, "b"), (2, "c")]):
            for partitions in (1, 4):
                falling = sc.parallelize(rows, 3).sortByKey(False, partitions)
                self.assertEqual(falling.collect(), sorted(rows, key=lambda pair: -pair[0]))

    def test_sorted_partitions_are_even(self):
        sizes = sc.range(40_000, numSlices=3).sortBy(lambda n: -n, numPartitions=4).glom().map(len)
        self.assertEqual([round(size / 10_000) for size in sizes.collect()], [1] * 4)


unittest.main()
