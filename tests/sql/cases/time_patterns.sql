-- The names of zones in patterns, and Spark 2's patterns. The expected values are Spark's.

-- An abbreviation stands for its region, whatever the season.
SELECT zone, to_timestamp('2024-01-15 12:00 ' || zone, 'yyyy-MM-dd HH:mm z'),
  to_timestamp('2024-07-15 12:00 ' || zone, 'yyyy-MM-dd HH:mm zzz')
FROM VALUES ('PST'), ('PDT'), ('EST'), ('EDT'), ('MST'), ('CET'), ('CEST'), ('AEDT'), ('JST'), ('UTC'),
  ('GMT'), ('GMT+02:00'), ('Europe/Paris') AS t(zone);
---- rows
PST | 2024-01-15 20:00:00 | 2024-07-15 19:00:00
PDT | 2024-01-15 20:00:00 | 2024-07-15 19:00:00
EST | 2024-01-15 17:00:00 | 2024-07-15 16:00:00
EDT | 2024-01-15 17:00:00 | 2024-07-15 16:00:00
MST | 2024-01-15 19:00:00 | 2024-07-15 18:00:00
CET | 2024-01-15 11:00:00 | 2024-07-15 10:00:00
CEST | 2024-01-15 11:00:00 | 2024-07-15 10:00:00
AEDT | 2024-01-15 01:00:00 | 2024-07-15 02:00:00
JST | 2024-01-15 03:00:00 | 2024-07-15 03:00:00
UTC | 2024-01-15 12:00:00 | 2024-07-15 12:00:00
GMT | 2024-01-15 12:00:00 | 2024-07-15 12:00:00
GMT+02:00 | 2024-01-15 10:00:00 | 2024-07-15 10:00:00
Europe/Paris | 2024-01-15 11:00:00 | 2024-07-15 10:00:00

SELECT try_to_timestamp('2024-01-15 12:00 XYZ', 'yyyy-MM-dd HH:mm z');
---- rows
NULL

SELECT CAST('2024-07-15 12:00:00 EST' AS TIMESTAMP);
---- rows
2024-07-15 17:00:00

SET spark.sql.legacy.timeParserPolicy=LEGACY;
SELECT to_date('2024-1-5', 'yyyy-MM-dd'), to_date('2024-01-05 and more', 'yyyy-MM-dd'),
  to_date('5 January 2024', 'dd MMM yyyy'), to_date('1/5/99', 'MM/dd/yy'), to_date('20240105', 'yyyyMMdd'),
  try_to_timestamp('2024-02-30', 'yyyy-MM-dd');
---- rows
2024-01-05 | 2024-01-05 | 2024-01-05 | 1999-01-05 | 2024-01-05 | NULL

SELECT to_timestamp('Mon Jul 15 12:00:00 EST 2024', 'EEE MMM dd HH:mm:ss zzz yyyy'),
  to_timestamp('Mon Jan 15 12:00:00 +0100 2024', 'EEE MMM dd HH:mm:ss Z yyyy'),
  to_timestamp('2024-01-15 12:00:00.5', 'yyyy-MM-dd HH:mm:ss.SSS'),
  unix_timestamp('1/2/1970 1:00 PM', 'MM/dd/yyyy hh:mm aa');
---- rows
2024-07-15 17:00:00 | 2024-01-15 11:00:00 | 2024-01-15 12:00:00.005 | 133200

SELECT date_format(day, 'YYYY-ww u W [MMMMM]'), from_unixtime(0, 'u')
FROM VALUES (DATE '2024-12-29'), (DATE '2021-01-01'), (DATE '2024-03-09') AS t(day);
---- rows
2025-01 7 5 [December] | 4
2021-01 5 1 [January] | 4
2024-10 6 2 [March] | 4

file days.csv
----
1/5/2024

CREATE TEMP VIEW days (day DATE) USING csv OPTIONS (path '${dir}/days.csv', dateFormat 'MM/dd/yyyy');
SELECT * FROM days;
---- rows
2024-01-05

SELECT from_json('{"day": "1/5/2024"}', 'day DATE', map('dateFormat', 'MM/dd/yyyy')).day;
---- rows
2024-01-05

SET spark.sql.legacy.timeParserPolicy=CORRECTED;
SELECT try_to_timestamp('2024-1-5', 'yyyy-MM-dd');
---- rows
NULL
