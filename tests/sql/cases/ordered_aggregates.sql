CREATE TEMP VIEW t AS VALUES (1, 'a', 2), (2, 'b', 2), (2, 'b', 3), (5, NULL, 1) AS t(x, s, k);
SELECT listagg(s) WITHIN GROUP (ORDER BY x DESC), listagg(DISTINCT s, '-') WITHIN GROUP (ORDER BY s),
  string_agg(s, ',') WITHIN GROUP (ORDER BY k NULLS LAST, x DESC), listagg(x) FROM t;
----
listagg(s, NULL) WITHIN GROUP (ORDER BY x DESC NULLS LAST): string | listagg(DISTINCT s, -) WITHIN GROUP (ORDER BY s ASC NULLS FIRST): string | string_agg(s, ,) WITHIN GROUP (ORDER BY k ASC NULLS LAST, x DESC NULLS LAST): string | listagg(x, NULL): string
bba | a-b | b,a,b | 1225

SELECT listagg(binary(s), x'00'), listagg(s) FILTER (WHERE x = 5), listagg('', ',') FROM t;
---- rows
[61 00 62 00 62] | NULL | ,,,

-- Numbers are ordered as numbers, across partitions.
SELECT id % 2, listagg(DISTINCT id DIV 2, ' ') WITHIN GROUP (ORDER BY id DIV 2 DESC), count(DISTINCT id)
FROM range(16, 24, 1, 3) GROUP BY 1;
---- unordered rows
0 | 11 10 9 8 | 4
1 | 11 10 9 8 | 4

SELECT percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC), percentile_disc(0.25) WITHIN GROUP (ORDER BY x DESC),
  percentile_disc(0.25) WITHIN GROUP (ORDER BY x), percentile(x, 0.9, k) FROM t;
----
percentile_cont(0.3) WITHIN GROUP (ORDER BY x DESC): double | percentile_disc(0.25) WITHIN GROUP (ORDER BY x DESC): double | percentile_disc(0.25) WITHIN GROUP (ORDER BY x): double | percentile(x, 0.9, k): double
2.3000000000000003 | 5.0 | 1.0 | 2.8999999999999995

SELECT median(make_ym_interval(0, x)), percentile(x, array(0, 1), k - 1), percentile(x, 0.5, 0) FROM t;
---- rows
INTERVAL '0-2' YEAR TO MONTH | [1.0, 2.0] | NULL

SELECT mode() WITHIN GROUP (ORDER BY a), mode() WITHIN GROUP (ORDER BY a DESC), mode(a, true), mode(a, false)
FROM VALUES (2), (1), (0), (1), (2), (3) AS t(a);
----
mode() WITHIN GROUP (ORDER BY a DESC): int | mode() WITHIN GROUP (ORDER BY a): int | mode() WITHIN GROUP (ORDER BY a DESC): int | mode(a): int
1 | 2 | 1 | 1

SELECT listagg(s) OVER w, percentile_cont(0.5) WITHIN GROUP (ORDER BY x) OVER (PARTITION BY k),
  product(x) OVER w, approx_count_distinct(x) OVER w
FROM t WINDOW w AS (ORDER BY x, k ROWS 1 PRECEDING) ORDER BY x, k;
---- rows
a | 1.5 | 1.0 | 1
ab | 1.5 | 2.0 | 2
bb | 2.0 | 4.0 | 1
b | 5.0 | 10.0 | 2

SELECT round(skewness(id * id), 6), round(kurtosis(id * id), 6), product(id + 1) FROM range(0, 5, 1, 2);
---- rows
0.660527 | -1.01526 | 120.0

-- As clients pass IGNORE NULLS.
SELECT nth_value(s, 1, true) OVER w, lag(nullif(x, 2), 1, 0, true) OVER w AS before, last(nullif(x, 1), true) OVER w AS kept
FROM t WINDOW w AS (ORDER BY k, x DESC) ORDER BY k, x DESC;
----
nth_value(s, 1) ignore nulls OVER (ORDER BY k ASC NULLS FIRST, x DESC NULLS LAST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW): string | before: int | kept: int
NULL | 0 | 5
b | 5 | 2
b | 5 | 2
b | 1 | 2

-- Structs and arrays as keys.
SELECT mode(array(s)), listagg(x) WITHIN GROUP (ORDER BY struct(k, -x)), count(DISTINCT struct(x, array(s))),
  approx_count_distinct(struct(x, s)) FROM t;
---- rows
[b] | 5212 | 3 | 3

SELECT a.x, rank() OVER (PARTITION BY array(a.s) ORDER BY struct(a.k, a.x)) FROM t a JOIN t b
ON struct(a.k, array(a.s)) = struct(b.k, array(b.s)) ORDER BY array(a.x, a.k);
---- rows
1 | 1
2 | 1
2 | 2
5 | 1

SELECT listagg(DISTINCT s) WITHIN GROUP (ORDER BY x) FROM t;
---- error INVALID_WITHIN_GROUP_EXPRESSION.MISMATCH_WITH_DISTINCT_INPUT

SELECT percentile_cont(0.5) FROM t;
---- error INVALID_WITHIN_GROUP_EXPRESSION.WITHIN_GROUP_MISSING

SELECT mode(x) WITHIN GROUP (ORDER BY x) FROM t;
---- error INVALID_WITHIN_GROUP_EXPRESSION.WRONG_NUM_ORDERINGS

SELECT sum(x) WITHIN GROUP (ORDER BY x) FROM t;
---- error INVALID_SQL_SYNTAX.FUNCTION_WITH_UNSUPPORTED_SYNTAX

SELECT listagg(s, s) FROM t;
---- error DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT percentile(x, 0.5, -k) FROM t;
---- error NEGATIVE_VALUES_IN_FREQUENCY_EXPRESSION
