-- A view keeps the columns that it was made with, and finds them by name.
CREATE TABLE t (a INT, b INT, p INT) USING parquet PARTITIONED BY (p);
INSERT INTO t VALUES (1, 2, 3);
CREATE VIEW stored AS SELECT * FROM t;
CREATE VIEW renamed (x, y, z) AS SELECT * FROM t;
CREATE TEMP VIEW passing AS SELECT * FROM t;
ALTER TABLE t ADD COLUMNS (c INT);
SELECT * FROM stored, renamed, passing;
----
a: int | b: int | p: int | x: int | y: int | z: int | a: int | b: int | p: int
1 | 2 | 3 | 1 | 2 | 3 | 1 | 2 | 3

DROP TABLE t;
CREATE TABLE t (p INT, b SMALLINT, a INT) USING parquet;
INSERT INTO t VALUES (30, 20, 10);
SELECT * FROM stored, renamed;
----
a: int | b: int | p: int | x: int | y: int | z: int
10 | 20 | 30 | 10 | 20 | 30

SELECT * FROM passing;
----
a: int | b: int | p: int
10 | 20 | 30

DROP TABLE t;
CREATE TABLE t (a BIGINT, b INT, p INT) USING parquet;
INSERT INTO t VALUES (1, 2, 3);
SELECT * FROM stored;
----
a: int | b: int | p: int
1 | 2 | 3

DROP TABLE t;
CREATE TABLE t (a ARRAY<INT>, b INT, p INT) USING parquet;
SELECT * FROM stored;
---- error DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

DROP TABLE t;
CREATE TABLE t (a INT, other INT, p INT) USING parquet;
SELECT * FROM stored;
---- error INCOMPATIBLE_VIEW_SCHEMA_CHANGE

ALTER VIEW stored AS SELECT * FROM t;
SELECT * FROM stored;
----
a: int | other: int | p: int

CREATE VIEW twins (x, y, z) AS SELECT 1 AS n, 2 AS n, 3 + 4;
SELECT * FROM twins;
----
x: int | y: int | z: int
1 | 2 | 7
