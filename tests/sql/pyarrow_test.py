"""Parquet that pyarrow writes or reads, against `minispark sql`: pyarrow_test.py BUILD_DIR"""

import json
import os
import subprocess
import sys
import tempfile
import unittest
from datetime import date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc

MINISPARK = Path(sys.argv.pop(1)).resolve() / "bin/minispark"
ROWS = 5000
NOON = datetime(1960, 1, 1, 12)


def column(kind, value_of):
    return pa.array([None if i % 7 == 3 else value_of(i) for i in range(ROWS)], kind)


TABLE = pa.table(
    {
        "id": pa.array(range(ROWS), pa.int32()),
        "u8": column(pa.uint8(), lambda i: i % 256),
        "u32": column(pa.uint32(), lambda i: 2**32 - 1 - i),
        "u64": column(pa.uint64(), lambda i: 2**64 - 1 - i),
        "real": column(pa.float64(), lambda i: i / 4),
        "fee": column(pa.decimal128(9, 2), lambda i: Decimal(i - 99) / 100),
        "text": column(pa.large_string(), lambda i: "é" * (i % 20)),
        "kind": column(pa.string(), lambda i: str(i % 3)).dictionary_encode(),
        "day": column(pa.date32(), lambda i: date(1969, 1, 1) + timedelta(i)),
        "ms": column(pa.timestamp("ms"), lambda i: NOON + timedelta(seconds=i)),
        "ns": column(pa.timestamp("ns"), lambda i: NOON + timedelta(seconds=i)),
        "pair": column(pa.list_(pa.int16()), lambda i: [i, None]),
    }
)
LAYOUTS = {
    "dictionary": {"dictionary_pagesize_limit": 2000, "data_page_size": 500},
    "version_2": {"data_page_version": "2.0", "compression": "gzip", "row_group_size": 700},
    "int96": {"use_deprecated_int96_timestamps": True, "use_dictionary": False},
    "delta": {
        "use_dictionary": False,
        "column_encoding": {
            "id": "DELTA_BINARY_PACKED",
            "u64": "DELTA_BINARY_PACKED",
            "ms": "DELTA_BINARY_PACKED",
            "real": "BYTE_STREAM_SPLIT",
            "text": "DELTA_BYTE_ARRAY",
            "kind": "DELTA_LENGTH_BYTE_ARRAY",
        },
    },
}

# Times in Los Angeles, with the days and microseconds that Spark stores by the old calendar.
JULIAN = [
    ("0001-01-01 00:00:00", -719164, -62135740800000000),
    ("1000-03-01 12:00:00", -354220, -30604536000000000),
    ("1582-10-04 23:59:59", -141428, -12219264001000000),
    ("1582-10-15 00:00:00", -141427, -12219264000000000),
    ("1883-01-01 10:00:00", -31776, -2745381600000000),
    ("1899-12-31 10:00:00", -25568, -2209010400000000),
    ("2024-07-01 12:00:00", 19905, 1719860400000000),
]


def as_text(value):
    if isinstance(value, list):
        return f"[{value[0]}, null]"
    return None if value is None else str(value)


class Parquet(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def sql(self, text, *flags):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MINISPARK_")}
        environment |= {"MINISPARK_STATE_DIR": str(self.folder / "state"), "TZ": "UTC"}
        command = [MINISPARK, "sql", "--format", "json", "-e", text, *flags]
        out = subprocess.check_output(command, env=environment, text=True, timeout=60)
        return [json.loads(line) for line in out.splitlines()]

    def test_reads_each_layout(self):
        columns = ", ".join(f"string({name}) AS {name}" for name in TABLE.column_names)
        rows = [{k: as_text(v) for k, v in row.items()} for row in TABLE.to_pylist()]
        for name, layout in LAYOUTS.items():
            path = self.folder / f"{name}.parquet"
            pq.write_table(TABLE, path, **layout)
            for step in (1, 2, 97):
                with self.subTest(name, step=step):
                    got = self.sql(f"SELECT {columns} FROM parquet.`{path}` WHERE id % {step} = 0")
                    got.sort(key=lambda row: int(row["id"]))
                    for actual, expected in zip(got, rows[::step], strict=True):
                        self.assertEqual(actual, expected)

    def test_pyarrow_reads_what_is_written(self):
        source, copy = self.folder / "in.parquet", self.folder / "copy"
        pq.write_table(TABLE, source)
        query = f"SELECT * FROM parquet.`{source}`"
        self.sql(f"CREATE TABLE t USING parquet LOCATION '{copy}' AS {query}")
        written = pq.read_table(copy, page_checksum_verification=True).sort_by("id")
        self.assertTrue(written.cast(TABLE.schema).drop("kind").equals(TABLE.drop("kind")))
        self.assertEqual(written["kind"].to_pylist(), TABLE["kind"].to_pylist())

    def test_rebases_old_dates_as_the_footer_or_the_option_says(self):
        days = pa.array([day for _, day, _ in JULIAN], pa.date32())
        moments = pa.array([micros for _, _, micros in JULIAN], pa.timestamp("us", "UTC"))
        table = pa.table({"day": days, "at": moments, "days": [[day] for day in days]})
        meant = [{"day": text[:10], "at": text, "item": text[:10]} for text, _, _ in JULIAN]
        version, zone = "org.apache.spark.version", "America/Los_Angeles"
        flagged = {version: "3.5.0", "org.apache.spark.legacyDateTime": ""}

        def read(notes, options="", int96=False, where="true"):
            path = self.folder / "old.parquet"
            noted = table.replace_schema_metadata(notes)
            pq.write_table(noted, path, row_group_size=1, use_deprecated_int96_timestamps=int96)
            return self.sql(
                f"CREATE TEMP VIEW old USING parquet OPTIONS (path '{path}' {options});"
                f"SELECT day, string(at) AS at, days[0] AS item FROM old WHERE {where}",
                f"--conf=spark.sql.session.timeZone={zone}",
            )

        self.assertEqual(read({version: "2.4.8"}), meant)
        self.assertEqual(read({version: "2.4.8"}, int96=True), meant)
        self.assertEqual(read(flagged, where="day = '1000-03-01'"), meant[1:2])
        self.assertEqual(read({}, ", datetimeRebaseMode 'legacy'"), meant)
        self.assertEqual(read({})[1]["day"], "1000-03-07")
        self.assertEqual(read({version: "3.5.0"}, ", datetimeRebaseMode 'legacy'"), read({}))
        self.assertEqual(read(flagged, int96=True)[1]["at"], read({})[1]["at"])
        with self.assertRaises(subprocess.CalledProcessError):
            read({}, ", datetimeRebaseMode 'exception'")

    def test_orc_has_sparks_julian_days(self):
        days = ", ".join(f"DATE '{text[:10]}'" for text, _, _ in JULIAN)
        self.sql(f"CREATE TABLE t USING orc LOCATION '{self.folder}/t' AS VALUES {days}")
        written = orc.read_table(next(self.folder.glob("t/part-*")))
        self.assertEqual(written[0].cast("int32").to_pylist(), [day for _, day, _ in JULIAN])

    def test_column_metadata_in_sparks_schema_survives_a_copy(self):
        key = b"org.apache.spark.sql.parquet.row.metadata"
        field = {"name": "n", "type": "long", "nullable": True, "metadata": {"unit": ["kg"]}}
        schema = {"type": "struct", "fields": [field]}
        source, copy = self.folder / "in.parquet", self.folder / "copy"
        pq.write_table(pa.table({"n": [1]}, metadata={key: json.dumps(schema)}), source)
        self.sql(f"CREATE TABLE t LOCATION '{copy}' AS SELECT n FROM parquet.`{source}`")
        written = pq.read_metadata(next(copy.glob("part-*")))
        self.assertEqual(json.loads(written.metadata[key]), schema)


if __name__ == "__main__":
    unittest.main()
