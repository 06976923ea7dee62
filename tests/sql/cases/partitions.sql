file rain/site=Le%20Port/month=09/day=2024-09-30/1.csv
----
1

file rain/site=A%2FB/month=10/day=2024-10-01/1.csv
----
2

file rain/site=__HIVE_DEFAULT_PARTITION__/month=11/day=2024-11-15/1.csv
----
3

SELECT * FROM csv.`${dir}/rain`;
---- unordered
_c0: string | site: string | month: int | day: date
1 | Le Port | 9 | 2024-09-30
2 | A/B | 10 | 2024-10-01
3 | NULL | 11 | 2024-11-15

CREATE TEMP VIEW from_base (month STRING, mm INT) USING csv
  OPTIONS (path '${dir}/rain/site=Le%20Port', basePath '${dir}/rain');
SELECT * FROM from_base;
----
mm: int | site: string | month: string | day: date
1 | Le Port | 09 | 2024-09-30

CREATE TEMP VIEW flat (mm INT) USING csv
  OPTIONS (path '${dir}/rain', recursiveFileLookup true, pathGlobFilter '*.csv');
SELECT * FROM flat;
---- unordered rows
1
2
3

-- A folder that is pruned is not read.
file rain/site=X/month=12/day=2024-12-01/1.csv
----
broken

CREATE TEMP VIEW rain (mm INT) USING csv
  OPTIONS (path '${dir}/rain');
SELECT mm FROM rain WHERE month % 12 > 0 AND (site IS NULL OR mm = 1);
---- unordered rows
1
3

SELECT sum(mm) FROM rain;
---- error MALFORMED_RECORD_IN_PARSING

file rain/year=2024/1.csv
----
5

SELECT * FROM csv.`${dir}/rain`;
---- error CONFLICTING_PARTITION_COLUMN_NAMES

-- Far more folders than a task keeps open, with their rows interleaved.
CREATE TABLE many USING parquet PARTITIONED BY (k, label) LOCATION '${dir}/many' AS
  SELECT id, id % 300 AS k, IF(id % 2 = 0, 'a/b=c', '') AS label FROM range(3000);
SELECT count(*), count(DISTINCT k), count_if(id % 300 = k), count(label), max(label)
FROM parquet.`${dir}/many`;
---- rows
3000 | 300 | 3000 | 1500 | a/b=c

SELECT count(*) FROM parquet.`${dir}/many/k=4/label=a%2Fb%3Dc`;
---- rows
10
