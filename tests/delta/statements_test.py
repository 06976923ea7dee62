"""What each statement does to a Delta table."""

import os
import re
import time
from pathlib import Path

import pyarrow as pa
from delta_case import UNGUARDED, DeltaCase
from deltalake import write_deltalake

from process_case import BUILD

CREATE = (
    "CREATE TABLE $t USING delta PARTITIONED BY (p) "
    "AS SELECT * FROM VALUES (1, 'a', 10), (2, 'a', NULL), (3, 'b', 30) AS t(id, p, n)"
)
A, B, C = (1, "a", 10), (2, "a", None), (3, "b", 30)
ALL = "SELECT * FROM $t ORDER BY id"
DAY_SECONDS = 86400


class RowChanges(DeltaCase):
    def check(self, *cases):
        """Each case has a statement, its result, and the rows it makes of the first version."""
        statements, expected = [CREATE], []
        for statement, result, rows in cases:
            statements += [statement, ALL, "RESTORE $t TO VERSION AS OF 0"]
            expected.append([*result, *rows])
        outcomes = [[]]
        for record in self.records(*statements):
            if "num_restored_files" in record:
                outcomes.append([])
            else:
                outcomes[-1].append(tuple(record.values()))
        for case, outcome, wanted in zip(cases, outcomes[:-1], expected, strict=True):
            self.assertEqual(outcome, wanted, case[0])

    def test_delete(self):
        self.check(
            ("DELETE FROM $t WHERE n < 20", [(1,)], [B, C]),
            ("DELETE FROM $t x WHERE x.p = 'a'", [(2,)], [C]),
            ("DELETE FROM $t WHERE NULL", [(0,)], [A, B, C]),
            ("DELETE FROM $t", [(3,)], []),
            ("TRUNCATE TABLE $t", [], []),
            ("DELETE FROM $t WHERE n = (SELECT max(n) FROM $t)", [(1,)], [A, B]),
            ("DELETE FROM $t WHERE n NOT IN (SELECT 10)", [(1,)], [A, B]),
            ("DELETE FROM $t WHERE n IN (SELECT 10 UNION SELECT NULL)", [(1,)], [B, C]),
            (
                "DELETE FROM $t x WHERE EXISTS (SELECT * FROM $t WHERE p = x.p AND id < x.id)",
                [(1,)],
                [A, C],
            ),
        )

    def test_update(self):
        self.check(
            ("UPDATE $t SET id = n, n = id WHERE n > 20", [(1,)], [A, B, (30, "b", 3)]),
            ("UPDATE $t AS x SET x.p = NULL WHERE id = 1", [(1,)], [(1, None, 10), B, C]),
            ("UPDATE $t SET n = 6 / (id - 1) WHERE id > 1", [(2,)], [A, (2, "a", 6), (3, "b", 3)]),
            (
                "UPDATE $t SET n = (SELECT sum(n) FROM $t) WHERE id = 2",
                [(1,)],
                [A, (2, "a", 40), C],
            ),
        )

    def test_merge(self):
        merge = "MERGE INTO $t t USING (VALUES (1, 'x', 5), (3, 'b', 6), (4, 'c', 7)) s(id, p, n) "
        on = merge + "ON t.id = s.id "
        new = (4, "c", 7)
        self.check(
            (
                on + "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
                [(3, 2, 0, 1)],
                [(1, "x", 5), B, (3, "b", 6), new],
            ),
            (
                on + "WHEN MATCHED AND s.n = 5 THEN DELETE "
                "WHEN MATCHED THEN UPDATE SET t.n = t.n + s.n "
                "WHEN NOT MATCHED BY TARGET AND n > 7 THEN INSERT * "
                "WHEN NOT MATCHED THEN INSERT (n, id) VALUES (-n, id) "
                "WHEN NOT MATCHED BY SOURCE THEN UPDATE SET n = id",
                [(4, 2, 1, 1)],
                [(2, "a", 2), (3, "b", 36), (4, None, -7)],
            ),
            (on + "WHEN NOT MATCHED BY SOURCE THEN DELETE", [(1, 0, 1, 0)], [A, C]),
            (on + "WHEN NOT MATCHED THEN INSERT *", [(1, 0, 0, 1)], [A, B, C, new]),
            (merge + "ON t.id < s.id WHEN MATCHED THEN DELETE", [(3, 0, 3, 0)], []),
            (
                "MERGE INTO $t t USING $t s ON t.id = s.id + 1 "
                "WHEN MATCHED THEN UPDATE SET n = s.n",
                [(2, 2, 0, 0)],
                [A, (2, "a", 10), (3, "b", None)],
            ),
            (
                "MERGE WITH SCHEMA EVOLUTION INTO $t t USING (SELECT 1 id, true more) s "
                "ON t.id = s.id WHEN MATCHED THEN UPDATE SET *",
                [(1, 1, 0, 0)],
                [(*A, True), (*B, None), (*C, None)],
            ),
        )

    def test_a_star_stands_for_the_columns_that_the_user_knows(self):
        merge = "MERGE INTO $t t USING (VALUES (1, 'a', 10), (3, 'b', 6), (4, 'c', 7)) s(id, p, n) "
        self.check(
            (
                merge + "ON t.id = s.id WHEN MATCHED AND hash(t.*) != hash(s.*) THEN UPDATE SET * "
                "WHEN NOT MATCHED THEN INSERT (id, p) VALUES (id, concat_ws('-', *)) "
                "WHEN NOT MATCHED BY SOURCE THEN UPDATE SET p = concat_ws('-', *)",
                [(3, 2, 0, 1)],
                [A, (2, "2-a", None), (3, "b", 6), (4, "4-c-7", None)],
            ),
            ("DELETE FROM $t WHERE concat_ws('-', *) = '1-a-10'", [(1,)], [B, C]),
        )

    def test_a_with_clause(self):
        one = "WITH one AS (SELECT 1 id), two AS (SELECT id + 1 id FROM one) "
        self.check(
            (one + "DELETE FROM $t WHERE id IN (TABLE two)", [(1,)], [A, C]),
            (one + "UPDATE $t SET n = (TABLE two) WHERE id = 1", [(1,)], [(1, "a", 2), B, C]),
            (
                one + "MERGE INTO $t t USING two ON t.id = two.id WHEN MATCHED THEN DELETE "
                "WHEN NOT MATCHED BY SOURCE AND id IN (TABLE one) THEN DELETE",
                [(2, 0, 2, 0)],
                [C],
            ),
        )

    def test_overwrites(self):
        new = (4, "a", 0)
        self.check(
            ("INSERT OVERWRITE $t SELECT * FROM $t WHERE id = 1", [], [A]),
            ("INSERT OVERWRITE $t PARTITION (p = 'a') VALUES (4, 0)", [], [C, new]),
            ("INSERT INTO $t REPLACE WHERE id > 1 VALUES (4, 'a', 0)", [], [A, new]),
            ("INSERT INTO $t BY NAME SELECT 0 n, 'a' p, 4L id", [], [A, B, C, new]),
            (
                "SET spark.sql.sources.partitionOverwriteMode=dynamic;"
                "INSERT OVERWRITE $t VALUES (4, 'a', 0)",
                [("spark.sql.sources.partitionOverwriteMode", "dynamic")],
                [C, new],
            ),
        )

    def test_fields_of_structs_go_by_name(self):
        rows = self.sql(
            "CREATE TABLE $t (id INT, s STRUCT<a: INT, b: STRING>) USING delta",
            "INSERT INTO $t BY NAME SELECT 1 id, named_struct('b', 'x', 'a', 1) s",
            "INSERT INTO $t BY NAME SELECT 2 id, named_struct('b', 'y') s",
            "UPDATE $t SET s.a = id * 10 WHERE id = 2",
            ALL,
        )
        self.assertEqual(rows[1:], [(1, {"a": 1, "b": "x"}), (2, {"a": 20, "b": "y"})])

    def test_fields_that_a_value_lacks_are_not_lost(self):
        merge = (
            "INTO $t t USING (SELECT 1 id, named_struct('b', named_struct('d', 5, 'e', 6)) s) u "
            "ON t.id = u.id WHEN MATCHED THEN UPDATE SET *"
        )
        self.sql(
            "CREATE TABLE $t USING delta "
            "AS SELECT 1 id, named_struct('a', 1, 'b', named_struct('c', 2, 'd', 3)) s"
        )
        self.assert_fails("MERGE " + merge, "DELTA_UPDATE_SCHEMA_MISMATCH_EXPRESSION", "`a`")
        self.assert_fails("UPDATE $t SET s.b = named_struct('d', 1)", "lacks the field `c`")
        rows = self.sql("MERGE WITH SCHEMA EVOLUTION " + merge, ALL)
        self.assertEqual(rows[1], (1, {"a": 1, "b": {"c": 2, "d": 5, "e": 6}}))

    def test_a_random_subquery_is_drawn_once(self):
        deleted, left = self.sql(
            "CREATE TABLE $t USING delta AS SELECT * FROM range(0, 1000, 1, 20)",
            "DELETE FROM $t WHERE id IN (SELECT id FROM $t ORDER BY uuid() LIMIT 15)",
            "SELECT count(*) FROM $t",
        )
        self.assertEqual((deleted, left), ((15,), (985,)))

    def test_a_random_source_is_drawn_once(self):
        counts, totals = self.sql(
            "CREATE TABLE $t USING delta AS SELECT id, 0 n FROM range(1000)",
            "MERGE INTO $t t USING "
            "(SELECT id, 1 n, NULL nothing FROM range(2000) WHERE uuid() < '8') s "
            "ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *",
            "SELECT sum(n), count(DISTINCT id), count(*) FROM $t",
        )
        self.assertEqual(totals, (counts[0], 1000 + counts[3], 1000 + counts[3]))
        self.assertEqual(
            [path.name for path in self.path.iterdir() if path.is_dir()], ["_delta_log"]
        )

    def test_a_random_source_keeps_its_microseconds(self):
        rows = self.sql(
            "CREATE TABLE $t (at TIMESTAMP) USING delta",
            "SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MILLIS",
            "MERGE INTO $t USING (SELECT timestamp_micros(123456) at, rand() r) ON false "
            "WHEN NOT MATCHED THEN INSERT *",
            "SELECT unix_micros(at) FROM $t",
        )
        self.assertEqual(rows[-1], (123456,))

    def test_a_merge_leaves_one_file_in_each_of_many_partitions(self):
        rows = self.sql(
            "SET spark.sql.files.maxPartitionBytes=1k",
            "SET spark.sql.adaptive.enabled=false",
            "SET spark.sql.autoBroadcastJoinThreshold=-1",
            "SET spark.sql.shuffle.partitions=8",
            "CREATE TABLE $t USING delta PARTITIONED BY (p) "
            "AS SELECT id, id % 20 p FROM range(0, 2000, 1, 1)",
            "MERGE INTO $t t USING range(0, 2000, 3) s ON t.id = s.id WHEN MATCHED THEN DELETE",
            "SELECT count(*) FROM $t",
        )
        self.assertEqual((rows[-1], len(self.actions(1, "add"))), ((1333,), 20))

    def test_on_a_cluster(self):
        self.start_cluster()
        self.settings["spark.sql.autoBroadcastJoinThreshold"] = -1
        rows = self.sql(
            "CREATE TABLE $t USING delta AS SELECT id, 1L n FROM range(0, 600000, 1, 2)",
            "MERGE INTO $t t USING (SELECT id, 5 n FROM range(0, 900000, 3)) s ON t.id = s.id "
            "WHEN MATCHED AND t.id % 2 = 0 THEN DELETE WHEN MATCHED THEN UPDATE SET * "
            "WHEN NOT MATCHED THEN INSERT *",
            "SELECT count(DISTINCT id), sum(n) FROM $t",
        )
        self.assertEqual(rows, [(300000, 100000, 100000, 100000), (600000, 1400000)])


class Versions(DeltaCase):
    def test_time_travel(self):
        self.sql(CREATE, "DELETE FROM $t WHERE id = 1", "DELETE FROM $t WHERE id = 2")
        for version in range(3):
            os.utime(self.commit_file(version), (0, 1704067200 + version * DAY_SECONDS))
        counts = {
            "VERSION AS OF 0": 3,
            "FOR SYSTEM_VERSION AS OF '1' x": 2,
            "TIMESTAMP AS OF '2024-01-02 05:29:59.999'": 3,
            "TIMESTAMP AS OF '2024-01-02 05:30:00' AS x": 2,
            "FOR SYSTEM_TIME AS OF TIMESTAMP '2024-01-02 00:00:00Z' + INTERVAL 1 DAY": 1,
            "TIMESTAMP AS OF DATE '2024-01-03' WHERE true": 2,
            "version": 1,
            "timestamp WHERE timestamp.id = 3": 1,
        }
        self.environment["TZ"] = "Asia/Kolkata"
        self.assertEqual(
            self.sql(*(f"SELECT count(*) FROM $t {clause}" for clause in counts)),
            [(count,) for count in counts.values()],
        )
        self.assert_fails("SELECT * FROM $t TIMESTAMP AS OF '2024-01-04'", "after the newest")
        self.assertEqual(self.sql("RESTORE $t TO TIMESTAMP AS OF '2024-01-02'", ALL)[1:], [A, B, C])
        restore, delete = self.records(f"DESCRIBE HISTORY '{self.path}' LIMIT 2")
        self.assertEqual((restore["version"], restore["operation"]), (3, "RESTORE"))
        self.assertEqual(delete["operationMetrics"]["numDeletedRows"], "1")
        self.assertEqual(delete["operationParameters"], {"predicate": '["id = 2"]'})
        self.assertTrue(delete["timestamp"].startswith("2024-01-03"), delete)

    def test_vacuum_keeps_what_is_recent_or_hidden(self):
        self.sql(CREATE, "DELETE FROM $t WHERE p = 'b'")
        old, young, hidden = (self.path / name for name in ("p=a/old", "young", "_notes/old"))
        hidden.parent.mkdir()
        for path in (old, young, hidden):
            path.touch()
        files = self.data_files()
        for path in (old, hidden, *files):
            os.utime(path, (0, time.time() - 8 * DAY_SECONDS))
        self.assertEqual(self.sql("VACUUM $t DRY RUN"), [(f"file:{old}",)])
        self.assertTrue(old.exists())
        self.sql("VACUUM $t")
        self.assertEqual([path.exists() for path in (old, young, hidden)], [False, True, True])
        self.assertEqual(self.agreed_tuples(), [[A, B, C], [A, B]])
        self.assertEqual(self.sql(UNGUARDED, "VACUUM $t RETAIN 0 HOURS", ALL)[2:], [A, B])
        self.assertEqual(self.data_files(), {path for path in files if path.parent.name == "p=a"})

    def test_vacuum_retains_for_longer_than_a_checkpoint_remembers(self):
        self.sql(
            "CREATE TABLE $t USING delta TBLPROPERTIES (delta.checkpointInterval = 1, "
            "delta.deletedFileRetentionDuration = 'interval 0 hours') AS SELECT 1 id",
            "DELETE FROM $t",
            "INSERT INTO $t VALUES (2)",
        )
        for path in self.data_files():
            os.utime(path, (0, 0))
        self.sql("VACUUM $t RETAIN 1 HOURS")
        self.assertEqual(self.agreed_tuples(), [[(1,)], [], [(2,)]])

    def test_the_example_compares_versions(self):
        self.sql(
            CREATE,
            "UPDATE $t SET n = 20, p = 'z' WHERE id = 2",
            "INSERT INTO $t REPLACE WHERE id > 2 VALUES (4, 'b', 30)",
        )
        out = self.finish(self.launch(self.path, "0", "2", program=BUILD / "examples/version_diff"))
        rows = [re.findall(r"[\w,]+", line) for line in out.splitlines() if line.startswith("|")]
        self.assertEqual(
            rows[1:], [["2", "changed", "p,n"], ["3", "removed", "NULL"], ["4", "added", "NULL"]]
        )


class Catalog(DeltaCase):
    def test_a_managed_table(self):
        self.sql(
            "CREATE TABLE t (p STRING, id INT NOT NULL) USING delta PARTITIONED BY (p) COMMENT 'c'",
            "INSERT INTO t PARTITION (p = 'a') VALUES (1)",
            "ALTER TABLE t ADD COLUMN n INT",
            "ALTER TABLE t ALTER COLUMN n COMMENT 'more'",
            "ALTER TABLE t SET TBLPROPERTIES (team = 'me')",
            "ALTER TABLE t RENAME TO u",
            "UPDATE default.u SET u.n = 5 WHERE default.u.id = 1",
            "CREATE VIEW old AS SELECT * FROM u VERSION AS OF 1",
        )
        self.assertEqual(self.sql("TABLE u", "TABLE old"), [("a", 1, 5), ("a", 1)])
        self.assertEqual(
            self.sql("DESCRIBE u", "SHOW TBLPROPERTIES u"),
            [
                ("p", "string", None),
                ("id", "int", None),
                ("n", "int", "more"),
                ("# Partition Information", "", ""),
                ("# col_name", "data_type", "comment"),
                ("p", "string", None),
                ("team", "me"),
            ],
        )
        (detail,) = self.records("DESCRIBE DETAIL u")
        self.assertEqual((detail["description"], detail["numFiles"]), ("c", 1))
        self.path = Path(detail["location"].removeprefix("file:"))
        self.assertEqual(len(self.agreed_rows()), 6)
        again = ["CREATE TABLE u USING delta AS SELECT 7 id", "TABLE u"]
        self.assertEqual(self.sql("TABLE u", "DROP TABLE u", *again), [("a", 1, 5), (7,)])

    def test_an_external_table_follows_its_log(self):
        write_deltalake(self.path, pa.table({"id": [1]}))
        self.sql(f"CREATE TABLE t USING delta LOCATION '{self.path}'")
        write_deltalake(
            self.path, pa.table({"id": [2], "n": [3]}), mode="append", schema_mode="merge"
        )
        rows = self.sql(
            "CACHE TABLE t",
            f"CREATE TEMP VIEW v USING delta OPTIONS (path '{self.path}')",
            "DELETE FROM v WHERE id = 1",
            "TABLE t",
            "SELECT _metadata.file_name LIKE '%.parquet', input_file_name() != '' FROM v",
            "DROP TABLE t",
            ALL,
        )
        self.assertEqual(rows, [(1,), (2, 3), (True, True), (2, 3)])

    def test_a_table_that_is_replaced_keeps_its_history(self):
        rows = self.sql(
            "CREATE TABLE t USING delta AS SELECT 1 id",
            "CREATE OR REPLACE TABLE t AS SELECT 2 id",
            "SELECT * FROM t VERSION AS OF 0 UNION ALL TABLE t ORDER BY id",
        )
        self.assertEqual(rows, [(1,), (2,)])

    def test_properties_and_notes_from_the_session(self):
        prefix = "SET spark.databricks.delta."
        *_, history, detail = self.records(
            prefix + "commitInfo.userMetadata=nightly",
            prefix + "properties.defaults.appendOnly=true",
            prefix + "properties.defaults.checkpointInterval=5",
            "CREATE TABLE $t (id INT) USING delta TBLPROPERTIES (delta.checkpointInterval = 7, "
            "delta.minReaderVersion = 1, delta.minWriterVersion = 2, "
            "delta.enableInCommitTimestamps = false)",
            "DESCRIBE HISTORY $t",
            "DESCRIBE DETAIL $t",
        )
        self.assertEqual(history["userMetadata"], "nightly")
        self.assertEqual(detail["properties"]["delta.appendOnly"], "true")
        self.assertEqual(detail["properties"]["delta.checkpointInterval"], "7")
        self.assertEqual(self.sql(f"SELECT * FROM $t TIMESTAMP AS OF '{history['timestamp']}'"), [])

    def test_the_manual(self):
        manual = (Path(__file__).parents[2] / "docs/delta.md").read_text()
        blocks = re.findall(r"```sql\n(.*?)```", manual, re.DOTALL)
        self.sql("".join(blocks).replace("/data/", f"{self.folder}/"))
        self.assertEqual(self.sql("SELECT id FROM orders ORDER BY id"), [(1,), (2,)])
