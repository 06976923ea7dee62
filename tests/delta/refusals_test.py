"""What minispark cannot do to a table is an error that names it, and changes nothing."""

import json

import pyarrow as pa
from delta_case import UNGUARDED, DeltaCase
from deltalake import write_deltalake

ALL = "SELECT * FROM $t"
INSERT = "INSERT INTO $t VALUES (2)"


def protocol(readers=(), writers=()):
    features = {"readerFeatures": [*readers], "writerFeatures": [*readers, *writers]}
    return {"protocol": {"minReaderVersion": 3, "minWriterVersion": 7, **features}}


class Refusals(DeltaCase):
    def setUp(self):
        super().setUp()
        write_deltalake(self.path, pa.table({"id": [1]}))

    def metadata(self, notes=None, **changes):
        metadata = self.actions(0, "metaData")[0] | changes
        schema = json.loads(metadata["schemaString"])
        schema["fields"][0]["metadata"] = notes or {}
        return {"metaData": metadata | {"schemaString": json.dumps(schema)}}

    def test_features_for_readers(self):
        file = self.actions(0, "add")[0]
        vector = {"storageType": "i", "pathOrInlineDv": "x", "sizeInBytes": 1, "cardinality": 1}
        by_id = self.metadata(configuration={"delta.columnMapping.mode": "id"})
        for name, *actions in [
            ("v2Checkpoint", protocol(["v2Checkpoint"])),
            ("typeWidening", protocol(["typeWidening"])),
            ("fromTheFuture", protocol(["fromTheFuture"])),
            ("reader version 4", {"protocol": {"minReaderVersion": 4, "minWriterVersion": 7}}),
            ("columnMapping in the mode 'id'", protocol(["columnMapping"]), by_id),
            (
                "deletionVectors",
                protocol(["deletionVectors"]),
                {"remove": file},
                {"add": file | {"deletionVector": vector}},
            ),
        ]:
            self.commit(1, *actions)
            self.assert_fails("SELECT count(*) FROM $t", name)
        self.assertEqual(self.sql(ALL + " VERSION AS OF 0"), [(1,)])

    def test_features_for_writers(self):
        feed = self.metadata(configuration={"delta.enableChangeDataFeed": "true"})
        generated = self.metadata({"delta.generationExpression": "1"})
        for name, *actions in [
            ("rowTracking", protocol(writers=["rowTracking"])),
            ("deletionVectors", protocol(["deletionVectors"])),
            ("changeDataFeed", protocol(writers=["changeDataFeed"]), feed),
            ("generatedColumns", protocol(writers=["generatedColumns"]), generated),
        ]:
            self.commit(1, *actions)
            self.assert_failed(writer := self.start(ALL, INSERT), "FEATURES_FOR_WRITE", name)
            self.assertEqual(writer.communicate()[0], '{"id":1}\n')
        self.assert_fails("VACUUM $t", "generatedColumns")
        self.assertFalse(self.commit_file(2).exists())

    def test_a_damaged_log(self):
        self.commit_file(1).write_text('{"commitInfo":{}}\n{"add":{"path":')
        self.assert_fails(ALL, "Line 2", self.commit_file(1).name)
        self.commit_file(1).rename(self.commit_file(2))
        self.assert_fails(INSERT, "DELTA_VERSIONS_NOT_CONTIGUOUS", self.commit_file(1).name)

    def test_a_vacuumed_version(self):
        self.sql("INSERT OVERWRITE $t VALUES (2)", UNGUARDED, "VACUUM $t RETAIN 0 HOURS")
        self.assert_fails(
            "SELECT count(*) FROM $t VERSION AS OF 0", "DELTA_FILE_NOT_FOUND", "VACUUM"
        )
        self.assert_fails("RESTORE $t TO VERSION AS OF 0", "DELTA_FILE_NOT_FOUND")
        self.assertEqual(self.sql(ALL), [(2,)])

    def test_statements(self):
        (self.folder / "plain").mkdir()
        (self.folder / "plain/notes.txt").write_text("mine")
        new = "CREATE TABLE delta.`./new` "
        merge = "MERGE INTO $t t USING (VALUES (1), (1)) s(id) ON t.id = s.id WHEN MATCHED THEN "
        for statement, *parts in [
            (ALL + " VERSION AS OF 1", "DELTA_VERSION_NOT_FOUND", "0 to 0"),
            (ALL + " TIMESTAMP AS OF '2001-01-01'", "before the oldest"),
            (ALL + " TIMESTAMP AS OF 'noon'", "DELTA_TIMESTAMP_INVALID"),
            ("SELECT * FROM delta.`./plain`", "DELTA_MISSING_DELTA_TABLE"),
            ("INSERT INTO delta.`./nowhere` VALUES (1)", "PATH_NOT_FOUND"),
            ("CREATE TABLE delta.`./plain` (id INT) USING delta", "NON_EMPTY_LOCATION"),
            ("CREATE TABLE $t (id INT) USING delta", "TABLE_OR_VIEW_ALREADY_EXISTS"),
            (new + "USING delta AS SELECT 1 + 1", "INVALID_CHARACTERS_IN_COLUMN_NAMES"),
            (new + "(id INT DEFAULT 1) USING delta", "allowColumnDefaults"),
            (new + "USING delta AS SELECT INTERVAL 1 DAY i", "DELTA_UNSUPPORTED_DATA_TYPES"),
            (
                "ALTER TABLE $t SET TBLPROPERTIES (delta.enableDeletionVectors = true)",
                "deletionVectors",
            ),
            ("ALTER TABLE $t SET TBLPROPERTIES (delta.checkpointInterval = 0)", "positive"),
            ("CREATE TABLE p (id INT); DELETE FROM p", "needs a Delta table"),
            ("SELECT * FROM p VERSION AS OF 0", "UNSUPPORTED_FEATURE.TIME_TRAVEL"),
            ("VACUUM $t RETAIN 167 HOURS", "RETENTION_PERIOD_TOO_SHORT", "168 hours"),
            ("UPDATE $t SET nothing = 1", "UNRESOLVED_COLUMN", "nothing"),
            ("UPDATE $t SET id = 1, ID = 2", "DELTA_CONFLICT_SET_COLUMN"),
            ("UPDATE $t SET id = 'x'", "CAST_INVALID_INPUT"),
            ("UPDATE $t SET id = max(id)", "DELTA_AGGREGATION_NOT_SUPPORTED"),
            ("DELETE FROM $t WHERE rand() < 2", "NON_DETERMINISTIC"),
            (
                "DELETE FROM $t x WHERE id = (SELECT id FROM $t WHERE id = x.id LIMIT 1)",
                "DELTA_UNSUPPORTED_SUBQUERY",
            ),
            ("ALTER TABLE $t ADD CONSTRAINT c CHECK (id > 0)", "UNSUPPORTED", "constraints"),
            ("CREATE TABLE u (n INT GENERATED ALWAYS AS (1))", "UNSUPPORTED", "generated"),
            ("CREATE TABLE u (n INT) USING delta CLUSTER BY (n)", "UNSUPPORTED", "CLUSTER BY"),
            ("CREATE TABLE u SHALLOW CLONE $t", "UNSUPPORTED", "CLONE"),
            ("CONVERT TO DELTA parquet.`p`", "UNSUPPORTED", "CONVERT TO DELTA"),
            ("REPLACE TABLE $t (n INT) USING delta", "UNSUPPORTED", "CREATE OR REPLACE"),
            (merge + "UPDATE SET *", "DELTA_MULTIPLE_SOURCE_ROW_MATCHING_TARGET_ROW_IN_MERGE"),
            (merge + "DELETE WHEN MATCHED THEN DELETE", "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION"),
            ("INSERT INTO $t REPLACE WHERE id = 1 SELECT 2", "DELTA_REPLACE_WHERE_MISMATCH"),
            ("INSERT INTO $t BY NAME SELECT 2 id, 3 more", "DELTA_METADATA_MISMATCH"),
            (
                f"INSERT OVERWRITE DIRECTORY '{self.path}' USING csv SELECT 2",
                "DELTA_INVALID_FORMAT",
            ),
            ("ALTER TABLE $t SET TBLPROPERTIES (delta.minWriterVersion = 5)", "must be 2"),
            ("DELETE FROM $t WHERE clause = 1", "UNRESOLVED_COLUMN", "[`id`]"),
            (merge + "UPDATE SET id = hash(*)", "before `*`"),
            ("OPTIMIZE $t", "does not support OPTIMIZE"),
        ]:
            with self.subTest(statement):
                self.assert_fails(statement, *parts)
        self.assertEqual((self.agreed_tuples(), len(self.data_files())), ([[(1,)]], 1))
        self.assertFalse((self.folder / "new").exists())

    def test_the_log_holds_only_valid_utf8(self):
        self.sql(
            "CREATE OR REPLACE TABLE $t (s STRING, p STRING) USING delta PARTITIONED BY (p)",
            "INSERT INTO $t VALUES (string(X'C341'), 'a')",
        )
        self.assertEqual(self.theirs().version(), self.sql("DESCRIBE HISTORY $t")[0][0])
        self.assert_fails("INSERT INTO $t VALUES ('a', string(X'C341'))", "INVALID_PARTITION_VALUE")

    def test_append_only_and_not_null(self):
        self.sql(
            "CREATE OR REPLACE TABLE $t (id INT NOT NULL, s STRUCT<x: INT NOT NULL>) USING delta "
            "TBLPROPERTIES (delta.appendOnly = true)",
            "INSERT INTO $t VALUES (1, NULL)",
        )
        self.assert_fails("INSERT INTO $t VALUES (NULL, NULL)", "NOT_NULL_CONSTRAINT", "`id`")
        self.assert_fails("INSERT INTO $t SELECT 2, struct(int(NULL))", "NOT_NULL", "`s.x`")
        self.assert_fails("DELETE FROM $t", "DELTA_CANNOT_MODIFY_APPEND_ONLY")
        self.assertEqual(self.sql(ALL), [(1, None)])
