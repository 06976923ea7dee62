CREATE TEMP VIEW clicks AS SELECT who, timestamp_seconds(second) AS at FROM VALUES
  ('a', 5), ('a', 10), ('a', 10), ('a', 25), ('b', 12), ('b', -1), ('b', NULL) AS t(who, second);
SELECT window(at, '10 seconds'), count(*) FROM clicks GROUP BY 1 ORDER BY window;
----
window: struct<start:timestamp,end:timestamp> | count(1): bigint
{1969-12-31 23:59:50, 1970-01-01 00:00:00} | 1
{1970-01-01 00:00:00, 1970-01-01 00:00:10} | 1
{1970-01-01 00:00:10, 1970-01-01 00:00:20} | 3
{1970-01-01 00:00:20, 1970-01-01 00:00:30} | 1

SELECT second(window.start), window_time(window), count(*) FROM clicks WHERE who = 'a'
GROUP BY window(at, '10 seconds', '4 seconds', '1 second') HAVING count(*) > 1 ORDER BY window.start;
---- rows
1 | 1970-01-01 00:00:10.999999 | 3
5 | 1970-01-01 00:00:14.999999 | 3
9 | 1970-01-01 00:00:18.999999 | 2

-- Windows of windows.
SELECT unix_seconds(window.end), sum(n) FROM (SELECT window, count(*) AS n FROM clicks GROUP BY window(at, '5 seconds'))
GROUP BY window(window, '15 seconds') ORDER BY 1;
---- rows
0 | 1
15 | 4
30 | 1

-- Windows start from 1970 in UTC, whatever the zone.
SET TIME ZONE 'Europe/Paris';
SELECT window(TIMESTAMP '2024-03-31 12:00:00', '1 day');
---- rows
{2024-03-31 01:00:00, 2024-04-01 02:00:00}

SELECT window(TIMESTAMP_NTZ '2024-03-31 02:30:00', INTERVAL 1 HOUR) AS w;
----
w: struct<start:timestamp_ntz,end:timestamp_ntz>
{2024-03-31 02:00:00, 2024-03-31 03:00:00}

-- Sessions that touch are one.
SET TIME ZONE 'UTC';
SELECT who, unix_seconds(session_window.start), unix_seconds(session_window.end), count(*)
FROM clicks GROUP BY who, session_window(at, '5 seconds') ORDER BY 1, 2;
---- rows
a | 5 | 15 | 3
a | 25 | 30 | 1
b | -1 | 4 | 1
b | 12 | 17 | 1

-- A long gap reaches past later rows, and a row without a gap is dropped.
SELECT session_window, count(*) FROM clicks
GROUP BY session_window(at, make_dt_interval(0, 0, 0, CASE second(at) WHEN 5 THEN 30 WHEN 59 THEN 0 ELSE 1 END));
---- rows
{1970-01-01 00:00:05, 1970-01-01 00:00:35} | 5

SELECT who, count(*) FROM clicks GROUP BY who, session_window(at, if(who = 'a', '1 minute', '1 second')) ORDER BY 1;
---- rows
a | 4
b | 1
b | 1

SELECT session_window('2024-01-01', '1 month');
---- rows
{2024-01-01 00:00:00, 2024-02-01 00:00:00}

SELECT window(at, '1 month') FROM clicks;
---- error CANNOT_PARSE_INTERVAL

SELECT window(at, 'soon') FROM clicks;
---- error CANNOT_PARSE_INTERVAL

SELECT window(at, '1 minute', '2 minutes') FROM clicks;
---- error DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION

SELECT window(at, '1 minute'), window(at, '2 minutes') FROM clicks;
---- error UNSUPPORTED_FEATURE

SELECT window_time(at) FROM clicks;
---- error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
