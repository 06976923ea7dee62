CREATE TEMP VIEW parts AS VALUES (1, NULL, 'bike'), (2, 1, 'wheel'), (3, 2, 'spoke'), (4, 1, 'seat')
  AS parts(id, within, name);
WITH RECURSIVE tree AS (
  SELECT id, 0 AS depth, array(name) AS path FROM parts WHERE within IS NULL
  UNION ALL
  SELECT p.id, depth + 1, concat(path, array(p.name)) FROM parts p JOIN tree ON p.within = tree.id)
SELECT * FROM tree ORDER BY id;
----
id: int | depth: int | path: array<string>
1 | 0 | [bike]
2 | 1 | [bike, wheel]
3 | 2 | [bike, wheel, spoke]
4 | 1 | [bike, seat]

-- Two anchors, a step of a narrower type, and two uses.
WITH RECURSIVE r(n) AS (SELECT 1L UNION ALL SELECT 2 UNION ALL SELECT int(n + 2) FROM r WHERE n < 4)
SELECT sum(n), (SELECT count(*) FROM r) FROM r;
---- rows
15 | 5

-- It stops once a LIMIT has its rows.
WITH RECURSIVE fib(a, b) AS (VALUES (0, 1) UNION ALL SELECT b, a + b FROM fib)
SELECT a FROM fib LIMIT 3 OFFSET 4;
---- rows
3
5
8

-- The step may have a CTE, and may use the last level in a subquery, or twice.
WITH RECURSIVE r(n) AS (
  WITH ids AS (SELECT DISTINCT id FROM parts)
  SELECT 1 UNION ALL SELECT id FROM ids WHERE id - 1 IN (SELECT a.n FROM r a, r b) AND id <= (SELECT max(id) FROM ids))
SELECT sort_array(collect_list(n)) FROM r;
---- rows
[1, 2, 3, 4]

-- A value that the anchor never leaves NULL may become so.
WITH RECURSIVE r(n, a) AS (SELECT 1, array(1) UNION ALL SELECT NULL, array(int(NULL)) FROM r WHERE n = 1)
SELECT count(*) FROM r WHERE n IS NULL AND a[0] IS NULL;
---- rows
1

WITH RECURSIVE plain AS (SELECT 1 AS n UNION SELECT 1), none(n) AS (
  SELECT n FROM plain WHERE n > 1 UNION ALL SELECT n FROM none)
SELECT * FROM plain UNION ALL SELECT * FROM none;
---- rows
1

EXPLAIN WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT * FROM r;
---- contains
recursive CTE r

WITH RECURSIVE r(n) MAX RECURSION LEVEL 3 AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3)
SELECT max(n) FROM r;
---- rows
3

WITH RECURSIVE r(n) MAX RECURSION LEVEL 2 AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 3)
SELECT max(n) FROM r;
---- error RECURSION_LEVEL_LIMIT_EXCEEDED

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r) SELECT max(n) FROM r;
---- error RECURSION_LEVEL_LIMIT_EXCEEDED
100 levels

SET spark.sql.cteRecursionRowLimit=10;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n FROM r, parts) SELECT count(*) FROM r;
---- error RECURSION_ROW_LIMIT_EXCEEDED

SET spark.sql.cteRecursionRowLimit=-1;
SET spark.sql.cteRecursionLevelLimit=-1;
WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 120) SELECT count(*) FROM r;
---- rows
120

WITH RECURSIVE r(n) AS (SELECT 1 UNION SELECT n FROM r) SELECT * FROM r;
---- error UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE

WITH RECURSIVE r(n) AS (SELECT n FROM r UNION ALL SELECT 1) SELECT * FROM r;
---- error INVALID_RECURSIVE_CTE

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT n + 1L FROM r) SELECT * FROM r;
---- error CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT max(n) FROM r) SELECT * FROM r;
---- error INVALID_RECURSIVE_REFERENCE.PLACE

WITH RECURSIVE r(n) AS (SELECT 1 UNION ALL SELECT id FROM parts LEFT JOIN r ON n = id) SELECT * FROM r;
---- error INVALID_RECURSIVE_REFERENCE.PLACE

SELECT (WITH RECURSIVE r(n) AS (SELECT id UNION ALL SELECT n - 1 FROM r WHERE n > 0) SELECT count(*) FROM r) FROM parts;
---- error UNSUPPORTED_FEATURE
outer query
