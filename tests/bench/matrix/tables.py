"""The tables of the SQL matrix. Every value is a hash of its row's number."""

from pathlib import Path

import duckdb
import pyarrow.orc
import pyarrow.parquet

_MACROS = """
CREATE MACRO pick(seed, salt, n) AS (hash(seed * 1009 + salt) % n::UBIGINT)::BIGINT;
CREATE MACRO word(n) AS translate(left((hash(n) + 1e12::UBIGINT)::TEXT, 3 + n % 7),
                                  '0123456789', 'etaoinshrd');
SET VARIABLE words = (SELECT list(word(i) ORDER BY i) FROM range(5000) t(i));
CREATE MACRO any_word(seed, salt) AS getvariable('words')[1 + pick(seed, salt, 5000)];
SET VARIABLE phrases = (SELECT list(array_to_string([any_word(i, j) FOR j IN range(10)], ' ')
                                    ORDER BY i) FROM range(20000) t(i));
CREATE MACRO phrase(seed, salt) AS getvariable('phrases')[1 + pick(seed, salt, 20000)];
SET VARIABLE foreign_words = [translate(w, 'etaoinshr', 'éжα語ÖЛñ한ü')
                              FOR w IN getvariable('words')];
CREATE MACRO foreign_word(seed, salt) AS getvariable('foreign_words')[1 + pick(seed, salt, 5000)];
"""

_EVENTS = """
SELECT i AS id,
       i * 2654435761 % 1000000000039 AS uniq,
       pick(i, 1, 100)::INT AS few,
       pick(i, 2, {rows} // 10)::INT AS many,
       ({rows} // 10 // (1 + pick(i, 3, {rows} // 10)) - 1)::INT AS skewed,
       if(pick(i, 4, 10) = 0, pick(i, 5, 100000), NULL) AS sparse,
       (1 + pick(i, 6, 1000000000)) / 1e6 AS amount,
       (pick(i, 7, 10000000) / 100)::DECIMAL(12, 2) AS price,
       pick(i, 8, 1000000000000)::DECIMAL(24, 0) * 1.000001::DECIMAL(7, 6) AS huge,
       DATE '1995-01-01' + pick(i, 9, 12000)::INT AS day,
       make_timestamp((900000000 + pick(i, 10, 900000000)) * 1000000) AS moment,
       pick(i, 11, 2) = 0 AS flag,
       any_word(i, 12) AS word,
       any_word(i, 13) || '_' || uniq AS name,
       concat_ws(' ', phrase(i, 14), phrase(i, 15), phrase(i, 16)) AS text,
       concat_ws(' ', foreign_word(i, 17), foreign_word(i, 18), word, foreign_word(i, 19)) AS intl,
       if(pick(i, 20, 10) = 0, name, NULL) AS maybe,
       price::TEXT AS numeral,
       moment::TEXT AS stamp,
       'https://' || word || '.example.com/' || name || '?page=' || few || '&q=' || many AS url,
       '{{"id":' || i || ',"user":{{"name":"' || name || '","age":' || few || '}},"scores":['
           || many || ',' || few || '],"note":"' || intl || '"}}' AS doc,
       [any_word(i, 21 + j) FOR j IN range(1 + few % 5)] AS tags,
       [pick(i, 30 + j, 50)::INT FOR j IN range(1 + many % 12)] AS nums,
       {{'x': amount, 'y': many, 'label': word}} AS point,
       MAP {{'a': few, 'b': many, 'k' || few: skewed}} AS props
FROM range({rows}) t(i)
"""

_WIDE_COLUMNS = ", ".join(
    f"pick(i, {n}, 1000000) AS n{n}, pick(i, {n}, 9973) / 8 AS d{n}, any_word(i, {n}) AS s{n}"
    for n in range(100)
)

# The shapes of db-benchmark: its table to group, and a table to join with three sizes of others.
_GROUPS = """
SELECT printf('id%03d', 1 + pick(i, 1, 100)) AS id1, printf('id%03d', 1 + pick(i, 2, 100)) AS id2,
       printf('id%010d', 1 + pick(i, 3, {rows} // 100)) AS id3,
       1 + pick(i, 4, 100)::INT AS id4, 1 + pick(i, 5, 100)::INT AS id5,
       1 + pick(i, 6, {rows} // 100)::INT AS id6, 1 + pick(i, 7, 5)::INT AS v1,
       1 + pick(i, 8, 15)::INT AS v2, pick(i, 9, 100000000) / 1e6 AS v3
FROM range({rows}) t(i)
"""
_JOINED = """
SELECT ({})::INT AS id1, ({})::INT AS id2, ({})::INT AS id3,
       'id' || id1 AS id4, 'id' || id2 AS id5, 'id' || id3 AS id6,
       pick(i, {}, 100000000) / 1e6 AS {}
FROM range({}) t(i)
"""

FLAT_COLUMNS = "id, few, sparse, amount, price, day, word, name, intl, maybe"
FLAT_TYPES = "BIGINT INT BIGINT DOUBLE DECIMAL(12,2) DATE STRING STRING STRING STRING"
SMALL_FILES = 10_000


def _tables(rows: int) -> dict[str, str]:
    medium = max(rows // 1000, 10)
    any_small, any_medium = "pick(i, 1, 10)", f"pick(i, 2, {medium})"
    shuffled = f"i * 7919 % {rows}"
    return {
        "events": _EVENTS.format(rows=rows),
        "wide": f"SELECT i AS id, {_WIDE_COLUMNS} FROM range({rows // 20}) t(i)",
        "users": "SELECT i::INT AS uid, any_word(i, 1) || i AS login, pick(i, 2, 50)::INT AS region"
        f" FROM range({rows // 10}) t(i)",
        "g": _GROUPS.format(rows=rows),
        "x": _JOINED.format(any_small, any_medium, shuffled, 3, "v1", rows),
        "small": _JOINED.format("i + 1", 0, 0, 4, "v2", 10),
        "medium": _JOINED.format(any_small, f"i + {medium // 10}", 0, 5, "v2", medium),
        "big": _JOINED.format(
            any_small, any_medium, f"i * 104729 % {rows} + {rows // 10}", 6, "v2", rows
        ),
    }


TABLES = tuple(_tables(0))


def generate(folder: Path, rows: int) -> None:
    """Does nothing if it has been done."""
    if (folder / "done").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    db = duckdb.connect()
    db.execute(_MACROS)
    for name, query in _tables(rows).items():
        db.execute(f"COPY ({query}) TO '{folder}/{name}.parquet'")
    events = f"'{folder}/events.parquet'"
    flat = f"SELECT {FLAT_COLUMNS} FROM {events}"
    files = {
        "flat.csv": (flat, "HEADER false"),
        "flat.csv.gz": (flat, "HEADER false"),
        "quoted.csv": (f"SELECT id, text || ', ' || word FROM {events}", "HEADER false"),
        # Only the last row shows that the first column is not one of integers.
        "late.csv": (
            f"SELECT * REPLACE (id || if(id = {rows - 1}, '.5', '') AS id) FROM ({flat})",
            "HEADER false",
        ),
        "flat.json": (flat, "FORMAT json"),
        "nested.json": (f"SELECT id, tags, nums, point FROM {events}", "FORMAT json"),
        "lines.txt": (f"SELECT text FROM {events}", "FORMAT csv, HEADER false"),
        "zstd.parquet": (flat, "COMPRESSION zstd"),
        "v2.parquet": (flat, "PARQUET_VERSION v2"),
        "one_group.parquet": (flat, f"ROW_GROUP_SIZE {max(rows, 2048)}"),
        "by_few": (flat, "FORMAT parquet, PARTITION_BY few, OVERWRITE"),
    }
    for name, (query, options) in files.items():
        db.execute(f"COPY ({query}) TO '{folder}/{name}' ({options})")

    table = pyarrow.parquet.read_table(folder / "zstd.parquet")
    pyarrow.orc.write_table(table, folder / "flat.orc", compression="zstd")
    _write_small_files(folder, table.select(["id", "amount", "name"]))
    (folder / "done").touch()


def _write_small_files(folder: Path, table: pyarrow.Table) -> None:
    count = min(SMALL_FILES, table.num_rows // 100)
    for name in ("small_parquet", "small_json"):
        (folder / name).mkdir(exist_ok=True)
    for at in range(count):
        part = table.slice(at * 100, 100)
        pyarrow.parquet.write_table(part, folder / f"small_parquet/{at}.parquet")
        part.to_pandas().to_json(folder / f"small_json/{at}.json", orient="records", lines=True)
