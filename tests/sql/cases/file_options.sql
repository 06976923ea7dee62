file in/a.csv
----
1

file in/b.tsv
----
2

file in/c(1).txt
----
3

CREATE TEMP VIEW some USING csv OPTIONS (path '${dir}/in', pathGlobFilter '{a.csv,*(1).t{x,y}t}',
  modifiedAfter '2020-01-01T00:00:00', modifiedBefore '9000-01-01T00:00:00');
SELECT * FROM some;
---- unordered rows
1
3

CREATE TEMP VIEW old (n INT) USING csv OPTIONS (path '${dir}/in', modifiedBefore '2020-01-01T00:00:00');
SELECT count(*) FROM old;
---- rows
0

CREATE TEMP VIEW bad USING csv OPTIONS (path '${dir}/in', modifiedAfter 'lately');
---- error INVALID_OPTIONS

-- Damaged files are skipped on request. Other errors stay errors.
CREATE TABLE t AS SELECT id FROM range(3);

file warehouse/t/a.parquet
----
This is no Parquet.

SELECT * FROM parquet.`${dir}/warehouse/t`;
---- error FAILED_READ_FILE

SET spark.sql.files.ignoreCorruptFiles=true;
SELECT sum(id) FROM parquet.`${dir}/warehouse/t`;
---- rows
3

SELECT 1 DIV id FROM parquet.`${dir}/warehouse/t`;
---- error DIVIDE_BY_ZERO

file in/d.csv.gz
----
This is no gzip.

SELECT count(*) FROM csv.`${dir}/in`;
---- rows
3

RESET spark.sql.files.ignoreCorruptFiles;
CREATE TABLE latin USING csv OPTIONS (encoding 'windows-1252', extension 'dat') AS SELECT 'Zürich €' AS city;
CREATE TEMP VIEW as_latin USING text OPTIONS (path '${dir}/warehouse/latin/*.dat', encoding 'latin1');
SELECT city, (SELECT left(value, 6) FROM as_latin) FROM latin;
---- rows
Zürich € | Zürich

INSERT INTO latin VALUES ('東京');
---- error MALFORMED_CHARACTER_CODING

CREATE TEMP VIEW short USING csv OPTIONS (path '${dir}/warehouse/latin', encoding 'latin1', maxCharsPerColumn 7);
SELECT * FROM short;
---- error FAILED_READ_FILE
maxCharsPerColumn

CREATE TEMP VIEW refused USING csv OPTIONS (path '${dir}/in/a.csv', unescapedQuoteHandling 'RAISE_ERROR');
---- error UNSUPPORTED_FEATURE
unescapedQuoteHandling

CREATE TABLE secret OPTIONS (`parquet.encryption.footer.key` 'k1') AS SELECT 1 AS n;
---- error UNSUPPORTED_FEATURE

file notes.json
----
// It's "all} here.
[
  {n: 1}, /* { */
  {n: 2 /* } */}
]

CREATE TEMP VIEW notes USING json OPTIONS (path '${dir}/notes.json', allowComments true, allowUnquotedFieldNames true);
SELECT * FROM notes;
---- rows
1
2

-- Settings are the defaults of options.
SET spark.sql.parquet.compression.codec=gzip;
SET spark.sql.files.maxRecordsPerFile=2;
CREATE TABLE zipped AS SELECT id FROM range(0, 5, 1, 1);
SELECT count(DISTINCT _metadata.file_name), min(right(_metadata.file_name, 11)) FROM zipped;
---- rows
3 | .gz.parquet

-- Parquet's footer has Spark's schema, which tells intervals from numbers.
CREATE TABLE spans AS SELECT INTERVAL '1-2' YEAR TO MONTH AS months, array(INTERVAL 3 HOURS) AS hours;
SELECT * FROM parquet.`${dir}/warehouse/spans` WHERE months > INTERVAL 1 YEAR;
----
months: interval year to month | hours: array<interval hour>
INTERVAL '1-2' YEAR TO MONTH | [INTERVAL '03' HOUR]
