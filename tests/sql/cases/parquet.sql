CREATE TABLE kinds USING parquet LOCATION '${dir}/kinds' AS VALUES
  (true, -128Y, 7S, float(0.5), -0.0D, -999.99, 1234567890123456789012345678.0123456789, '日本',
   X'41', DATE '9999-12-31', TIMESTAMP '1969-12-31 23:59:59.999999', TIMESTAMP_NTZ '2024-01-01 10:00:00',
   array(named_struct('k', 1), NULL), map(1, string(NULL))),
  (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
  AS t(b, t, s, f, d, small, big, str, raw, day, at, wall, xs, m);
SELECT * FROM parquet.`${dir}/kinds`;
---- unordered
b: boolean | t: tinyint | s: smallint | f: float | d: double | small: decimal(5,2) | big: decimal(38,10) | str: string | raw: binary | day: date | at: timestamp | wall: timestamp_ntz | xs: array<struct<k:int>> | m: map<int,string>
true | -128 | 7 | 0.5 | -0.0 | -999.99 | 1234567890123456789012345678.0123456789 | 日本 | [41] | 9999-12-31 | 1969-12-31 23:59:59.999999 | 2024-01-01 10:00:00 | [{1}, NULL] | {1 -> NULL}
NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

-- A schema may widen columns, and name some that the files lack.
CREATE TEMP VIEW wider (T BIGINT, f DOUBLE, small DECIMAL(22,3), absent INT, xs ARRAY<STRUCT<j: INT, k: BIGINT>>) USING parquet
  OPTIONS (path '${dir}/kinds');
SELECT * FROM wider WHERE t < 0 AND small < 0 AND absent IS NULL;
---- rows
-128 | 0.5 | -999.990 | NULL | [{NULL, 1}, NULL]

CREATE TEMP VIEW unfit (str INT) USING parquet
  OPTIONS (path '${dir}/kinds');
SELECT * FROM unfit;
---- error FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH
`str` is string

-- Every row, and then sparse and dense picks, through each kind of page. The dictionary of `unique_text`
-- fills up, and `mostly_null` has whole pages of NULLs.
CREATE TEMP VIEW source AS
  SELECT id, int(id * 37 % 100) AS dice, id DIV 50 AS runs, IF(id % 7 = 0, NULL, id * 0.25D) AS holes,
         IF(id % 5 = 0, NULL, concat('a text that is long ', id % 11)) AS few_texts,
         IF(id % 9 = 0, NULL, concat(repeat('u', 90), id)) AS unique_text,
         IF(id > 29000, string(id % 3), NULL) AS mostly_null,
         CAST(-id AS DECIMAL(25,2)) AS wide, id % 3 = 0 AS flag, array(id, NULL) AS xs
  FROM range(0, 30000, 1, 1);
CREATE TEMP VIEW expected AS SELECT id, struct(*) AS b FROM source;

CREATE TABLE small_pages USING parquet OPTIONS ('parquet.page.size' 3000) AS SELECT * FROM source;
SELECT count(*), count_if(a <=> b) FROM (SELECT id, struct(*) AS a FROM small_pages) FULL JOIN expected USING (id);
---- rows
30000 | 30000

SELECT count(*), count_if(a <=> b)
FROM (SELECT id, struct(*) AS a FROM small_pages WHERE dice < 3 OR (id > 20000 AND dice > 40)) JOIN expected USING (id);
---- rows
6800 | 6800

CREATE TABLE plain_pages USING parquet OPTIONS ('parquet.enable.dictionary' false, compression 'none', 'parquet.block.size' 500000) AS SELECT * FROM source;
SELECT count(*), count_if(a <=> b) FROM (SELECT id, struct(*) AS a FROM plain_pages) FULL JOIN expected USING (id);
---- rows
30000 | 30000

SELECT count(*), count_if(a <=> b)
FROM (SELECT id, struct(*) AS a FROM plain_pages WHERE dice < 3 OR (id > 20000 AND dice > 40)) JOIN expected USING (id);
---- rows
6800 | 6800

CREATE TABLE version_2 USING parquet OPTIONS ('parquet.writer.version' 'v2', compression 'zstd', 'parquet.page.size' 9000) AS SELECT * FROM source;
SELECT count(*), count_if(a <=> b) FROM (SELECT id, struct(*) AS a FROM version_2) FULL JOIN expected USING (id);
---- rows
30000 | 30000

SELECT count(*), count_if(a <=> b)
FROM (SELECT id, struct(*) AS a FROM version_2 WHERE dice < 3 OR (id > 20000 AND dice > 40)) JOIN expected USING (id);
---- rows
6800 | 6800

-- Skipping row groups by their statistics loses no row.
SELECT (SELECT count(*) FROM plain_pages WHERE id >= 29999), (SELECT count(*) FROM plain_pages WHERE 1 > id),
       (SELECT count(*) FROM plain_pages WHERE id IN (0, 15000, 30000)),
       (SELECT count(*) FROM plain_pages WHERE NOT (id < 10 OR id > 19)),
       (SELECT count(*) FROM plain_pages WHERE id != 5),
       (SELECT count(*) FROM plain_pages WHERE mostly_null IS NULL),
       (SELECT count(*) FROM plain_pages WHERE mostly_null >= '0'),
       (SELECT count(*) FROM plain_pages WHERE wide <= -29998);
---- rows
1 | 1 | 2 | 10 | 29999 | 29001 | 999 | 2

SELECT count(*), sum(p.id) FROM plain_pages p JOIN VALUES (3L), (29000L) AS k(id) USING (id);
---- rows
2 | 29003

-- A condition that can fail stays behind its guard.
SELECT count(*) FROM plain_pages WHERE dice <> 0 AND id / dice < 0;
---- rows
0

-- D14: a stored maximum does not rule out NaN.
CREATE TABLE d14 USING parquet AS SELECT element_at(array(1D, double('NaN'), 2D), int(id)) AS x FROM range(1, 4, 1, 1);
SELECT * FROM d14 WHERE x > 5;
---- rows
NaN

SELECT * FROM d14 WHERE x = double('NaN') AND NOT x <= 5;
---- rows
NaN

CREATE TABLE first USING parquet LOCATION '${dir}/mixed/part=1' AS SELECT 1 AS id, 'x' AS kind;
CREATE TABLE second USING parquet LOCATION '${dir}/mixed/part=2' AS SELECT 2.5D AS fee, 2 AS id;
CREATE TEMP VIEW merged USING parquet
  OPTIONS (path '${dir}/mixed', mergeSchema true);
SELECT * FROM merged;
---- unordered
id: int | kind: string | fee: double | part: int
1 | x | NULL | 1
2 | NULL | 2.5 | 2

CREATE TABLE third USING parquet LOCATION '${dir}/mixed/part=3' AS SELECT 'three' AS id;
CREATE TEMP VIEW clashing USING parquet
  OPTIONS (path '${dir}/mixed', mergeSchema true);
---- error CANNOT_MERGE_SCHEMAS

CREATE TABLE nothing USING parquet LOCATION '${dir}/nothing' AS SELECT id FROM range(0);
SELECT * FROM parquet.`${dir}/nothing`;
----
id: bigint

file fake.parquet
----
id,name

SELECT * FROM parquet.`${dir}/fake.parquet`;
---- error FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER
fake.parquet
