-- Spark's settings that change what is computed or stored.
CREATE TABLE t (n INT) USING parquet;
INSERT INTO t VALUES ('1');
---- error INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST

SET spark.sql.storeAssignmentPolicy=LEGACY;
INSERT INTO t VALUES ('1'), ('one');
SELECT * FROM t ORDER BY n;
---- rows
NULL
1

SET spark.sql.storeAssignmentPolicy=STRICT;
---- error UNSUPPORTED_FEATURE
ANSI or LEGACY

CREATE TEMP VIEW wide AS SELECT CAST(2 AS DECIMAL(38, 18)) AS x;
SET spark.sql.decimalOperations.allowPrecisionLoss=false;
SELECT x + x AS a, x * x AS b, x / x AS c, x % x AS d FROM wide;
----
a: decimal(38,18) | b: decimal(38,36) | c: decimal(38,18) | d: decimal(38,18)
4.000000000000000000 | 4.000000000000000000000000000000000000 | 1.000000000000000000 | 0.000000000000000000

SET spark.sql.sources.default=json;
CREATE TABLE plain LOCATION '${dir}/plain' AS SELECT 1 AS a;
SELECT * FROM text.`${dir}/plain`;
---- rows
{"a":1}

file parts/day=01/1.csv
----
a

SET spark.sql.sources.partitionColumnTypeInference.enabled=false;
SELECT day FROM csv.`${dir}/parts`;
----
day: string
01

CREATE TEMP VIEW old AS SELECT DATE '1000-01-01' AS day, TIMESTAMP '1500-06-01 12:00:00.123456' AS at;
SET spark.sql.parquet.datetimeRebaseModeInWrite=EXCEPTION;
INSERT OVERWRITE DIRECTORY '${dir}/old' USING parquet SELECT * FROM old;
---- error INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME

SET spark.sql.parquet.datetimeRebaseModeInWrite=LEGACY;
INSERT OVERWRITE DIRECTORY '${dir}/old' USING parquet SELECT * FROM old;
SELECT * FROM parquet.`${dir}/old`;
---- rows
1000-01-01 | 1500-06-01 12:00:00.123456

SET spark.sql.parquet.outputTimestampType=INT96;
SET spark.sql.parquet.int96RebaseModeInWrite=LEGACY;
INSERT OVERWRITE DIRECTORY '${dir}/old' USING parquet SELECT * FROM old;
SELECT * FROM parquet.`${dir}/old`;
---- rows
1000-01-01 | 1500-06-01 12:00:00.123456

SET spark.sql.parquet.outputTimestampType=TIMESTAMP_MILLIS;
SET spark.sql.parquet.writeLegacyFormat=true;
INSERT OVERWRITE DIRECTORY '${dir}/old' USING parquet SELECT at, 1.25 AS amount, array(at) AS list FROM old;
SELECT * FROM parquet.`${dir}/old`;
---- rows
1500-06-01 12:00:00.123 | 1.25 | [1500-06-01 12:00:00.123]
