-- Defaults of columns, CREATE TABLE LIKE, and writing to a directory.
CREATE TABLE t (id INT, state STRING DEFAULT 'new' COMMENT 'Where it is', n BIGINT NOT NULL DEFAULT -1 * 2)
USING parquet;
INSERT INTO t (id) VALUES (1);
INSERT INTO t VALUES (2, DEFAULT, 5), (DEFAULT, 'old', default);
INSERT INTO t SELECT 4, DEFAULT, 6;
INSERT INTO t BY NAME SELECT 7 AS n, 5 AS id;
INSERT INTO t SELECT id, DEFAULT, id FROM range(6, 7);
SELECT * FROM t ORDER BY id;
----
id: int | state: string | n: bigint
NULL | old | -2
1 | new | -2
2 | new | 5
4 | new | 6
5 | new | 7
6 | new | 6

SHOW CREATE TABLE t;
---- contains
state STRING DEFAULT 'new' COMMENT 'Where it is'
n BIGINT DEFAULT -1 * 2

CREATE TABLE stamped (id INT, at TIMESTAMP DEFAULT current_timestamp(), ok BOOLEAN DEFAULT true) USING parquet;
INSERT INTO stamped (id) VALUES (1);
SELECT at > TIMESTAMP '2020-01-01', ok FROM stamped;
---- rows
true | true

CREATE TABLE wrong (id INT DEFAULT 'none') USING parquet;
---- error INVALID_DEFAULT_VALUE.DATA_TYPE

ALTER TABLE t ADD COLUMNS (more INT DEFAULT 1);
---- error UNSUPPORTED_FEATURE
DEFAULT

CREATE TABLE model (id INT, day INT) USING csv OPTIONS (sep ';') PARTITIONED BY (day);
INSERT INTO model VALUES (1, 2);
CREATE TABLE twin LIKE model;
CREATE TABLE IF NOT EXISTS twin LIKE t;
INSERT INTO twin VALUES (3, 4);
SELECT * FROM twin;
----
id: int | day: int
3 | 4

SHOW PARTITIONS twin;
---- rows
day=4

SHOW CREATE TABLE twin;
---- contains
USING csv
';'

CREATE TABLE wrong LIKE nothing;
---- error TABLE_OR_VIEW_NOT_FOUND

COMMENT ON TABLE twin IS 'A copy';
DESCRIBE EXTENDED twin;
---- contains
Comment | A copy

COMMENT ON TABLE twin IS NULL;
DESCRIBE EXTENDED twin;
---- contains
! A copy

INSERT OVERWRITE DIRECTORY '${dir}/out' USING json SELECT 1 AS a;
INSERT OVERWRITE DIRECTORY USING json OPTIONS (path '${dir}/out') SELECT 2 AS a;
SELECT * FROM json.`${dir}/out`;
----
a: bigint
2

INSERT OVERWRITE LOCAL DIRECTORY '${dir}/out' SELECT 1;
---- error UNSUPPORTED_FEATURE
Add USING

CREATE TABLE buckets (id INT) USING parquet CLUSTERED BY (id) INTO 4 BUCKETS;
---- error UNSUPPORTED_FEATURE
CLUSTERED BY

-- The words of those statements are still names.
CREATE TABLE directory (local INT, clustered INT, struct INT) USING parquet;
INSERT OVERWRITE directory SELECT 1 local, 2 clustered, 3 struct;
SELECT local, clustered, struct FROM directory;
----
local: int | clustered: int | struct: int
1 | 2 | 3

SELECT struct(1 a, 'x' AS b, id) AS s, struct(*) AS whole, struct() AS none FROM range(1);
----
s: struct<a:int,b:string,id:bigint> | whole: struct<id:bigint> | none: struct<>
{1, x, 0} | {0} | {}

SELECT avg(at), sum(at) FROM VALUES (TIMESTAMP '1970-01-01 00:00:01'), (TIMESTAMP '1970-01-01 00:00:02') AS t(at);
----
avg(at): double | sum(at): double
1.5 | 3.0
