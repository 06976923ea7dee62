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


def as_text(value):
    if isinstance(value, list):
        return f"[{value[0]}, null]"
    return None if value is None else str(value)


class Parquet(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def sql(self, text):
        environment = {k: v for k, v in os.environ.items() if not k.startswith("MINISPARK_")}
        environment |= {"MINISPARK_STATE_DIR": str(self.folder / "state"), "TZ": "UTC"}
        command = [MINISPARK, "sql", "--format", "json", "-e", text]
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


if __name__ == "__main__":
    unittest.main()
