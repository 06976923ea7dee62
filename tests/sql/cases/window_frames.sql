CREATE TEMP VIEW t AS VALUES ('a', 1, 10), ('a', 2, NULL), ('a', 2, 30), ('a', 5, 40), ('b', NULL, 1), ('b', 7, NULL) AS t(p, o, v);

SELECT p, o, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, sum(v) OVER w
FROM t WINDOW w AS (PARTITION BY p ORDER BY o);
---- unordered rows
a | 1 | 1 | 1 | 0.0 | 0.25 | 10
a | 2 | 2 | 2 | 0.3333333333333333 | 0.75 | 40
a | 2 | 2 | 2 | 0.3333333333333333 | 0.75 | 40
a | 5 | 4 | 3 | 1.0 | 1.0 | 80
b | NULL | 1 | 1 | 0.0 | 0.5 | 1
b | 7 | 2 | 2 | 1.0 | 1.0 | 1

SELECT row_number() OVER w AS n, ntile(4) OVER w, lag(v) OVER w, lag(v, 1, -1) IGNORE NULLS OVER w, lead(v, 2, o) OVER w,
  lag(v, -1) OVER w, lead(v, 0) IGNORE NULLS OVER w, nth_value(v, 2) IGNORE NULLS OVER w, last(v, true) OVER w
FROM t WINDOW w AS (ORDER BY p, o, v) ORDER BY n;
---- rows
1 | 1 | NULL | -1 | 30 | NULL | 10 | NULL | 10
2 | 1 | 10 | 10 | 40 | 30 | NULL | NULL | 10
3 | 2 | NULL | 10 | 1 | 40 | 30 | 30 | 30
4 | 2 | 30 | 30 | NULL | 1 | 40 | 30 | 40
5 | 3 | 40 | 40 | NULL | NULL | 1 | 30 | 1
6 | 4 | 1 | 1 | 7 | NULL | NULL | 30 | 1

-- A range around a NULL holds just the NULLs, and one that is empty gives what no rows give.
SELECT o, count(*) OVER (ORDER BY o DESC RANGE BETWEEN 3 PRECEDING AND 1 PRECEDING),
  collect_list(v) OVER (ORDER BY o, v ROWS BETWEEN 1 FOLLOWING AND 2 FOLLOWING) FROM t ORDER BY o, v;
---- rows
NULL | 1 | [10]
1 | 2 | [30]
2 | 1 | [30, 40]
2 | 1 | [40]
5 | 1 | []
7 | 0 | []

-- Wide frames come from merged states, which keep the order of the rows.
SELECT count(*) FROM (
  SELECT id, collect_list(id) OVER w AS seen, first(id) OVER w AS f, last(id) OVER w AS l FROM range(700)
  WINDOW w AS (ORDER BY id ROWS BETWEEN 150 PRECEDING AND 20 FOLLOWING))
WHERE seen = sequence(greatest(0, id - 150), least(699, id + 20)) AND f = seen[0] AND l = least(699, id + 20);
---- rows
700

-- One partition with most of the rows, which is larger than a small executor's memory.
SELECT count(*) FROM (
  SELECT id, pad, sum(id) OVER (PARTITION BY id < 90000 ORDER BY id ROWS UNBOUNDED PRECEDING) AS running, count(*) OVER (PARTITION BY id < 90000) AS size,
    max(id) OVER (PARTITION BY id < 90000 ORDER BY id RANGE BETWEEN CURRENT ROW AND 5000 FOLLOWING) AS ahead, lag(pad, 40000) OVER w AS behind
  FROM (SELECT id, lpad(string(id), 400, '.') AS pad FROM range(100000))
  WINDOW w AS (PARTITION BY id < 90000 ORDER BY id))
WHERE running = id * (id + 1) DIV 2 AND size = 90000 AND ahead = least(89999, id + 5000) AND length(pad) = 400
  AND behind <=> if(id < 40000, NULL, lpad(string(id - 40000), 400, '.'));
---- rows
90000

-- A filter on a window's result, or on other than its partition, waits for the window.
SELECT * FROM (SELECT p, o, count(*) OVER (PARTITION BY p) AS n FROM t) WHERE p = 'a' AND o = 5;
---- rows
a | 5 | 4
