CREATE TEMP VIEW invoice AS SELECT qty, CAST(price AS DECIMAL(10,2)) price, CAST(rate AS DECIMAL(5,4)) rate
FROM VALUES (3, 19.99, 0.0825), (-1, 0.05, 0.1), (7, 99999999.99, 0.3333), (1, NULL, 0.2) t(qty, price, rate);

-- An integer literal counts with its least precision, and an integer column with its type's.
SELECT price * qty a, price + rate b, price / rate c, price % 3 d, price * 100 e, round(price * rate, 2) f, -price g
FROM invoice ORDER BY qty;
----
a: decimal(21,2) | b: decimal(13,4) | c: decimal(20,8) | d: decimal(3,2) | e: decimal(14,2) | f: decimal(13,2) | g: decimal(10,2)
-0.05 | 0.1500 | 0.50000000 | 0.05 | 5.00 | 0.01 | -0.05
NULL | NULL | NULL | NULL | NULL | NULL | NULL
59.97 | 20.0725 | 242.30303030 | 1.99 | 1999.00 | 1.65 | -19.99
699999999.93 | 100000000.3233 | 300030002.97029703 | 0.99 | 9999999999.00 | 33330000.00 | -99999999.99

-- Wide decimals give up scale, and their intermediates pass 128 bits.
SELECT a * b p, a / b q, a + b s FROM (
  SELECT CAST(a AS DECIMAL(38,18)) a, CAST(b AS DECIMAL(38,18)) b
  FROM VALUES ('12345678901.123456789012345678', '1.000000499999999999'), ('1', '3'), ('-2', '3') t(a, b))
ORDER BY a;
----
p: decimal(38,6) | q: decimal(38,6) | s: decimal(38,17)
-6.000000 | -0.666667 | 1.00000000000000000
3.000000 | 0.333333 | 4.00000000000000000
12345685073.962907 | 12345672728.287093 | 12345678902.12345728901234568

-- Rounding carries through every digit.
SELECT CAST('-0.0000000000000000281201474' AS DECIMAL(25,25)) + 999999999999999999999999999999.99999999;
---- rows
1000000000000000000000000000000.0000000

-- A product whose type may overflow, with small factors and with large ones.
SELECT a * a FROM VALUES (3BD), (-9999999999999999999BD), (NULL) t(a);
---- unordered rows
9
99999999999999999980000000000000000001
NULL

SELECT a * a FROM VALUES (3BD), (10000000000000000000BD) t(a);
---- error NUMERIC_VALUE_OUT_OF_RANGE

SELECT 99999999999999999999999999999999999999BD + 1;
---- error NUMERIC_VALUE_OUT_OF_RANGE

SELECT a / b q, a div b d, a % b r, pmod(a, b) p, a + b s, b * 2L t, a & 3 m, shiftright(a, 1) h
FROM VALUES (7, 2S), (-7, 2S), (7, -2S), (NULL, 0S) t(a, b);
---- unordered
q: double | d: bigint | r: int | p: int | s: int | t: bigint | m: int | h: int
3.5 | 3 | 1 | 1 | 9 | 4 | 3 | 3
-3.5 | -3 | -1 | 1 | -5 | 4 | 1 | -4
-3.5 | -3 | 1 | 1 | 5 | -4 | 3 | 3
NULL | NULL | NULL | NULL | NULL | 0 | NULL | NULL

SELECT try_add(a, b), try_subtract(a, b), try_multiply(a, b), try_divide(a, b), try_mod(a, b)
FROM VALUES (9223372036854775807, 1), (6, 0), (-9223372036854775807, 2) t(a, b);
---- unordered rows
NULL | 9223372036854775806 | 9223372036854775807 | 9.223372036854776E18 | 0
6 | 6 | 0 | NULL | NULL
-9223372036854775805 | NULL | NULL | -4.611686018427388E18 | -1

SELECT 1 + 1F a, '2' + 1 b, '2.5' * 1.0 c, 7.5 div 2 d, pmod(-7.5, 2) e, abs(-3Y) f, NULL + 1 g;
----
a: double | b: bigint | c: double | d: bigint | e: decimal(2,1) | f: tinyint | g: int
2.0 | 3 | 2.5 | 3 | 0.5 | 3 | NULL

SELECT 2147483647 + CAST(id AS INT) FROM range(2);
---- error ARITHMETIC_OVERFLOW

SELECT 127Y + 1Y;
---- error BINARY_ARITHMETIC_OVERFLOW

SELECT abs(-2147483648);
---- error ARITHMETIC_OVERFLOW

SELECT 1D / id FROM range(2);
---- error DIVIDE_BY_ZERO
try_divide

SELECT 1 % id FROM range(2);
---- error REMAINDER_BY_ZERO

SELECT true + 1;
---- error DATATYPE_MISMATCH.BINARY_OP_DIFF_TYPES

-- Doubles are rounded by their shortest spelling.
SELECT round(v), bround(v), round(v, 2), bround(v, 2), round(v, -2), floor(v), ceil(v)
FROM VALUES (2.5D), (-2.5D), (1.005D), (0.28499999999999992D), (-0.4D), (1250D) t(v);
---- unordered rows
3.0 | 2.0 | 2.5 | 2.5 | 0.0 | 2 | 3
-3.0 | -2.0 | -2.5 | -2.5 | 0.0 | -3 | -2
1.0 | 1.0 | 1.01 | 1.0 | 0.0 | 1 | 2
0.0 | 0.0 | 0.28 | 0.28 | 0.0 | 0 | 1
0.0 | 0.0 | -0.4 | -0.4 | 0.0 | -1 | 0
1250.0 | 1250.0 | 1250.0 | 1250.0 | 1300.0 | 1250 | 1250

SELECT round(9.95, 1) a, round(25, -1) b, bround(25, -1) c, ceil(-1.5) d, floor(-1.5) e, ceil(3.1411, 3) f;
----
a: decimal(3,1) | b: int | c: int | d: decimal(2,0) | e: decimal(2,0) | f: decimal(5,3)
10.0 | 30 | 20 | -1 | -2 | 3.142

SELECT cbrt(27), ln(0), log10(1000), sqrt(-4), pow(2, 10), log(2, 8), signum(-3), factorial(20), factorial(21),
       width_bucket(5.3, 0.2, 10.6, 5);
---- rows
3.0 | NULL | 3.0 | NaN | 1024.0 | 3.0 | -1.0 | 2432902008176640000 | NULL | 3

SELECT ~0, 3 | 5, 3 ^ 5, shiftleft(1, 33), shiftleft(1L, 33), shiftrightunsigned(-1, 28), bit_count(7), getbit(11, 2);
---- rows
-1 | 7 | 6 | 2 | 8589934592 | 15 | 3 | 0

SET spark.sql.ansi.enabled=false;
SELECT a + 1, a / b, CAST(s AS INT), CAST(a AS DECIMAL(3,0)), s + 1, CAST(a AS TINYINT)
FROM VALUES (2147483647, 0, '4.7'), (6, 4, 'x') t(a, b, s);
---- unordered rows
-2147483648 | NULL | 4 | NULL | 5.7 | -1
7 | 1.5 | NULL | 6 | NULL | 6
