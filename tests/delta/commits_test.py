"""Commits are atomic, and concurrent writers lose nothing."""

import itertools
import shutil
import signal

import pyarrow as pa
from delta_case import UNGUARDED, DeltaCase
from deltalake import write_deltalake

CREATE = (
    "CREATE TABLE $t USING delta PARTITIONED BY (p) TBLPROPERTIES (delta.checkpointInterval = 1) "
    "AS SELECT * FROM VALUES (1, 'a', 0), (2, 'a', 0), (3, 'b', 0) AS t(id, p, n)"
)
FIRST = [(1, "a", 0), (2, "a", 0), (3, "b", 0)]
ALL = "SELECT * FROM $t ORDER BY id"


class Kills(DeltaCase):
    def kill_at_each_step(self, statement, prepare):
        """Yields after each kill."""
        for step in itertools.count(1):
            shutil.rmtree(self.path, ignore_errors=True)
            prepare()
            process = self.start(statement, STEPS_FOLDER=str(self.path), STEPS_KILL=str(step))
            if process.wait() == 0:
                return
            self.assertEqual(process.returncode, -signal.SIGKILL, process.stderr.read())
            yield

    def test_other_tables_are_synced_on_request(self):
        def synced(name):
            create = f"CREATE TABLE {name} PARTITIONED BY (p) LOCATION '{self.folder / name}' AS "
            process = self.start(create + "SELECT id, 7 AS p FROM range(3)", STEPS_SYNCED="1")
            return process.communicate()[1]

        self.assertNotRegex(synced("cached"), "/task-|/p=7")
        self.settings["spark.minispark.syncOutput"] = "true"
        self.assertRegex(synced("durable"), "(?s)/task-.*/p=7\n")

    def test_a_merge_with_a_checkpoint(self):
        self.sql(CREATE)
        start = shutil.copytree(self.path, self.folder / "start")
        merge = (
            "MERGE INTO $t t USING (VALUES (1, 'a', 7), (4, 'c', 7)) s(id, p, n) ON t.id = s.id "
            "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        )
        merged = [(1, "a", 7), *FIRST[1:], (4, "c", 7)]
        versions = []
        for _ in self.kill_at_each_step(merge, lambda: shutil.copytree(start, self.path)):
            versions.append(self.theirs().version())
            rows = [FIRST, merged][versions[-1]]
            self.assertEqual([tuple(row.values()) for row in self.their_rows()], rows)
            # The next writer is not held up, and VACUUM finds what was left.
            out = self.sql(
                "INSERT INTO $t VALUES (9, 'a', 9)", UNGUARDED, "VACUUM $t RETAIN 0 HOURS", ALL
            )
            self.assertEqual(out[2:], [*rows, (9, "a", 9)])
            self.assertEqual(len(self.data_files()), len(self.theirs().file_uris()))
        self.assertEqual(versions, sorted(versions))
        self.assertGreater(min(versions.count(0), versions.count(1)), 5)

    def test_a_creation(self):
        create = "CREATE TABLE IF NOT EXISTS $t USING delta AS SELECT 1 id"
        outcomes = set()
        for _ in self.kill_at_each_step(create, lambda: None):
            outcomes.add(self.commit_file(0).exists())
            self.assertEqual(self.sql(create, ALL), [(1,)])
            self.assertEqual(self.theirs().version(), 0)
        self.assertEqual(outcomes, {False, True})

    def test_a_write_that_fails_leaves_no_file(self):
        self.sql(CREATE)
        files = self.data_files()
        insert = "INSERT OVERWRITE $t SELECT id, 'a', 1 / (id - 9999) FROM range(0, 10000, 1, 4)"
        self.assert_fails(insert, "DIVIDE_BY_ZERO")
        self.assertEqual((self.data_files(), self.sql(ALL)), (files, FIRST))


class Races(DeltaCase):
    """One writer waits just before its commit, while another commits."""

    def race(self, slow, fast):
        shutil.rmtree(self.path, ignore_errors=True)
        self.sql(CREATE)
        resume = self.paused(slow)
        self.sql(fast)
        return resume()

    def test_both_commit_if_the_order_does_not_matter(self):
        for slow, fast, rows in [
            ("INSERT INTO $t VALUES (4, 'a', 0)", "DELETE FROM $t", [(4, "a", 0)]),
            ("DELETE FROM $t WHERE p = 'a'", "UPDATE $t SET n = 1 WHERE id = 3", [(3, "b", 1)]),
            (
                "DELETE FROM $t WHERE id < 3",
                "INSERT INTO $t VALUES (4, 'a', 0)",
                [(3, "b", 0), (4, "a", 0)],
            ),
            (
                "INSERT INTO $t (id, p, n) VALUES (4, 'a', 0)",
                "ALTER TABLE $t ADD COLUMN more INT",
                [(*row, None) for row in [*FIRST, (4, "a", 0)]],
            ),
        ]:
            with self.subTest(slow):
                self.finish(self.race(slow, fast))
                self.assertEqual(self.agreed_tuples()[2:], [rows])

    def test_the_later_fails_if_it_does(self):
        new = "INSERT INTO $t VALUES (4, 'a', 0)"
        count = "UPDATE $t SET n = n + 1 WHERE id = 1"
        upsert = (
            "MERGE INTO $t t USING (SELECT 4 id, 'c' p, 0 n) s ON t.id = s.id "
            "WHEN NOT MATCHED THEN INSERT *"
        )
        for slow, fast, condition in [
            (count, count, "DELTA_CONCURRENT_DELETE_DELETE"),
            (upsert, new, "DELTA_CONCURRENT_APPEND"),
            ("DELETE FROM $t WHERE p = 'a'", new, "DELTA_CONCURRENT_APPEND"),
            ("INSERT OVERWRITE $t VALUES (5, 'b', 0)", new, "DELTA_CONCURRENT_APPEND"),
            ("INSERT INTO $t SELECT max(id) + 1, 'z', 0 FROM $t", new, "DELTA_CONCURRENT_APPEND"),
            ("INSERT INTO $t SELECT * FROM $t", "DELETE FROM $t", "DELTA_CONCURRENT_DELETE_READ"),
            (count, "ALTER TABLE $t ADD COLUMN more INT", "DELTA_METADATA_CHANGED"),
        ]:
            with self.subTest(slow):
                self.assert_failed(self.race(slow, fast), condition, "Nothing was changed")
                self.assertEqual(self.theirs().version(), 1)
                added = self.actions(0, "add") + self.actions(1, "add")
                self.assertEqual(len(self.data_files()), len(added))

    def test_a_commit_is_read_while_its_writer_removes_its_temporary_name(self):
        self.sql(CREATE)
        reader = self.start(ALL, STEPS_TOUCH=str(self.commit_file(0)))
        self.assertEqual(len(self.finish(reader).splitlines()), len(FIRST))


class Crowd(DeltaCase):
    def test_appenders_of_both_engines(self):
        self.sql("CREATE TABLE $t (id BIGINT) USING delta")
        writers = [
            self.start(*(f"INSERT INTO $t VALUES ({who * 10 + i})" for i in range(10)))
            for who in range(3)
        ]
        for id in range(30, 35):
            row = pa.table({"id": [id]})
            write_deltalake(self.path, row, mode="append", storage_options=self.storage_options)
        for writer in writers:
            self.finish(writer)
        self.assertEqual(self.agreed_rows(35), [[{"id": id} for id in range(35)]])

    def test_a_counter_has_each_update_that_succeeded(self):
        self.sql("CREATE TABLE $t USING delta AS SELECT 0 id")
        writers = [self.start(*["UPDATE $t SET id = id + 1"] * 8) for _ in range(3)]
        succeeded = 0
        for writer in writers:
            out, err = writer.communicate()
            succeeded += len(out.splitlines())
            self.assertTrue(writer.returncode == 0 or "DELTA_CONCURRENT" in err, err)
        self.assertGreaterEqual(succeeded, 8)
        self.assertEqual(self.sql(ALL), [(succeeded,)])
