CREATE TEMP VIEW calls AS VALUES ('a', 12, 'x'), ('a', 15, 'y'), ('a', 15, NULL), ('a', 240, 'a rather long text'), ('a', NULL, 'z'),
('b', 7, NULL), ('c', NULL, NULL) AS t(host, ms, note);

SELECT count(*) a, count(ms, note) b, sum(ms) c, avg(ms) d, min(ms) e, max(note) f, count_if(ms > 12) g, bool_and(ms > 7) h,
       bool_or(ms > 100) i, bit_xor(ms) j
FROM calls GROUP BY host ORDER BY host;
----
a: bigint | b: bigint | c: bigint | d: double | e: int | f: string | g: bigint | h: boolean | i: boolean | j: int
5 | 3 | 282 | 70.5 | 12 | z | 3 | true | true | 252
1 | 0 | 7 | 7.0 | 7 | NULL | 0 | false | false | 7
1 | 0 | NULL | NULL | NULL | NULL | 0 | NULL | NULL | NULL

SELECT round(stddev(ms), 6), var_pop(ms), median(ms), percentile(ms, array(0.25, 0.5)), percentile_approx(ms, 0.9), mode(ms),
       sort_array(collect_list(ms)), sort_array(collect_set(ms)), max_by(note, ms), min(struct(ms, note)), approx_count_distinct(ms)
FROM calls GROUP BY host ORDER BY host;
---- rows
113.008849 | 9578.25 | 15.0 | [14.25, 15.0] | 240 | 15 | [12, 15, 15, 240] | [12, 15, 240] | a rather long text | {NULL, z} | 3
NULL | 0.0 | 7.0 | [7.0, 7.0] | 7 | 7 | [7] | [7] | NULL | {7, NULL} | 1
NULL | NULL | NULL | NULL | NULL | NULL | [] | [] | NULL | {NULL, NULL} | 0

SELECT count(*), sum(ms), avg(ms), max(note), first(note), collect_list(ms), stddev(ms) FROM calls WHERE ms < 0;
---- rows
0 | NULL | NULL | NULL | NULL | [] | NULL

SELECT first(v), first(v, true), last(v), last(v) IGNORE NULLS FROM (SELECT nullif(id % 3, 0) v FROM range(0, 4, 1, 1));
---- rows
NULL | 1 | NULL | 2

-- The states of several tasks are merged.
SELECT round(var_samp(id), 6), round(skewness(id * id), 6), round(kurtosis(id), 6), round(corr(id, -id), 6),
       round(covar_pop(id, 2 * id), 6), round(regr_slope(3 * id + 1, id), 6), round(regr_intercept(3 * id + 1, id), 6)
FROM range(0, 10, 1, 3);
---- rows
9.166667 | 0.67357 | -1.224242 | -1.0 | 16.5 | 3.0 | 1.0

SELECT sum(p) s, avg(p) a FROM VALUES (19.99), (0.05), (99999999.99), (NULL) t(p);
----
s: decimal(20,2) | a: decimal(14,6)
100000020.03 | 33333340.010000

-- Few groups, with small values and with those that fill 64 bits.
SELECT id % 3, sum(id), sum(-id * 1.5), count(*), sum(if(id % 2 = 0, 9000000000000000000, -9000000000000000000) + 1)
FROM range(6000) GROUP BY 1 ORDER BY 1;
---- rows
0 | 5997000 | -8995500.0 | 2000 | 2000
1 | 5999000 | -8998500.0 | 2000 | 2000
2 | 6001000 | -9001500.0 | 2000 | 2000

SELECT min(v), max(v), sort_array(collect_set(v)) FROM VALUES (double('nan')), (double('nan')), (0D), (double('-0')), (-1D) t(v);
---- rows
-1.0 | NaN | [-1.0, 0.0, NaN]

SELECT sum(i), avg(i) FROM VALUES (INTERVAL 1 DAY), (INTERVAL 2 DAY) t(i);
---- rows
INTERVAL '3' DAY | INTERVAL '1 12:00:00' DAY TO SECOND

SELECT sum(v) FROM VALUES (9223372036854775807), (1) t(v);
---- error ARITHMETIC_OVERFLOW

SELECT sum(99999999999999999999999999999999999999BD) FROM range(0, 100, 1, 2);
---- error ARITHMETIC_OVERFLOW

SELECT try_sum(9223372036854775807), try_avg(99999999999999999999999999999999999999BD) FROM range(4);
---- rows
NULL | NULL

SELECT sum(array(1));
---- error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT percentile(ms, 1.5) FROM calls;
---- error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SET spark.sql.ansi.enabled=false;
SELECT sum(v) FROM VALUES (9223372036854775807), (1) t(v);
---- rows
-9223372036854775808
