CREATE TEMP VIEW sales AS VALUES ('EU', 'tea', 1), ('EU', 'cup', 2), ('US', 'tea', 4),
  (NULL, 'tea', 8) AS t(region, item, qty);

SELECT upper(item), count(*), count(DISTINCT region), sum(qty) FILTER (WHERE qty > 1)
FROM sales GROUP BY 1 ORDER BY max(qty) DESC;
----
upper(item): string | count(1): bigint | count(DISTINCT region): bigint | sum(qty) FILTER (WHERE (qty > 1)): bigint
TEA | 3 | 2 | 12
CUP | 1 | 1 | 2

SELECT qty % 2 AS odd, odd + 10 AS shifted, sum(qty) FROM sales GROUP BY odd ORDER BY qty % 2;
---- rows
0 | 10 | 14
1 | 11 | 1

SELECT item, sum(qty) AS total FROM sales GROUP BY ALL HAVING total > 2;
---- rows
tea | 13

-- In HAVING a key comes before an alias, and in an aggregate any column does.
SELECT count(*) AS qty FROM sales GROUP BY qty HAVING qty > 4;
---- rows
1

SELECT sum(qty) AS qty FROM sales GROUP BY item HAVING max(qty) < 8 AND qty = 2;
---- rows
2

SELECT item, qty FROM sales GROUP BY item;
---- error MISSING_AGGREGATION
(line 1, pos 13)

SELECT item, sum(qty) FROM sales;
---- error MISSING_GROUP_BY

SELECT (SELECT 1 WHERE qty > 1) FROM sales GROUP BY item;
---- error MISSING_AGGREGATION

SELECT sum(max(qty)) FROM sales;
---- error NESTED_AGGREGATE_FUNCTION

SELECT 1 FROM sales WHERE sum(qty) > 1;
---- error INVALID_WHERE_CONDITION

SELECT sum(qty) FROM sales GROUP BY 1;
---- error GROUP_BY_POS_AGGREGATE

SELECT region, item, sum(qty), grouping(item), grouping_id() FROM sales
GROUP BY ROLLUP(region, item) HAVING grouping(item) = 1 OR region = 'US' ORDER BY 5, 1;
----
region: string | item: string | sum(qty): bigint | grouping(item): tinyint | grouping_id(): bigint
US | tea | 4 | 0 | 0
NULL | NULL | 8 | 1 | 1
EU | NULL | 3 | 1 | 1
US | NULL | 4 | 1 | 1
NULL | NULL | 15 | 1 | 3

-- An aggregate sees a key's real value, also in the sets without it.
SELECT item || '!' AS shout, shout IS NULL, max(item) FROM sales GROUP BY item WITH CUBE ORDER BY 1;
---- rows
NULL | true | tea
cup! | false | cup
tea! | false | tea

SELECT count(*) FROM (SELECT 1 FROM sales GROUP BY item, CUBE(region, qty));
---- rows
14

SELECT item, count(*) FROM sales GROUP BY GROUPING SETS ((), (), (item)) ORDER BY 1;
---- rows
NULL | 4
NULL | 4
cup | 1
tea | 3

SELECT grouping(item) FROM sales GROUP BY item;
---- error UNSUPPORTED_GROUPING_EXPRESSION

SELECT listagg(region, '>') WITHIN GROUP (ORDER BY qty DESC),
  percentile_cont(0.5) WITHIN GROUP (ORDER BY qty) FROM sales;
---- rows
US>EU>EU | 3.0

-- Windows come after grouping and HAVING.
SELECT region, sum(sum(qty)) OVER w FROM sales GROUP BY region HAVING region IS NOT NULL
WINDOW w AS (ORDER BY region) ORDER BY 1;
----
region: string | sum(sum(qty)) OVER (ORDER BY region ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): bigint
EU | 3
US | 7

SELECT qty, sum(qty) OVER (ORDER BY qty DESC RANGE 2 PRECEDING),
  lag(region) IGNORE NULLS OVER (ORDER BY qty DESC), count(*) OVER (PARTITION BY item)
FROM sales ORDER BY row_number() OVER (ORDER BY qty);
---- rows
1 | 3 | EU | 3
2 | 6 | US | 1
4 | 4 | NULL | 3
8 | 8 | NULL | 3

SELECT rank() FROM sales;
---- error WINDOW_FUNCTION_WITHOUT_OVER_CLAUSE

SELECT rank() OVER w FROM sales;
---- error MISSING_WINDOW_SPECIFICATION

SELECT 1 FROM sales WHERE rank() OVER (ORDER BY qty) = 1;
---- error UNSUPPORTED_EXPR_FOR_OPERATOR

-- Pivots.
SELECT * FROM sales PIVOT (sum(qty) AS s, count(*) FOR item IN ('tea', 'cup' AS c)) ORDER BY 1;
----
region: string | tea_s: bigint | tea_count(1): bigint | c_s: bigint | c_count(1): bigint
NULL | 8 | 1 | NULL | NULL
EU | 1 | 1 | 2 | 1
US | 4 | 1 | NULL | NULL

SELECT * FROM sales PIVOT (sum(qty) FOR (region, item) IN (('EU', 'tea') a, ('US', 'tea') b));
---- rows
1 | 4

SELECT * FROM VALUES (1, 2, 2.5), (2, NULL, 3.5) t(id, a, b) UNPIVOT (v FOR k IN (a AS first, b));
---- unordered
id: int | k: string | v: decimal(11,1)
1 | first | 2.0
1 | b | 2.5
2 | b | 3.5

-- Generators.
SELECT id, e.* FROM VALUES (1, array('a', 'b')), (2, array()) t(id, tags)
LATERAL VIEW OUTER posexplode(tags) e;
---- unordered
id: int | pos: int | col: string
1 | 0 | a
1 | 1 | b
2 | NULL | NULL

SELECT explode(map('n', count(*))) AS (k, v) FROM sales;
---- rows
n | 4

SELECT x FROM sales, LATERAL explode(array(qty, -qty)) AS e(x) WHERE item = 'cup' ORDER BY x;
---- rows
-2
2

SELECT stack(2, 1, 'a', 2);
----
col0: int | col1: string
1 | a
2 | NULL

SELECT 1 + explode(array(1));
---- error UNSUPPORTED_GENERATOR.NESTED_IN_EXPRESSIONS

-- Set operations. INTERSECT binds first.
SELECT 1 AS n UNION SELECT 2.5 UNION ALL SELECT 1 UNION ALL SELECT 3 INTERSECT SELECT 4 ORDER BY n;
----
n: decimal(11,1)
1.0
1.0
2.5

VALUES 1, 1, 1, NULL, NULL, 2 EXCEPT ALL VALUES 1, NULL, 2, 2;
---- unordered rows
1
1
NULL

VALUES 1, 1, 1, NULL, 2 INTERSECT ALL VALUES 1, 1, NULL, NULL;
---- unordered rows
1
1
NULL

VALUES 1, 1, NULL, 2 MINUS VALUES NULL, 2;
---- rows
1

SELECT 1 UNION SELECT 1, 2;
---- error NUM_COLUMNS_MISMATCH

SELECT 1 UNION SELECT array(1);
---- error INCOMPATIBLE_COLUMN_TYPE

VALUES (1), ('a');
---- error INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE
