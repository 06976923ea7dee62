CREATE TEMP VIEW terms AS SELECT id, make_interval(y, m, 0, d, h, 0, s) AS term
FROM VALUES (1, 1, 14, 3, 0, 0), (2, 0, -1, 40, 30, 1.25), (3, 0, 0, 0, 0, 0), (4, NULL, 1, 1, 1, 1),
  (5, 0, 0, -2, 0, -0.5) AS t(id, y, m, d, h, s);

SELECT term, -term, term + term, term - make_interval(1) AS less FROM terms ORDER BY id;
----
term: interval | (- term): interval | (term + term): interval | less: interval
2 years 2 months 3 days | -2 years -2 months -3 days | 4 years 4 months 6 days | 1 years 2 months 3 days
-1 months 40 days 30 hours 1.25 seconds | 1 months -40 days -30 hours -1.25 seconds | -2 months 80 days 60 hours 2.5 seconds | -1 years -1 months 40 days 30 hours 1.25 seconds
0 seconds | 0 seconds | 0 seconds | -1 years
NULL | NULL | NULL | NULL
-2 days -0.5 seconds | 2 days 0.5 seconds | -4 days -1 seconds | -1 years -2 days -0.5 seconds

SELECT term * 1.5, 2 * term, term / 7, try_divide(term, id - 1) FROM terms ORDER BY id;
----
multiply_interval(term, 1.5): interval | multiply_interval(term, 2): interval | divide_interval(term, 7): interval | try_divide(term, (id - 1)): interval
3 years 3 months 4 days 12 hours | 4 years 4 months 6 days | 3 months 10 hours 17 minutes 8.571429 seconds | NULL
-1 months 60 days 45 hours 1.875 seconds | -2 months 80 days 60 hours 2.5 seconds | 5 days 21 hours 25 minutes 43.035714 seconds | -1 months 40 days 30 hours 1.25 seconds
0 seconds | 0 seconds | 0 seconds | 0 seconds
NULL | NULL | NULL | NULL
-3 days -0.75 seconds | -4 days -1 seconds | -6 hours -51 minutes -25.785714 seconds | -12 hours -0.125 seconds

SELECT TIMESTAMP '2023-01-31 08:00:00' + term, TIMESTAMP_NTZ '2024-03-31 00:00:00' - term,
  '2023-01-31' + term
FROM terms ORDER BY id;
----
TIMESTAMP '2023-01-31 08:00:00' + term: timestamp | TIMESTAMP_NTZ '2024-03-31 00:00:00' - term: timestamp_ntz | 2023-01-31 + term: string
2025-04-03 08:00:00 | 2022-01-28 00:00:00 | 2025-04-03 00:00:00
2023-02-10 14:00:01.25 | 2024-03-19 17:59:58.75 | 2023-02-10 06:00:01.25
2023-01-31 08:00:00 | 2024-03-31 00:00:00 | 2023-01-31 00:00:00
NULL | NULL | NULL
2023-01-29 07:59:59.5 | 2024-04-02 00:00:00.5 | 2023-01-28 23:59:59.5

SELECT term + DATE '2023-12-31' FROM terms WHERE id IN (1, 3, 4) ORDER BY id;
----
DATE '2023-12-31' + term: date
2026-03-03
2023-12-31
NULL

SELECT DATE '2023-12-31' + term FROM terms;
---- error INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION

SELECT extract(YEAR FROM term) y, extract(MONTH FROM term) m, extract(DAY FROM term) d,
  extract(HOUR FROM term) h, extract(SECOND FROM term) s
FROM terms ORDER BY id;
----
y: int | m: tinyint | d: int | h: tinyint | s: decimal(8,6)
2 | 2 | 3 | 0 | 0.000000
0 | -1 | 41 | 6 | 1.250000
0 | 0 | 0 | 0 | 0.000000
NULL | NULL | NULL | NULL | NULL
0 | 0 | -2 | 0 | -0.500000

SELECT CAST(text AS INTERVAL) AS term, CAST(CAST(text AS INTERVAL) AS STRING) AS again
FROM VALUES ('3 weeks -1 Day'), (' interval 25 months + 90 minutes .5 seconds'), ('2 milliseconds'),
  ('1.5 hours'), ('4'), (''), ('1 dayz'), ('3000000000 days') AS t(text);
----
term: interval | again: string
20 days | 20 days
2 years 1 months 1 hours 30 minutes 0.5 seconds | 2 years 1 months 1 hours 30 minutes 0.5 seconds
0.002 seconds | 0.002 seconds
NULL | NULL
NULL | NULL
NULL | NULL
NULL | NULL
NULL | NULL

SELECT CAST(array('1 day') AS ARRAY<INTERVAL>) a, CAST(NULL AS STRUCT<a: INTERVAL, b: INTERVAL DAY>) s;
----
a: array<interval> | s: struct<a:interval,b:interval day>
[1 days] | NULL

SELECT sequence(DATE '2023-01-30', DATE '2023-05-01', make_interval(0, 1, 0, 1)) AS days;
----
days: array<date>
[2023-01-30, 2023-03-01, 2023-04-01]

SELECT term, count(*) AS n FROM (SELECT term FROM terms UNION ALL SELECT term FROM terms WHERE id = 2)
GROUP BY term HAVING n > 1;
----
term: interval | n: bigint
-1 months 40 days 30 hours 1.25 seconds | 2

SELECT try_make_interval(200000000), try_multiply(make_interval(9), 1e9) AS product;
----
try_make_interval(200000000, 0, 0, 0, 0, 0, 0.000000): interval | product: interval
NULL | NULL

SELECT make_interval(200000000);
---- error ARITHMETIC_OVERFLOW

SELECT term / 0 FROM terms;
---- error INTERVAL_DIVIDED_BY_ZERO

SELECT * FROM terms ORDER BY term;
---- error DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

SELECT term = term FROM terms;
---- error DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

CREATE TABLE kept USING parquet AS SELECT * FROM terms;
---- error UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE

-- A day follows the wall clock, and hours do not.
SET spark.sql.session.timeZone=Europe/Paris;
SELECT CAST(TIMESTAMP '2024-03-30 12:00:00' + make_interval(0, 0, 0, 1) AS STRING) AS day,
  CAST(TIMESTAMP '2024-03-30 12:00:00' + make_interval(0, 0, 0, 0, 24) AS STRING) AS hours;
----
day: string | hours: string
2024-03-31 12:00:00 | 2024-03-31 13:00:00
