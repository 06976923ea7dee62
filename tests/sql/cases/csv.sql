bytes kinds.csv
----
\xEF\xBB\xBFid,big,huge,ratio,ok,day,at,note,\r\n
1,3000000000,123456789012345678901,1,true,2024-02-29,2024-01-01,"a, b",\r\n
2,,7,2.5e1,FALSE,2024-03-01,2024-01-01T10:00:00.5+01:00,"",

CREATE TEMP VIEW kinds USING csv
  OPTIONS (path '${dir}/kinds.csv', header true, inferSchema true);
SELECT * FROM kinds;
----
id: int | big: bigint | huge: decimal(21,0) | ratio: double | ok: boolean | day: date | at: timestamp | note: string | _c8: string
1 | 3000000000 | 123456789012345678901 | 1.0 | true | 2024-02-29 | 2024-01-01 00:00:00 | a, b | NULL
2 | NULL | 7 | 25.0 | false | 2024-03-01 | 2024-01-01 09:00:00.5 | NULL | NULL

bytes options.csv
----
# a comment\r'a||b' ||  05.03.2024||NA\r\r''||06.03.2024||Inf

CREATE TEMP VIEW odd (s STRING, day DATE, x DOUBLE) USING csv
  OPTIONS (path '${dir}/options.csv', sep '||', quote "'", comment '#', nullValue 'NA', dateFormat 'dd.MM.yyyy',
           ignoreLeadingWhiteSpace true);
SELECT * FROM odd;
---- rows
a||b | 2024-03-05 | NULL
(empty) | 2024-03-06 | Infinity

file twice.csv
----
a,A,b
1,2,3

CREATE TEMP VIEW twice USING csv
  OPTIONS (path '${dir}/twice.csv', header true);
SELECT * FROM twice;
----
a0: string | A1: string | b: string
1 | 2 | 3

file corrupt.csv
----
1,1.50
x,2
4
5,1,extra

CREATE TEMP VIEW corrupt (id INT, fee DECIMAL(4,2), _corrupt_record STRING) USING csv
  OPTIONS (path '${dir}/corrupt.csv');
SELECT * FROM corrupt;
---- rows
1 | 1.50 | NULL
NULL | 2.00 | x,2
4 | NULL | 4
5 | 1.00 | 5,1,extra

SELECT count(_corrupt_record) FROM corrupt;
---- rows
3

CREATE TABLE notes USING csv OPTIONS (header true, compression 'gzip') LOCATION '${dir}/notes' AS
  VALUES (1, 'say "hi", ok'), (2, ''), (3, NULL), (4, ' padded '), (5, 'a\\b,') AS t(id, note);
SELECT DISTINCT * FROM text.`${dir}/notes/*.csv.gz`;
---- unordered rows
id,note
1,"say \"hi\", ok"
2,""
3,
4,padded
5,"a\\b,"

SELECT * FROM notes WHERE id IN (1, 5);
---- unordered rows
1 | say "hi", ok
5 | a\b,

-- Large enough for a job to infer its schema. Only the last row makes the column a double.
CREATE TABLE large USING csv LOCATION '${dir}/large' AS
  SELECT IF(id = 9999, '0.5', '1') AS n, concat(repeat('x', 900), '\n"') AS pad FROM range(10000);
CREATE TEMP VIEW large_again USING csv
  OPTIONS (path '${dir}/large', inferSchema true);
SELECT count(*) AS n, sum(_c0) AS total, min(length(_c1)) AS shortest FROM large_again;
----
n: bigint | total: double | shortest: int
10000 | 9999.5 | 902

CREATE TABLE lists USING csv AS SELECT array(1) AS xs;
---- error UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE

CREATE TEMP VIEW unsure USING csv
  OPTIONS (path '${dir}/twice.csv', header 'yes');
---- error INVALID_OPTIONS
`header`

bytes logs/a.log
----
one\r\n\ntwo

bytes logs/_hidden.log
----
no

SELECT * FROM text.`${dir}/logs`;
----
value: string
one
(empty)
two

CREATE TEMP VIEW whole USING text
  OPTIONS (path '${dir}/logs', wholetext true);
SELECT * FROM whole;
---- rows
one\r\n\ntwo

SELECT * FROM csv.`${dir}/absent`;
---- error PATH_NOT_FOUND
