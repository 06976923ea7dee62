"""Tests that every remote file system must pass, to be mixed into a StorageCase."""

import gzip
import io
import itertools
import random
from collections import Counter
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder

from process_case import BUILD

JOB = BUILD / "tests/storage/storage_job"
# 12 MB that do not compress, in one file.
LARGE = "SELECT id, xxhash64(id) a, xxhash64(id, 1) b FROM range(0, 600000, 1, 1)"
DIGEST = "SELECT count(*) n, bit_xor(xxhash64(id, a, b)) digest FROM "


def words(seed, count):
    chosen = random.Random(seed).choices([f"wörd{i}" for i in range(500)], k=count)
    return "".join(word + " \n"[i % 7 == 0] for i, word in enumerate(chosen)).encode()


class Files:
    def test_word_count_on_a_cluster(self):
        texts = {"large": words(0, 400_000), "empty": b"", "a b+c%20ü&=#?;": words(1, 50)}
        texts |= {f"small-{i}": words(i, 20) for i in range(2, 12)}
        for name, text in texts.items():
            self.server.put(f"data/text/{name}", text)
        self.server.put("data/text/packed.gz", gzip.compress(texts["large"][:5000], 1))
        self.server.put("data/text/_hidden", b"hidden")
        self.server.put("data/text-beside", b"beside")
        counts = Counter(b" ".join([*texts.values(), texts["large"][:5000]]).split())
        expected = [
            b"%s\t%d" % each for each in sorted(counts.items(), key=lambda e: (-e[1], e[0]))
        ]

        self.start_cluster()
        self.submit(
            BUILD / "examples/word_count", f"{self.server.root}/data/text", f"{self.url}/out"
        )
        success, *parts = self.files()
        self.assertEqual(success, "out/_SUCCESS")
        self.assertEqual(b"".join(map(self.get, parts)).splitlines(), expected)

    def test_a_checkpoint_is_reopened_after_a_restart(self):
        self.start_cluster()
        written = self.submit(JOB, "checkpoint", self.url)
        self.command("cluster", "stop")
        self.start_cluster()
        self.assertEqual([written, self.submit(JOB, "reopen", self.url)], ["333328333350000\n"] * 2)
        # The one without a name is gone.
        self.assertEqual({path.split("/")[0] for path in self.files()}, {"squares"})

    def test_tables_from_cpp(self):
        self.assertEqual(
            self.submit(JOB, "tables", self.url).splitlines(),
            [f"{kind} 10 PATH_ALREADY_EXISTS 10 15 5 3" for kind in ("parquet", "csv")],
        )

    def test_tables_from_python(self):
        self.start_cluster()
        self.submit(Path(__file__).with_name("job.py"), self.url)
        self.assertEqual(self.get("lines/part-00001"), b"c\n")

    def test_a_partitioned_table_from_sql(self):
        odd = "a b+c/%41:ü=&"
        self.sql("CREATE DATABASE far LOCATION '$d'")
        for kind in ("parquet", "csv"):
            with self.subTest(kind):
                table = f"far.{kind}"
                select = f"SELECT * FROM {table} ORDER BY id"
                rows = self.sql(
                    f"CREATE TABLE {table} (id INT, p STRING) USING {kind} PARTITIONED BY (p)",
                    f"INSERT INTO {table} VALUES (1, 'x'), (2, '{odd}'), (3, NULL)",
                    f"INSERT INTO {table} VALUES (4, 'x')",
                    select,
                )
                self.assertEqual(rows, [(1, "x"), (2, odd), (3, None), (4, "x")])
                rows = self.sql(
                    f"INSERT OVERWRITE {table} PARTITION (p = 'x') VALUES (5)",
                    "SET spark.sql.sources.partitionOverwriteMode=dynamic",
                    f"INSERT OVERWRITE {table} VALUES (6, '{odd}'), (7, 'y')",
                    f"ALTER TABLE {table} DROP PARTITION (p = 'y')",
                    select,
                )
                self.assertEqual(rows[1:], [(3, None), (5, "x"), (6, odd)])
                rows = self.sql(
                    f"INSERT OVERWRITE {table} SELECT max(id), 'z' FROM {table}", select
                )
                self.assertEqual(rows, [(6, "z")])
                self.assertRegex(" ".join(self.files(kind)), r"^_SUCCESS p=z/part-\S+$")

    def test_managed_tables_of_a_database_there(self):
        rows = self.sql(
            "CREATE DATABASE far LOCATION '$d/far'",
            "CREATE TABLE far.t USING parquet AS SELECT 1 id",
            "CREATE TABLE far.u (id INT) USING json",
            "SELECT count(*) FROM far.u",
            "INSERT INTO far.u SELECT id + 1 FROM far.t",
            "TRUNCATE TABLE far.t",
            "SELECT * FROM far.t UNION ALL SELECT * FROM far.u",
            "DROP DATABASE far CASCADE",
        )
        self.assertEqual((rows, self.files()), ([(0,), (2,)], []))

    def test_globs(self):
        for name in ("2023/a.txt", "2024/a.txt", "2024/b.txt", "2024/c.log", "2024/_d.txt"):
            self.put(name, name.encode())
        for glob, found in [
            ("*/a.txt", ["2023/a.txt", "2024/a.txt"]),
            ("2024/*.txt", ["2024/a.txt", "2024/b.txt"]),
            ("{2023,2025}", ["2023/a.txt"]),
            ("202[4-9]/?.log", ["2024/c.log"]),
        ]:
            rows = self.sql(f"SELECT * FROM text.`$d/{glob}` ORDER BY 1")
            self.assertEqual([name for (name,) in rows], found)
        self.assert_fails("SELECT * FROM text.`$d/202`", f"{self.home}/202", "PATH_NOT_FOUND")

    def test_large_files_pass_between_us_and_arrow(self):
        self.sql(f"INSERT OVERWRITE DIRECTORY '$d/ours' USING parquet {LARGE}")
        table = pq.read_table(pa.BufferReader(self.get("ours/" + self.files("ours")[1])))
        theirs = io.BytesIO()
        pq.write_table(table, theirs, row_group_size=50_000)
        self.put("theirs", theirs.getvalue())
        digests = self.sql(
            *(DIGEST + t for t in (f"({LARGE})", "parquet.`$d/ours`", "parquet.`$d/theirs`"))
        )
        self.assertEqual(digests, digests[:1] * 3)

    def test_an_overwrite_that_fails_keeps_the_old_files(self):
        write = "INSERT OVERWRITE DIRECTORY '$d/out' USING csv SELECT 1 / (id - 99999) FROM "
        self.sql(write + "range(3)")
        files = self.files()
        self.assert_fails(write + "range(0, 100000, 1, 4)", "DIVIDE_BY_ZERO")
        self.assertEqual(self.files(), files)

    def test_appends_at_once(self):
        self.sql("CREATE TABLE t (id INT) USING csv LOCATION '$d/t'")
        inserts = [[f"INSERT INTO t VALUES ({i})" for i in range(who, 12, 3)] for who in range(3)]
        for writer in [self.start(*some) for some in inserts]:
            self.finish(writer)
        self.assertEqual(self.sql("SELECT * FROM t ORDER BY id"), [(i,) for i in range(12)])

    def kill_at_each_step(self, statement):
        """Yields after each kill, which follows a request that changes something."""
        proxy = self.through_proxy()
        for step in itertools.count(1):
            self.reach(proxy.server_port)
            process = None
            changes = itertools.count(1)

            def rule(exchange):
                reply = exchange.forward()
                if exchange.command not in ("GET", "HEAD") and next(changes) == step:  # noqa: B023
                    process.kill()  # noqa: B023
                else:
                    exchange.answer(*reply)

            proxy.rule = rule
            process = self.start(statement)
            if process.wait() == 0:
                return
            self.assertLess(process.returncode, 0, process.stderr.read())
            self.reach(self.server.port)
            yield


class DeltaTables:
    def their_ids(self):
        """What deltalake reads in a copy of the table."""
        for path in self.files("t"):
            (self.folder / "copy" / path).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / "copy" / path).write_bytes(self.get(f"t/{path}"))
        tables = QueryBuilder().register("t", DeltaTable(self.folder / "copy"))
        return pa.table(tables.execute("SELECT id FROM t ORDER BY id").read_all())["id"].to_pylist()

    def test_delta_versions(self):
        rows = self.sql(
            "CREATE TABLE t USING delta PARTITIONED BY (p) LOCATION '$d/t' "
            "TBLPROPERTIES (delta.checkpointInterval = 2) "
            "AS SELECT * FROM VALUES (1, 'a b%'), (2, 'a b%'), (3, 'c') t(id, p)",
            "DELETE FROM t WHERE id = 1",
            "MERGE INTO t USING (SELECT 4 id, 'c' p) s ON t.id = s.id "
            "WHEN NOT MATCHED THEN INSERT *",
            "SELECT sum(id) FROM t VERSION AS OF 0",
        )
        self.assertEqual((rows[-1], self.their_ids()), ((6,), [2, 3, 4]))
        self.assertIn("_delta_log/_last_checkpoint", self.files("t"))
        rows = self.sql(
            "SET spark.databricks.delta.retentionDurationCheck.enabled=false",
            "VACUUM t RETAIN 0 HOURS",
            "SELECT sum(id) FROM t",
        )
        self.assertEqual(rows[-1], (9,))
        self.assertEqual(sum(path.startswith("p=") for path in self.files("t")), 3)

    def test_delta_writers_at_once_lose_nothing(self):
        self.sql("CREATE TABLE delta.`$d/t` (id INT) USING delta")
        inserts = [f"INSERT INTO delta.`$d/t` VALUES ({i})" for i in range(24)]
        for writer in [self.start(*inserts[who::3]) for who in range(3)]:
            self.finish(writer)
        self.assertEqual(self.their_ids(), list(range(24)))
        self.assertEqual(len(self.sql("DESCRIBE HISTORY delta.`$d/t`")), 25)

    def test_a_delta_commit_does_not_replace_a_rival_that_came_first(self):
        self.sql("CREATE TABLE delta.`$d/t` (id INT) USING delta")
        proxy = self.through_proxy()

        def let_rival_commit(exchange):
            self.reach(self.server.port)
            self.sql("INSERT INTO delta.`$d/t` VALUES (2)")
            exchange.relay()

        commit = f"{1:020}.json"
        proxy.spoil_once(let_rival_commit, lambda e: e.command == "PUT" and commit in e.path)
        self.sql("INSERT INTO delta.`$d/t` VALUES (1)")
        self.assertEqual(self.their_ids(), [1, 2])

    def test_a_killed_delta_writer_leaves_the_old_version_or_the_new(self):
        self.sql(
            "CREATE TABLE delta.`$d/t` USING delta TBLPROPERTIES (delta.checkpointInterval = 1) "
            "AS SELECT * FROM VALUES (0), (100) t(id)"
        )
        seen = [0]
        for _ in self.kill_at_each_step("UPDATE delta.`$d/t` SET id = id + 1"):
            (low,), (high,) = self.sql("SELECT * FROM delta.`$d/t` ORDER BY id")
            self.assertEqual(high, low + 100)
            seen.append(low)
        self.assertEqual({after - before for before, after in itertools.pairwise(seen)}, {0, 1})
        self.assertEqual(self.their_ids(), [seen[-1] + 1, seen[-1] + 101])
