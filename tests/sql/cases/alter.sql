CREATE DATABASE d COMMENT 'about' WITH DBPROPERTIES (team = 'a');
DESCRIBE DATABASE EXTENDED d;
---- rows
Catalog Name | spark_catalog
Namespace Name | d
Comment | about
Location | ${dir}/warehouse/d.db
Properties | ((team,a))

CREATE TABLE d.t (a INT COMMENT 'it\'s', `b c` STRUCT<x: INT>, day INT, shop STRING) OPTIONS (compression 'zstd')
  PARTITIONED BY (day, shop) COMMENT 'sales' TBLPROPERTIES ('k' = 'v', z.y = 1);
INSERT INTO d.t VALUES (1, NULL, 1, 'a/b'), (2, NULL, 1, 'c'), (3, NULL, NULL, 'c');
SHOW CREATE TABLE d.t;
---- rows
CREATE TABLE spark_catalog.d.t (\n  a INT COMMENT 'it\'s',\n  `b c` STRUCT<x: INT>,\n  day INT,\n  shop STRING)\nUSING parquet\nOPTIONS (\n  'compression' = 'zstd')\nPARTITIONED BY (day, shop)\nCOMMENT 'sales'\nTBLPROPERTIES (\n  'k' = 'v',\n  'z.y' = '1')\n

ALTER TABLE d.t SET TBLPROPERTIES (k = 'w', n = true);
ALTER TABLE d.t UNSET TBLPROPERTIES IF EXISTS ('z.y', 'never');
SHOW TBLPROPERTIES d.t;
----
key: string | value: string
k | w
n | true
option.compression | zstd

SHOW TBLPROPERTIES d.t ('k');
---- rows
k | w

-- A comment follows plain columns, aliases, groups, unions and structs.
DESCRIBE QUERY SELECT b, s.a, b + 1 AS c FROM (SELECT a AS b, struct(a) AS s FROM d.t GROUP BY a UNION ALL SELECT 1, NULL);
---- rows
b | int | it's
a | int | it's
c | int | NULL

ALTER TABLE d.t ADD COLUMNS (note STRING COMMENT 'new');
ALTER TABLE d.t ALTER COLUMN a COMMENT 'first';
DESCRIBE d.t;
---- contains
a | int | first
note | string | new
day | int | NULL

DESCRIBE d.t note;
---- rows
col_name | note
data_type | string
comment | new

INSERT INTO d.t VALUES (4, NULL, 'n', 2, 'c');
SELECT a, note FROM d.t WHERE a > 2 ORDER BY a;
---- rows
3 | NULL
4 | n

ALTER TABLE d.t ADD COLUMN A INT;
---- error COLUMN_ALREADY_EXISTS

ALTER TABLE d.t DROP COLUMN a;
---- error UNSUPPORTED_FEATURE.TABLE_OPERATION

ALTER TABLE d.t ADD IF NOT EXISTS PARTITION (day = '07', shop = 'e') PARTITION (shop = 'c', day = 1);
SHOW PARTITIONS d.t;
----
partition: string
day=1/shop=a%2Fb
day=1/shop=c
day=2/shop=c
day=7/shop=e
day=__HIVE_DEFAULT_PARTITION__/shop=c

ALTER TABLE d.t ADD PARTITION (day = 7, shop = 'e');
---- error PARTITIONS_ALREADY_EXIST

ALTER TABLE d.t ADD PARTITION (day = 8);
---- error INVALID_PARTITION_OPERATION

-- Nothing is dropped.
ALTER TABLE d.t DROP PARTITION (day = 2), PARTITION (day = 9);
---- error PARTITIONS_NOT_FOUND

ALTER TABLE d.t DROP PARTITION (day);
---- error INVALID_PARTITION_OPERATION

ALTER TABLE d.t DROP IF EXISTS PARTITION (day = 1, shop = 'a/b'), PARTITION (day = NULL), PARTITION (day = 9);
SHOW PARTITIONS d.t PARTITION (shop = 'c');
---- rows
day=1/shop=c
day=2/shop=c

ANALYZE TABLE d.t COMPUTE STATISTICS FOR COLUMNS a;
DESCRIBE EXTENDED d.t;
---- contains
Table Properties | [k=w, n=true]
bytes, 2 rows

-- The old name and its folder are free again.
CACHE TABLE d.t;
ALTER TABLE d.t RENAME TO d.old;
CREATE TABLE d.t AS SELECT a + 10 AS a FROM d.old;
SELECT a FROM d.old UNION ALL SELECT a FROM d.t ORDER BY a;
---- rows
2
4
12
14

ALTER TABLE d.t RENAME TO old;
---- error TABLE_OR_VIEW_ALREADY_EXISTS

ALTER TABLE d.t RENAME TO default.t;
---- error UNSUPPORTED_FEATURE

SHOW PARTITIONS d.t;
---- error INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY

MSCK REPAIR TABLE d.t;
---- error NOT_A_PARTITIONED_TABLE

file logs/day=1/a.csv
----
1

CREATE TABLE logs (n INT, day INT) USING csv PARTITIONED BY (day) LOCATION '${dir}/logs';
SELECT * FROM logs;

file logs/day=2/a.csv
----
2

MSCK REPAIR TABLE logs;
SELECT sum(n) FROM logs;
---- rows
3

ALTER TABLE logs DROP PARTITION (day = 1);
---- error UNSUPPORTED_FEATURE

CREATE VIEW v (n COMMENT 'count') TBLPROPERTIES (k = 'v') AS SELECT a FROM d.t;
ALTER VIEW v RENAME TO w;
SHOW CREATE TABLE w;
---- rows
CREATE VIEW default.w (\n  n COMMENT 'count')\nTBLPROPERTIES (\n  'k' = 'v')\nAS SELECT a FROM d.t\n

CREATE TEMP VIEW passing AS SELECT * FROM w;
ALTER VIEW passing RENAME TO passed;
DESCRIBE passed;
---- rows
n | int | count

ALTER VIEW w AS SELECT 7 AS n;
SELECT * FROM passed;
---- rows
7

-- A view keeps its columns' types.
ALTER VIEW w AS SELECT 'other' AS n;
SELECT * FROM passed;
---- error CAST_INVALID_INPUT

ALTER VIEW w AS SELECT * FROM w;
---- error RECURSIVE_VIEW

ALTER TABLE w RENAME TO x;
---- error EXPECT_TABLE_NOT_VIEW

ALTER VIEW logs SET TBLPROPERTIES (a = 1);
---- error EXPECT_VIEW_NOT_TABLE
