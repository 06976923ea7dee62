-- A view is its query, so it sees what has changed under it.
CREATE TEMP VIEW base AS VALUES (1, 'a'), (2, 'b') AS t(id, name);
CREATE TEMP VIEW large (n) AS SELECT id FROM base WHERE id > 1;
CREATE OR REPLACE TEMP VIEW base AS VALUES (7, 'z') AS t(id, name);
SELECT large.n FROM LARGE;
----
n: int
7

-- The names of a query's CTEs do not reach into a view.
WITH base AS (SELECT 100 AS id) SELECT * FROM large;
---- rows
7

SELECT a.n, b.n FROM large a JOIN large b ON a.n = b.n;
---- rows
7 | 7

CREATE TEMP VIEW base AS SELECT 1;
---- error TEMP_TABLE_OR_VIEW_ALREADY_EXISTS

CREATE OR REPLACE TEMP VIEW base AS SELECT n AS id FROM large;
---- error RECURSIVE_VIEW

CREATE TEMP VIEW wrong (a, b) AS SELECT 1;
---- error CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS

CREATE TEMP VIEW wrong AS SELECT 1 AS a, 2 AS a;
---- error COLUMN_ALREADY_EXISTS

CREATE VIEW kept AS SELECT * FROM large;
---- error INVALID_TEMP_OBJ_REFERENCE

INSERT INTO large VALUES (1);
---- error EXPECT_TABLE_NOT_VIEW

DROP VIEW base;
SELECT * FROM large;
---- error TABLE_OR_VIEW_NOT_FOUND

-- A stored view keeps its database, and no temporary view hides its tables.
CREATE TABLE numbers AS SELECT id FROM range(3);
CREATE VIEW total (amount) AS SELECT sum(id) FROM numbers;
CREATE DATABASE other;
USE other;
CREATE TABLE numbers AS SELECT 100L AS id;
CREATE TEMP VIEW numbers AS SELECT 200L AS id;
INSERT INTO default.numbers VALUES (10);
SELECT * FROM default.total;
----
amount: bigint
13

SELECT id FROM numbers UNION ALL SELECT id FROM other.numbers;
---- unordered rows
200
100

SHOW VIEWS IN default;
----
namespace: string | viewName: string | isTemporary: boolean
default | total | false
(empty) | large | true
(empty) | numbers | true

DROP TABLE default.total;
---- error WRONG_COMMAND_FOR_OBJECT_TYPE

CREATE OR REPLACE VIEW default.numbers AS SELECT 1;
---- error EXPECT_VIEW_NOT_TABLE

CREATE GLOBAL TEMP VIEW everywhere AS SELECT 5 AS n;
SELECT n FROM global_temp.everywhere;
---- rows
5

SELECT n FROM everywhere;
---- error TABLE_OR_VIEW_NOT_FOUND

-- A view of files lists them once, and again after a write or REFRESH.
file log/1.json
----
{"n": 1}

CREATE TEMP VIEW log USING json OPTIONS (path '${dir}/log');

file log/2.json
----
{"n": 2}

SELECT sum(n) FROM log;
---- rows
1

REFRESH TABLE log;
SELECT sum(n) FROM log;
---- rows
3

CREATE TABLE same_files (n BIGINT) USING json LOCATION '${dir}/log';
INSERT INTO same_files VALUES (10);
INSERT INTO log VALUES (100);
SELECT (SELECT sum(n) FROM log), (SELECT sum(n) FROM same_files);
---- rows
113 | 113

-- range
SELECT * FROM range(10, 0, -4, 5);
----
id: bigint
10
6
2

SELECT count(*), min(id), max(id) FROM range(5000);
---- rows
5000 | 0 | 4999

SELECT * FROM range(9223372036854775805, 9223372036854775807);
---- rows
9223372036854775805
9223372036854775806

SELECT count(*) FROM range(3, 1);
---- rows
0

SELECT * FROM range(NULL);
---- error UNEXPECTED_INPUT_TYPE
