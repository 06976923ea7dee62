CREATE TABLE visits USING parquet AS
  SELECT id, nullif(id % 5, 4) AS place, nullif(2000 + id % 7, 2006) AS year,
         CASE WHEN id % 2 = 0 THEN '1' ELSE 'none' END AS code
  FROM range(0, 21000, 1, 2);

-- What all uses of a CTE filter out is not computed.
EXPLAIN WITH t AS (SELECT place, year, count(*) AS n FROM visits GROUP BY 1, 2)
SELECT * FROM t a JOIN t b USING (place) WHERE a.year = 2001 AND b.year = 2002;
---- contains
where (year IN (

WITH t AS (SELECT place, year, sum(id) AS n FROM visits GROUP BY 1, 2)
SELECT place, a.n, b.n FROM t a JOIN t b USING (place) WHERE a.year = 2001 AND b.year = 2002 ORDER BY 1;
---- rows
0 | 6298500 | 6307500
1 | 6290100 | 6299100
2 | 6302700 | 6290700
3 | 6294300 | 6303300

WITH t AS (SELECT place, year, count(*) AS n FROM visits GROUP BY 1, 2)
SELECT * FROM t WHERE year IS NULL AND place = 1 UNION ALL SELECT * FROM t WHERE year > 2004 AND place IS NULL
UNION ALL SELECT * FROM t WHERE year > 2004 AND place IS NULL ORDER BY 1, 2;
---- rows
NULL | 2005 | 600
NULL | 2005 | 600
1 | NULL | 600

-- One use has no filter, or a filter on another column, or is in a subquery.
WITH t AS (SELECT place, year, count(*) AS n FROM visits GROUP BY 1, 2)
SELECT sum(n), (SELECT sum(n) FROM t), (SELECT sum(n) FROM t WHERE place = 1) FROM t WHERE year = 2001;
---- rows
3000 | 21000 | 4200

WITH t AS (SELECT place, year, count(*) AS n FROM visits GROUP BY 1, 2)
SELECT count(*), count(a.year), count(b.year) FROM t a FULL JOIN t b ON a.place = b.place AND a.year = 2001 AND b.year = 2002;
---- rows
66 | 30 | 30

WITH t AS (SELECT place, year, count(*) AS n FROM visits GROUP BY 1, 2),
u AS (SELECT year, sum(n) AS n FROM (SELECT * FROM t UNION ALL SELECT * FROM t) GROUP BY 1)
SELECT * FROM u WHERE year = 2000 UNION ALL SELECT * FROM u WHERE year = 2003 ORDER BY 1;
---- rows
2000 | 6000
2003 | 6000

-- The filters stay above a LIMIT and a window.
WITH t AS (SELECT id, rank() OVER (ORDER BY id) AS r FROM visits ORDER BY id LIMIT 5)
SELECT * FROM t WHERE id = 3 UNION ALL SELECT * FROM t WHERE id > 3 ORDER BY 1;
---- rows
3 | 4
4 | 5

-- A condition that may fail keeps its guard.
WITH t AS (SELECT code, id % 2 AS odd, count(*) AS n FROM visits GROUP BY 1, 2)
SELECT n FROM t WHERE odd = 0 AND CAST(code AS INT) = 1 UNION ALL SELECT n FROM t WHERE code = 'none';
---- rows
10500
10500

-- An aggregate that is spelled out twice is computed once.
CREATE TEMP VIEW totals AS SELECT place, year, sum(id) AS total FROM visits GROUP BY 1, 2;

EXPLAIN SELECT * FROM totals a JOIN totals b ON a.total < b.total;
---- contains
(as above)

SELECT count(*), count(a.place), sum(b.total) FROM totals a JOIN totals b ON a.total < b.total;
---- rows
595 | 490 | 3750463500

SELECT * FROM totals WHERE total = (SELECT max(total) FROM totals);
---- rows
NULL | NULL | 6309900

SELECT count(*), count(place), sum(total) FROM (SELECT * FROM totals UNION ALL SELECT * FROM totals);
---- rows
70 | 56 | 440979000

-- These only look alike.
SELECT * FROM (SELECT sum(id) AS n FROM visits WHERE year > 2001), (SELECT sum(id) AS n FROM visits WHERE year > 2002),
  (SELECT count(year) AS n FROM visits), (SELECT count(DISTINCT year) AS n FROM visits),
  (SELECT count(year) FILTER (WHERE place = 1) AS n FROM visits);
---- rows
126000000 | 94504500 | 18000 | 6 | 3600

SELECT count(DISTINCT total) FROM (SELECT sum(rand()) AS total FROM visits UNION ALL SELECT sum(rand()) FROM visits);
---- rows
2
