"""Each of minispark and deltalake reads every version that the other wrote."""

import math
from datetime import UTC, date, datetime
from decimal import Decimal
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from delta_case import DeltaCase, in_order
from deltalake import write_deltalake

MOMENT = datetime(2024, 2, 29, 23, 59, 59, 999999)
OLD_MOMENT = datetime(1500, 1, 1, 0, 0, 0, 1)
ODD_TEXTS = ["a b", "a/b=c", "100%", "%41+", "é漢😀", "x:y#z?", "'\"\\", "..", "null", "_x", None]


def all_types():
    def column(kind, first, second):
        return pa.array([first, second, None], kind)

    point = pa.struct([("x", pa.int32()), ("tags", pa.list_(pa.string()))])
    return pa.table(
        {
            "id": pa.array([1, 2, 3], pa.int64()),
            "flag": column(pa.bool_(), True, False),
            "tiny": column(pa.int8(), -128, 127),
            "small": column(pa.int16(), -32768, 32767),
            "whole": column(pa.int32(), -(2**31), 2**31 - 1),
            "big": column(pa.int64(), -(2**63), 2**63 - 1),
            "single": column(pa.float32(), 0.1, -3.4e38),
            "real": column(pa.float64(), 5e-324, math.inf),
            "price": column(pa.decimal128(9, 2), Decimal("1.50"), Decimal("9999999.99")),
            "huge": column(pa.decimal128(38, 18), Decimal("1e-18"), Decimal("9" * 20 + ".5")),
            "text": column(pa.string(), "a", "é" * 100),
            "bytes": column(pa.binary(), b"\x00\xff", b""),
            "day": column(pa.date32(), date(1, 1, 1), date(9999, 12, 31)),
            "moment": column(pa.timestamp("us", "UTC"), OLD_MOMENT, MOMENT),
            "clock": column(pa.timestamp("us"), OLD_MOMENT, MOMENT),
            "list": column(pa.list_(pa.int32()), [1, None], []),
            "map": column(pa.map_(pa.string(), pa.int64()), [("a", 1), ("b", None)], []),
            "point": column(point, {"x": 1, "tags": ["t"]}, {"x": None, "tags": None}),
        }
    )


def partitioned():
    """All columns but the first are for partitioning."""
    count = len(ODD_TEXTS)

    def column(kind, *values):
        return pa.array([(*values, None)[i % (len(values) + 1)] for i in range(count)], kind)

    return pa.table(
        {
            "id": pa.array(range(count), pa.int64()),
            "text": ODD_TEXTS,
            "number": column(pa.int32(), -1, 0),
            "flag": column(pa.bool_(), True, False),
            "real": column(pa.float64(), 1e20, -0.5, math.inf),
            "price": column(pa.decimal128(9, 2), Decimal("1.50")),
            "day": column(pa.date32(), date(1969, 12, 31)),
            "moment": column(pa.timestamp("us", "UTC"), MOMENT, datetime(2000, 1, 1, tzinfo=UTC)),
            "clock": column(pa.timestamp("us"), MOMENT),
        }
    )


def people(*rows):
    return pa.table({"id": [id for id, _ in rows], "name": [name for _, name in rows]})


class WeWrite(DeltaCase):
    def create_from(self, table, clauses=""):
        pq.write_table(table, self.folder / "in.parquet")
        self.sql(
            "SET TIME ZONE 'Asia/Kolkata'",
            "SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MILLIS",
            f"CREATE TABLE $t USING delta {clauses} AS SELECT * FROM parquet.`in.parquet`",
            "UPDATE $t SET id = -id WHERE id = 2",
        )
        first, second = self.agreed_rows()
        self.assertEqual(first, in_order(table))
        self.assertEqual(second[0], next(row for row in first if row["id"] == 2) | {"id": -2})

    def test_all_types(self):
        self.create_from(all_types())

    def test_odd_partition_values(self):
        self.create_from(
            partitioned(), f"PARTITIONED BY ({','.join(partitioned().schema.names[1:])})"
        )

    def test_an_empty_partition_value_is_null(self):
        self.sql(
            "CREATE TABLE $t (p STRING, id INT) USING delta PARTITIONED BY (p)",
            "INSERT INTO $t VALUES ('', 1), ('a', 2)",
            "INSERT OVERWRITE $t PARTITION (p = '') VALUES (3)",
        )
        self.assertEqual(self.agreed_tuples()[1:], [[(None, 1), ("a", 2)], [("a", 2), (None, 3)]])

    def test_a_partition_value_that_spells_hives_null(self):
        self.sql(
            "CREATE TABLE $t USING delta PARTITIONED BY (p) "
            "AS SELECT 1 id, '__HIVE_DEFAULT_PARTITION__' p UNION ALL SELECT 2, NULL"
        )
        self.assertEqual(self.agreed_tuples(), [[(1, "__HIVE_DEFAULT_PARTITION__"), (2, None)]])

    def test_a_history_with_checkpoints(self):
        self.sql(
            "CREATE TABLE $t (id INT, p STRING, v STRING) USING delta PARTITIONED BY (p) "
            "TBLPROPERTIES (delta.checkpointInterval = 3)",
            "INSERT INTO $t VALUES (1, 'a', 'one'), (2, NULL, 'two'), (3, 'a', 'three')",
            "DELETE FROM $t WHERE id = 1",
            "UPDATE $t SET p = 'b' WHERE id = 3",
            "ALTER TABLE $t ADD COLUMNS (at TIMESTAMP_NTZ)",
            "MERGE INTO $t t USING (VALUES (2, 'new'), (4, 'four')) s(id, v) ON t.id = s.id "
            "WHEN MATCHED THEN UPDATE SET v = s.v "
            "WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, v)",
            "INSERT OVERWRITE $t PARTITION (p = 'b') VALUES (5, 'five', NULL)",
            "RESTORE $t TO VERSION AS OF 1",
            "CREATE OR REPLACE TABLE $t USING delta AS SELECT 9L id",
        )
        first = [(1, "a", "one"), (2, None, "two"), (3, "a", "three")]
        merged = [(2, None, "new", None), (3, "b", "three", None), (4, None, "four", None)]
        self.assertEqual(
            self.agreed_tuples(),
            [
                [],
                first,
                first[1:],
                [(2, None, "two"), (3, "b", "three")],
                [(2, None, "two", None), (3, "b", "three", None)],
                merged,
                [merged[0], merged[2], (5, "b", "five", None)],
                first,
                [(9,)],
            ],
        )
        whole = self.agreed_rows()
        for checkpoint in (3, 6):
            for version in range(checkpoint + 1):
                if version < checkpoint:
                    self.commit_file(version).unlink(missing_ok=True)
            self.assertEqual(self.agreed_rows(checkpoint), whole[checkpoint:])

    def test_our_statistics_hide_no_row(self):
        table = all_types()
        pq.write_table(table, self.folder / "in.parquet")
        self.sql(
            "SET spark.sql.files.maxRecordsPerFile=1",
            "CREATE TABLE $t USING delta AS SELECT * FROM parquet.`in.parquet`",
        )
        self.assertEqual(len(self.data_files()), 3)
        for where in (
            "big = 9223372036854775807",
            "real > 1e308",
            "price = CAST('9999999.99' AS DECIMAL(9, 2))",
            f"text = '{'é' * 100}'",
            "day = DATE '9999-12-31'",
            "moment >= '2024-02-29T23:59:59.999999Z'",
            "clock >= '2024-02-29T23:59:59.999999'",
        ):
            self.assertEqual([row["id"] for row in self.their_rows(where=where)], [2], where)


class TheyWrite(DeltaCase):
    def test_all_types(self):
        write_deltalake(self.path, all_types())
        self.theirs().create_checkpoint()
        self.assertEqual(self.agreed_rows(), [in_order(all_types())])

    def test_odd_partition_values(self):
        write_deltalake(self.path, partitioned(), partition_by=partitioned().schema.names[1:])
        self.theirs().create_checkpoint()
        self.environment["TZ"] = "America/New_York"
        self.sql("DELETE FROM $t WHERE text = '100%'")
        rows = in_order(partitioned())
        self.assertEqual(self.agreed_rows(), [rows, [row for row in rows if row["text"] != "100%"]])

    def test_a_history_that_we_continue(self):
        write_deltalake(self.path, people((1, "a"), (2, "b"), (3, "c")))
        write_deltalake(self.path, people((4, "d")), mode="append")
        self.theirs().delete("id = 2")
        self.theirs().update({"name": "'A'"}, predicate="id = 1")
        self.theirs().create_checkpoint()
        self.theirs().merge(
            people((3, "C"), (5, "e")), "s.id = t.id", source_alias="s", target_alias="t"
        ).when_matched_update_all().when_not_matched_insert_all().execute()
        wider = people((6, "f")).append_column("age", [[60]])
        write_deltalake(self.path, wider, mode="append", schema_mode="merge")
        self.theirs().optimize.compact()
        write_deltalake(self.path, pa.table({"id": [7]}), mode="overwrite", schema_mode="overwrite")
        self.sql("RESTORE TABLE $t VERSION AS OF 6", "UPDATE $t SET age = id WHERE id < 4")
        self.theirs().delete("id > 4")
        versions = self.agreed_tuples()
        self.assertEqual(len(versions), 11)
        self.assertEqual(versions[-1], [(1, "A", 1), (3, "C", 3), (4, "d", None)])
        self.assertEqual(
            [(row["version"], row["operation"]) for row in self.records("DESCRIBE HISTORY $t")],
            [(row["version"], row["operation"]) for row in self.theirs().history()],
        )
        for version in range(3):
            self.commit_file(version).unlink()
        self.assertEqual(len(self.agreed_rows(3)), 8)
        self.assert_fails("SELECT * FROM $t VERSION AS OF 2", "DELTA_VERSION_NOT_FOUND", "3 to 10")

    def test_a_checkpoint_in_parts(self):
        for id in range(3):
            write_deltalake(self.path, people((id, "a")), mode="append")
        self.theirs().create_checkpoint()
        whole = self.path / f"_delta_log/{2:020}.checkpoint.parquet"
        rows = pq.read_table(whole)
        whole.unlink()
        count = "SELECT count(*) FROM $t"
        pq.write_table(rows[:2], whole.with_suffix(f".{1:010}.{2:010}.parquet"))
        self.assertEqual(self.sql(count), [(3,)])
        pq.write_table(rows[2:], whole.with_suffix(f".{2:010}.{2:010}.parquet"))
        self.commit_file(0).unlink()
        self.assertEqual(self.sql(count), [(3,)])

    def test_columns_mapped_by_name(self):
        table = pa.table({"id": [1, 2], "p q": ["a", "b"], "s": [{"x": 1}, None]})
        mapped = {"delta.columnMapping.mode": "name"}
        write_deltalake(self.path, table, partition_by=["p q"], configuration=mapped)
        self.assertNotIn("id", pq.read_schema(self.data_files().pop()).names)
        self.assertEqual(self.our_rows([0]), [in_order(table)])
        self.assertEqual(self.sql("SELECT id FROM $t WHERE s.x = 1 AND `p q` = 'a'"), [(1,)])
        self.assert_fails("DELETE FROM $t", "FEATURES_FOR_WRITE", "columnMapping")

    def test_columns_of_type_void(self):
        write_deltalake(self.path, pa.table({"id": [1], "none": [None], "empty": [[]]}))
        self.assertEqual(self.sql("SELECT id, none IS NULL, empty FROM $t"), [(1, True, [])])

    def test_names_that_we_would_not_choose(self):
        write_deltalake(self.path, pa.table({"id": [1], "first name": ["a"]}))
        self.sql("ALTER TABLE $t ADD COLUMN n INT", "RESTORE $t VERSION AS OF 0")
        self.assertEqual(self.agreed_tuples(), [[(1, "a")], [(1, "a", None)], [(1, "a")]])

    def test_their_constraints_hold(self):
        write_deltalake(self.path, people((1, "a")))
        self.theirs().alter.add_constraint({"positive": "id > 0"})
        self.assert_fails("UPDATE $t SET id = 0", "DELTA_VIOLATE_CONSTRAINT", "positive")
        self.sql("INSERT INTO $t VALUES (2, 'b')")
        self.assertEqual(self.agreed_tuples()[2:], [[(1, "a"), (2, "b")]])

    def test_their_statistics_hide_no_row(self):
        table = all_types()
        for row in range(3):
            write_deltalake(self.path, table[row : row + 1], mode="append")
        names = table.schema.names[1:-3]
        queries = [
            f"SELECT id FROM $t WHERE {name} = (SELECT {name} FROM $t WHERE id = {id})"
            for name in names
            for id in (1, 2)
        ]
        self.assertEqual(self.sql(*queries), [(1,), (2,)] * len(names))
        literals = [
            "single = 0.1F",
            "huge = 0.000000000000000001",
            "moment = TIMESTAMP '1500-01-01 00:00:00.000001'",
            f"text = '{'é' * 100}'",
            "huge = 99999999999999999999.5",
            "moment = TIMESTAMP '2024-02-29 23:59:59.999999'",
            "clock = TIMESTAMP_NTZ '2024-02-29 23:59:59.999999'",
        ]
        found = self.sql(*(f"SELECT id FROM $t WHERE {where}" for where in literals))
        self.assertEqual(found, [(1,)] * 3 + [(2,)] * 4)


class Skipping(DeltaCase):
    """Files that need not be read are made unreadable."""

    def check(self):
        for version in (0, 2):
            for file in self.actions(version, "add"):
                (self.path / unquote(file["path"])).write_bytes(b"x" * file["size"])
        wanted = ["p = 1", "id = 15", "id BETWEEN 15 AND 15", "name = 'n15'", "id IN (15, 99)"]
        counts = self.sql(*(f"SELECT count(name) FROM $t WHERE {where}" for where in wanted))
        self.assertEqual(counts, [(10,), (1,), (1,), (1,), (1,)])
        self.assertEqual(self.sql("SELECT name FROM $t WHERE name IS NULL"), [])
        self.assertEqual(self.sql("DELETE FROM $t WHERE id = 15"), [(1,)])
        merge = (
            "MERGE INTO $t t USING (SELECT * FROM range(16, 18)) s ON t.id = s.id AND t.p = 1 "
            "WHEN MATCHED THEN DELETE"
        )
        self.assertEqual(self.sql(merge), [(2, 0, 2, 0)])
        self.assert_fails("SELECT count(name) FROM $t WHERE id = 5", "FAILED_READ_FILE")

    def test_by_our_log(self):
        rows = "SELECT id, format_string('n%02d', id) name, id div 10 p FROM range({}, {}, 1, 1)"
        self.sql(
            "CREATE TABLE $t USING delta PARTITIONED BY (p) AS " + rows.format(0, 10),
            "INSERT INTO $t " + rows.format(10, 20),
            "INSERT INTO $t " + rows.format(20, 30),
        )
        self.check()

    def test_by_their_checkpoint(self):
        for part in range(3):
            table = people(*((id, f"n{id:02}") for id in range(part * 10, part * 10 + 10)))
            table = table.append_column("p", [[part] * 10])
            write_deltalake(self.path, table, mode="append", partition_by=["p"])
        self.theirs().create_checkpoint()
        self.check()
