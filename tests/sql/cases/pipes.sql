CREATE TEMP VIEW t AS VALUES (1, 'a', 2), (2, 'b', 2), (2, 'b', 3), (5, NULL, 1) AS t(x, s, k);
FROM t |> WHERE x > 1 |> EXTEND x + 1 AS y |> SET k = k * 2 |> DROP s
|> AGGREGATE sum(y), count(*) c GROUP BY k, x + 1 AS z |> ORDER BY k |> LIMIT 2;
----
k: int | z: int | sum(y): bigint | c: bigint
2 | 6 | 6 | 1
4 | 3 | 3 | 1

-- A number among the keys is one of the input's columns.
TABLE t |> AGGREGATE sum(x) AS total GROUP BY 2 |> WHERE total > 1 |> ORDER BY 2 DESC;
---- rows
NULL | 5
b | 4

WITH names AS (SELECT 2 AS k, 'two' AS name)
FROM t |> AGGREGATE GROUP BY k |> AS keys |> LEFT JOIN names USING (k) |> SELECT keys.k, name
|> UNION ALL (SELECT 9, 'nine') |> EXCEPT SELECT 1, NULL |> ORDER BY k |> OFFSET 1;
---- rows
3 | NULL
9 | nine

FROM t |> SELECT s, x |> PIVOT (sum(x) FOR s IN ('a', 'b')) |> SET a = a + 1, a = a * 10
|> UNPIVOT (total FOR s IN (a, b)) |> EXTEND rank() OVER (ORDER BY total) AS place |> ORDER BY place;
---- rows
b | 4 | 1
a | 20 | 2

SELECT (FROM t |> TABLESAMPLE (3 ROWS) |> AGGREGATE count(*)), EXISTS (FROM t |> SELECT DISTINCT k |> WHERE k > 5);
---- rows
3 | false

FROM t |> SELECT x |> WHERE k = 1;
---- error UNRESOLVED_COLUMN

FROM t |> SELECT sum(x);
---- error PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION

FROM t |> AGGREGATE x;
---- error PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION

FROM t |> SET y = 1;
---- error UNRESOLVED_COLUMN

FROM t |> DROP y;
---- error UNRESOLVED_COLUMN

-- The rows that Spark picks.
SELECT x, k FROM t TABLESAMPLE (BUCKET 1 OUT OF 2) REPEATABLE (1);
---- rows
2 | 3
5 | 1

SELECT * FROM t TABLESAMPLE (BUCKET 3 OUT OF 2);
---- error PARSE_SYNTAX_ERROR
