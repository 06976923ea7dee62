"""SQL on more data than an executor's memory holds."""

import json
import resource
import zlib

from process_case import MINISPARK, ProcessCase

MIB = 1 << 20
BUDGET = 16 * MIB

# The key 1 has nine in ten of the rows, and their text is four times the budget.
ROWS = 75_000
SKEWED = (
    "CREATE TEMP VIEW skewed AS SELECT id, if(id % 10 = 0, id, 1) AS k, "
    f"lpad(string(id), 1000, 'x') AS text FROM range(0, {ROWS}, 1, 3)"
)
HOT_IDS = [number for number in range(ROWS) if number % 10]


def checksum(number):
    return zlib.crc32(str(number).rjust(1000, "x").encode())


class Memory(ProcessCase):
    def sql(self, text):
        return self.outcome(
            "sql",
            "--master=local[2]",
            f"--executor-memory={BUDGET // MIB}m",
            "--conf=spark.sql.autoBroadcastJoinThreshold=-1",
            "--conf=spark.shuffle.compress=true",
            "--format=json",
            "-e",
            text,
        )

    def peak_resident(self, text, memory):
        arguments = ["sql", "--master=local[2]", f"--executor-memory={memory}", "-e", text]
        timed = self.launch("--output=peak", "--format=%M", MINISPARK, *arguments, program="time")
        self.finish(timed)
        return int((self.folder / "peak").read_text())

    def row_of(self, text):
        code, out, err = self.sql(text)
        self.assertEqual((code, err), (0, ""))
        return list(json.loads(out).values())

    def assert_spills(self, query, operator, expected):
        self.assertEqual(self.row_of(f"{SKEWED}; {query}"), expected)
        stages = json.loads(self.command("stages", "last", "--json"))
        spilled = sum(stage["spill_bytes"] for stage in stages if operator in stage["name"])
        self.assertGreater(spilled, BUDGET, [stage["name"] for stage in stages])
        self.assertLess(max(stage["peak_memory"] for stage in stages), BUDGET)

    def test_u5_a_join_spills_its_hot_key(self):
        matched = [0, 10, *HOT_IDS]
        for hint, operator in (("SHUFFLE_HASH", "HashJoin"), ("MERGE", "MergeJoin")):
            with self.subTest(hint):
                self.assert_spills(
                    f"SELECT /*+ {hint}(skewed) */ count(*), sum(crc32(text)) "
                    "FROM range(11) AS small JOIN skewed ON small.id = k",
                    operator,
                    [len(matched), sum(map(checksum, matched))],
                )

    def test_u5_a_window_spills_its_hot_key(self):
        self.assert_spills(
            "SELECT max(n), sum(if(k = 1, crc32(text) * (place % 7), 0)) FROM (SELECT k, text, "
            "count(*) OVER (PARTITION BY k) AS n, "
            "row_number() OVER (PARTITION BY k ORDER BY id) AS place FROM skewed)",
            "Window",
            [len(HOT_IDS), sum(checksum(n) * (place % 7) for place, n in enumerate(HOT_IDS, 1))],
        )

    def test_a_sort_that_fits_does_not_spill(self):
        query = (
            "SELECT max(n) FROM (SELECT rank() OVER (PARTITION BY k ORDER BY text) n FROM skewed)"
        )
        flags = ["--master=local[2]", "--executor-memory=2g", "--format=json"]
        out = self.command("sql", *flags, "-e", f"{SKEWED}; {query}")
        self.assertEqual(list(json.loads(out).values()), [len(HOT_IDS)])
        stages = json.loads(self.command("stages", "last", "--json"))
        self.assertEqual(sum(stage["spill_bytes"] for stage in stages), 0)

    def test_u5_a_group_spills_its_hot_key(self):
        self.assert_spills(
            "SELECT k, count(DISTINCT text) AS n FROM skewed GROUP BY k ORDER BY n DESC LIMIT 1",
            "Aggregate",
            [1, len(HOT_IDS)],
        )

    def test_u5_one_value_that_cannot_fit_fails_naming_the_operator(self):
        code, _, err = self.sql(f"{SKEWED}; SELECT size(collect_list(text)) FROM skewed GROUP BY k")
        self.assertEqual(code, 1)
        self.assertIn("A single group of an aggregate", err)

    def test_approximate_percentiles_of_more_than_the_memory_holds(self):
        rows = 5_000_000
        [median] = self.row_of(f"SELECT approx_percentile(id, 0.5) FROM range({rows})")
        self.assertAlmostEqual(median, rows / 2, delta=rows / 10_000)

    def test_a_scan_holds_less_than_a_page_of_each_of_a_thousand_columns(self):
        kinds = ["xxhash64(id, {})", "if(id % 3 = 0, NULL, rand({}))", "hex(xxhash64(id % 7, {}))"]
        columns = [f"{kinds[n % 3].format(n)} AS c{n}" for n in range(1000)]
        columns += ["repeat(string(id % 2), 500) AS long_text"]
        columns += ["id", "sequence(0, id % 5) AS list", "named_struct('a', string(id)) AS record"]
        path = self.folder / "wide"
        rows = f"SELECT {', '.join(columns)} FROM range(0, 20000, 1, 1)"
        total = "SELECT count(*), bit_xor(xxhash64(*)) FROM {} WHERE id % 11 != 3"
        write = f"INSERT OVERWRITE DIRECTORY '{path}' USING parquet {rows}"
        roomy = self.command("sql", "--format=json", "-e", f"{write}; {total.format(f'({rows})')}")
        scan = total.format(f"parquet.`{path}`")
        self.assertEqual(self.row_of(scan), list(json.loads(roomy).values()))
        self.assertLess(self.peak_resident(scan, "16m"), self.peak_resident(scan, "4g") * 2 / 3)

    def test_u7_one_partition_has_over_two_gibibytes_of_strings(self):
        rows = 2050
        row = self.row_of(
            "CREATE TABLE t AS SELECT /*+ REPARTITION(1) */ "
            f"repeat('x', {MIB}) || char(id % 2) AS s "
            f"FROM range(0, {rows}, 1, 1); SELECT count(DISTINCT _metadata.file_name), "
            "sum(octet_length(s)), sum(ascii(right(s, 1))) FROM t"
        )
        self.assertEqual(row, [1, rows * (MIB + 1), rows // 2])
        largest_child = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
        self.assertLess(largest_child, 1024 * MIB)
