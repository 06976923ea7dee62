"""Parquet that pyarrow writes or reads, against `minispark sql`."""

import json
import random
import zlib
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import orc

from process_case import ProcessCase

ROWS = 5000
SEEDS = 16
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


LEAVES = {
    pa.bool_(): lambda rng: rng.random() < 0.5,
    pa.int16(): lambda rng: rng.randrange(-5, 5),
    pa.int64(): lambda rng: rng.randrange(-(2**63), 2**63),
    pa.float64(): lambda rng: rng.random(),
    pa.string(): lambda rng: "é" * rng.randrange(20),
    pa.binary(3): lambda rng: rng.randbytes(3),
    pa.decimal128(25, 2): lambda rng: Decimal(rng.randrange(-(10**24), 10**24)) / 100,
}
OTHER_ENCODINGS = {
    "BOOLEAN": ["RLE"],
    "INT32": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "INT64": ["DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT"],
    "DOUBLE": ["BYTE_STREAM_SPLIT"],
    "BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "DELTA_LENGTH_BYTE_ARRAY"],
    "FIXED_LEN_BYTE_ARRAY": ["DELTA_BYTE_ARRAY", "BYTE_STREAM_SPLIT"],
}


def random_field(rng, name, depth):
    shape = rng.choice(["list", "struct", "map", "leaf"]) if depth else "leaf"
    if shape == "list":
        kind = pa.list_(random_field(rng, "element", depth - 1))
    elif shape == "struct":
        kind = pa.struct([random_field(rng, f, depth - 1) for f in "abc"[: rng.randint(1, 3)]])
    elif shape == "map":
        kind = pa.map_(pa.string(), random_field(rng, "value", depth - 1))
    else:
        kind = rng.choice(list(LEAVES))
    return pa.field(name, kind, nullable=rng.random() < 0.7)


def random_value(rng, field, null_rate):
    kind, length = field.type, rng.choice([0, 1, 2, 5])
    if field.nullable and rng.random() < null_rate:
        return None
    if pa.types.is_struct(kind):
        return {part.name: random_value(rng, part, null_rate) for part in kind}
    if pa.types.is_map(kind):
        return [(str(key), random_value(rng, kind.item_field, null_rate)) for key in range(length)]
    if pa.types.is_list(kind):
        return [random_value(rng, kind.value_field, null_rate) for _ in range(length)]
    return LEAVES[kind](rng)


def write_random_nested(rng, path, **fixed):
    """Gives the rows."""
    fields = [random_field(rng, f"c{i}", 4) for i in range(4)]
    null_rate = rng.choice([0, 0.2, 0.6])
    rows = [
        {"id": i} | {field.name: random_value(rng, field, null_rate) for field in fields}
        for i in range(300)
    ]
    table = pa.Table.from_pylist(rows, pa.schema([("id", pa.int32()), *fields]))
    layout = {
        "row_group_size": rng.randint(40, 300),
        "data_page_size": rng.choice([1, 200, 1 << 20]),
        "write_batch_size": rng.randint(1, 50),
        "data_page_version": rng.choice(["1.0", "2.0"]),
        "use_dictionary": rng.random() < 0.5,
        "dictionary_pagesize_limit": rng.choice([100, 1 << 20]),
    } | fixed
    pq.write_table(table, path, **layout)
    if not layout["use_dictionary"] and rng.random() < 0.7:
        leaves = pq.ParquetFile(path).schema
        encodings = {leaf.path: rng.choice(OTHER_ENCODINGS[leaf.physical_type]) for leaf in leaves}
        pq.write_table(table, path, column_encoding=encodings, **layout)
    return rows


def struct_paths(field):
    yield [field.name]
    if pa.types.is_struct(field.type):
        yield from ([field.name, *rest] for part in field.type for rest in struct_paths(part))


def at_path(value, path):
    return value if value is None or not path else at_path(value[path[0]], path[1:])


class Parquet(ProcessCase):
    def sql(self, text, *flags):
        self.environment["TZ"] = "UTC"
        out = self.command("sql", "--format", "json", "-e", text, *flags)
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

    def test_copies_random_nested_columns_and_their_fields(self):
        script, expected = [], {}
        for seed in range(SEEDS):
            rng = random.Random(seed)
            source = self.folder / f"{seed}.parquet"
            rows = write_random_nested(rng, source)
            paths = [path for field in pq.read_schema(source) for path in struct_paths(field)]
            columns = ", ".join(f"{'.'.join(path)} AS {'_'.join(path)}" for path in paths)
            for step in (1, 2, 41):
                copy = self.folder / f"{seed}_{step}"
                script.append(
                    f"INSERT OVERWRITE DIRECTORY '{copy}' USING parquet "
                    f"SELECT {columns} FROM parquet.`{source}` WHERE id % {step} = 0"
                )
                expected[copy] = [
                    {"_".join(path): at_path(row, path) for path in paths} for row in rows[::step]
                ]
        self.sql(";".join(script), "--conf=spark.sql.batchRows=37")
        for copy, rows in expected.items():
            for actual, row in zip(pq.read_table(copy).to_pylist(), rows, strict=True):
                self.assertEqual(actual, row, copy.name)

    def test_damaged_nested_pages_give_rows_or_count_as_corrupt(self):
        script = []
        for seed in range(SEEDS):
            rng = random.Random(seed)
            folder = self.folder / str(seed)
            folder.mkdir()
            write_random_nested(rng, folder / "whole", compression="none")
            whole = (folder / "whole").read_bytes()
            pages_end = len(whole) - 8 - pq.read_metadata(folder / "whole").serialized_size
            for copy in range(20):
                damaged = bytearray(whole)
                for _ in range(3):
                    damaged[rng.randrange(4, pages_end)] = rng.randrange(256)
                (folder / str(copy)).write_bytes(damaged)
            script += [
                f"CREATE TEMP VIEW v{seed} USING parquet "
                f"OPTIONS (path '{folder}', ignoreCorruptFiles true)",
                f"SELECT count(DISTINCT length(string(struct(*)))) > 0 AS ok FROM v{seed}",
            ]
        self.assertEqual(self.sql(";".join(script)), [{"ok": True}] * SEEDS)

    def test_tasks_share_a_large_row_group(self):
        rng, path = random.Random(1), self.folder / "one.parquet"
        lists = [[rng.randbytes(500) for _ in range(i % 3)] for i in range(20_000)]
        pq.write_table(pa.table({"id": range(len(lists)), "items": lists}), path)
        got = self.sql(
            "SELECT count(DISTINCT task) AS tasks, count(*) AS n, count_if(is_right) AS right, "
            "sum(crc32(get(items, 0))) AS sum FROM (SELECT spark_partition_id() AS task, items, "
            f"id = _metadata.row_index AND size(items) = id % 3 AS is_right FROM parquet.`{path}`)",
            "--master=local[2]",
        )
        total = sum(zlib.crc32(items[0]) for items in lists if items)
        self.assertEqual(got, [{"tasks": 2, "n": len(lists), "right": len(lists), "sum": total}])

    def test_only_values_that_repeat_get_a_dictionary(self):
        self.sql(
            f"CREATE TABLE t LOCATION '{self.folder}/t' AS SELECT id, string(id % 5000) AS text, "
            "map(id % 9, string(id)) AS pairs "
            "FROM (SELECT xxhash64(id) AS id FROM range(0, 50000, 1, 1))"
        )
        group = pq.read_metadata(next(self.folder.glob("t/part-*"))).row_group(0)
        got = [group.column(leaf).has_dictionary_page for leaf in range(group.num_columns)]
        self.assertEqual(got, [False, True, True, False])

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
        with self.assertRaisesRegex(AssertionError, "READ_ANCIENT_DATETIME"):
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
