CREATE TEMP VIEW l AS VALUES (1, 10), (2, 20), (3, NULL), (NULL, 40) AS l(k, v);
CREATE TEMP VIEW r AS VALUES (1, 10), (1, 15), (2, NULL), (NULL, 40) AS r(k, v);

-- A count over no rows is 0, also inside an expression and a filter.
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k) AS n, (SELECT count(*) + 1 FROM r WHERE r.k = l.k) AS m,
  (SELECT sum(v) FROM r WHERE r.k = l.k) AS s FROM l;
---- unordered rows
1 | 2 | 3 | 25
2 | 1 | 2 | NULL
3 | 0 | 1 | NULL
NULL | 0 | 1 | NULL

SELECT k FROM l WHERE (SELECT count(*) FROM r WHERE r.k = l.k) = 0;
---- unordered rows
3
NULL

-- HAVING tells a group that fails from one that has no rows.
SELECT k, (SELECT count(*) FROM r WHERE r.k = l.k HAVING count(*) < 2) FROM l;
---- unordered rows
1 | NULL
2 | 1
3 | 0
NULL | 0

SELECT k, (SELECT count(*) FROM r WHERE r.k < l.k OR l.k IS NULL) FROM l;
---- unordered rows
1 | 0
2 | 2
3 | 3
NULL | 4

SELECT k, (SELECT v FROM r WHERE r.k = l.k) FROM l;
---- error SCALAR_SUBQUERY_TOO_MANY_ROWS

SELECT k, (SELECT v FROM r WHERE r.k = l.k ORDER BY v DESC LIMIT 1) FROM l;
---- unordered rows
1 | 15
2 | NULL
3 | NULL
NULL | NULL

SELECT k, (SELECT l.k), (SELECT l.v + 1) FROM l WHERE k < 3;
---- unordered rows
1 | 1 | 11
2 | 2 | 21

SELECT k FROM l WHERE EXISTS (SELECT * FROM r WHERE r.k = l.k AND r.v <> l.v);
---- rows
1

SELECT k FROM l WHERE NOT EXISTS (SELECT * FROM r WHERE r.k = l.k) OR v = 10;
---- unordered rows
1
3
NULL

-- IN is NULL if a NULL might have been the value, and FALSE for a subquery without rows.
SELECT k, k IN (SELECT k FROM r), k IN (SELECT k FROM r WHERE k > 1), k IN (SELECT k FROM r WHERE k > 5) FROM l;
---- unordered rows
1 | true | false | false
2 | true | true | false
3 | NULL | false | false
NULL | NULL | NULL | false

SELECT count(*) FROM l WHERE k NOT IN (SELECT k FROM r);
---- rows
0

SELECT k FROM l WHERE v NOT IN (SELECT v FROM r WHERE r.k = l.k);
---- unordered rows
3
NULL

SELECT k, (k, v) IN (SELECT k, v FROM r WHERE k IS NOT NULL) FROM l;
---- unordered rows
1 | true
2 | NULL
3 | false
NULL | NULL

SELECT k FROM l WHERE (k, v) NOT IN (SELECT k, v FROM r WHERE k IS NOT NULL);
---- rows
3

SELECT l.k, x.w FROM l LEFT JOIN LATERAL (SELECT r.v + l.v AS w FROM r WHERE r.k = l.k UNION ALL SELECT 0 WHERE l.k = 3) x;
---- unordered rows
1 | 20
1 | 25
2 | NULL
3 | 0
NULL | NULL

SELECT l.k, r.v FROM l LEFT JOIN r ON l.k = r.k AND r.v = (SELECT max(v) FROM r m WHERE m.k = r.k) WHERE l.k < 3;
---- unordered rows
1 | 15
2 | NULL

SELECT * FROM l LEFT JOIN r ON EXISTS (SELECT * FROM r m WHERE m.k = l.k AND m.v = r.v);
---- error UNSUPPORTED_FEATURE
both sides

SELECT sum((SELECT count(*) FROM r WHERE r.k = l.k)) FROM l;
---- rows
3

-- The lower Aggregate of DISTINCT calls, with and without lanes, and over no rows.
SELECT count(DISTINCT k), sum(DISTINCT v), count(*), avg(v), count(DISTINCT k) FILTER (WHERE v > 10) FROM l;
---- rows
3 | 70 | 4 | 23.333333333333332 | 1

SELECT count(DISTINCT k), count(*), collect_list(v), avg(v), sum(v) FROM r WHERE k > 9;
---- rows
0 | 0 | [] | NULL | NULL

SELECT k, count(DISTINCT k, v), count(DISTINCT 1), sum(v), avg(v) FROM r GROUP BY k;
---- unordered rows
1 | 2 | 1 | 25 | 12.5
2 | 0 | 1 | NULL | NULL
NULL | 0 | 1 | 40 | 40.0

-- A constant that cannot be computed fails only if a row needs it.
SELECT CASE WHEN k > 9 THEN 1 / 0 ELSE 1 END FROM l WHERE k = 1;
---- rows
1.0

-- The orders are counted before they meet the customers, of whom a third have none.
SELECT n, count(*) FROM (
  SELECT c.id, count(o.id) AS n FROM range(60000) c
  LEFT JOIN (SELECT id, customer FROM (SELECT explode(sequence(1, 10)) AS id), (SELECT id AS customer FROM range(40000))) o
  ON c.id = o.customer GROUP BY c.id) GROUP BY n;
---- unordered rows
0 | 20000
10 | 40000
