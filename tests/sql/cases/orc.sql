SET spark.sql.session.timeZone=Asia/Tokyo;
CREATE TEMP VIEW kinds AS SELECT id, true AS b, 1Y AS t, 1.5F AS f, 12.50 AS fee, 'é' AS s, X'00' AS raw,
  DATE '1969-12-31' AS day, TIMESTAMP '1970-01-01 00:00:00.5' AS at, TIMESTAMP_NTZ '2024-01-01 12:00:00' AS wall,
  INTERVAL 2 DAYS AS span, array(named_struct('at', TIMESTAMP '1924-01-01'), NULL) AS xs, map(1, NULL::STRING) AS m
  FROM range(1);
CREATE TABLE t USING orc AS SELECT * FROM kinds;
INSERT INTO t (id) VALUES (1);
SELECT * FROM orc.`${dir}/warehouse/t` ORDER BY id;
----
id: bigint | b: boolean | t: tinyint | f: float | fee: decimal(4,2) | s: string | raw: binary | day: date | at: timestamp | wall: timestamp_ntz | span: interval day | xs: array<struct<at:timestamp>> | m: map<int,string>
0 | true | 1 | 1.5 | 12.50 | é | [00] | 1969-12-31 | 1970-01-01 00:00:00.5 | 2024-01-01 12:00:00 | INTERVAL '2' DAY | [{1924-01-01 00:00:00}, NULL] | {1 -> NULL}
1 | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

CREATE TABLE many USING orc OPTIONS (compression 'zlib', `orc.stripe.size` 2000) PARTITIONED BY (k)
  AS SELECT int(id) AS id, md5(string(id)) AS text, id % 2 AS k FROM range(9000);
CREATE TEMP VIEW wider (id BIGINT, absent STRING, k INT) USING orc OPTIONS (path '${dir}/warehouse/many');
SELECT count(*), sum(id), count(absent), (SELECT count(*) FROM many) FROM wider WHERE k = 1 AND id > 10;
---- rows
4495 | 20249975 | 0 | 9000

CREATE TEMP VIEW wrong (text INT) USING orc OPTIONS (path '${dir}/warehouse/many');
SELECT * FROM wrong;
---- error FAILED_READ_FILE
cannot be read as int

-- All days come back from the Julian calendar, but for the ten that it lacks.
CREATE TABLE days USING orc AS SELECT id, date_add(DATE '1399-01-01', int(id)) AS day FROM range(68000);
SELECT count(*), min(day), max(day) FROM days WHERE day != date_add(DATE '1399-01-01', int(id));
---- rows
10 | 1582-10-15 | 1582-10-15

CREATE TABLE none USING orc AS SELECT id FROM range(0);
SELECT * FROM orc.`${dir}/warehouse/none`;
----
id: bigint

CREATE TABLE far USING orc AS SELECT TIMESTAMP '9999-01-01' AS at;
---- error UNSUPPORTED_FEATURE

CREATE TABLE early USING orc AS SELECT TIMESTAMP '1969-12-31 23:59:58.5' AS at;
---- error UNSUPPORTED_FEATURE

file not.orc
----
This is plain text.

SELECT * FROM orc.`${dir}/not.orc`;
---- error FAILED_READ_FILE.CANNOT_READ_FILE_FOOTER
