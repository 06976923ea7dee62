-- A double is rounded by its shortest spelling, whichever side of a tie its bits lie on.
SELECT round(x, 2), bround(x, 2), CAST(x AS DECIMAL(10, 2))
FROM VALUES (1.005D), (-1.005D), (2.675D), (0.125D), (1.0049999999999997D), (-0.001D), (4.9E-324D),
  (NULL) AS t(x);
---- rows
1.01 | 1.0 | 1.01
-1.01 | -1.0 | -1.01
2.68 | 2.68 | 2.68
0.13 | 0.12 | 0.13
1.0 | 1.0 | 1.00
0.0 | 0.0 | 0.00
0.0 | 0.0 | 0.00
NULL | NULL | NULL

SELECT round(x, 2), round(x, -1), round(x, 30), try_cast(x AS DECIMAL(38, 2))
FROM VALUES (double('NaN')), (double('-Infinity')), (1E300D), (1.2345678901234568E20D), (25D) AS t(x);
---- rows
NaN | NaN | NaN | NULL
-Infinity | -Infinity | -Infinity | NULL
1.0E300 | 1.0E300 | 1.0E300 | NULL
1.2345678901234568E20 | 1.2345678901234568E20 | 1.2345678901234568E20 | 123456789012345680000.00
25.0 | 30.0 | 25.0 | 25.00

SELECT CAST(x AS DECIMAL(3, 1)) FROM VALUES (99.94D), (99.96D) AS t(x);
---- error NUMERIC_VALUE_OUT_OF_RANGE

-- Ties, their neighbours and other numbers of every size, against the way through text.
CREATE TEMP VIEW reals AS
SELECT double((xxhash64(id) % bigint(power(10, 1 + id % 15))) || '5E-' || (1 + id % 7))
         * (1 + (id % 3 - 1) * 2.3E-16D) AS x
FROM range(3000);
SELECT count_if(CAST(x AS DECIMAL(18, 2)) = CAST(string(x) AS DECIMAL(18, 2))),
       count_if(CAST(x AS DECIMAL(38, 5)) = CAST(string(x) AS DECIMAL(38, 5))),
       count_if(CAST(x AS DECIMAL(38, 20)) = CAST(string(x) AS DECIMAL(38, 20))),
       count_if(round(x, 3) = double(string(CAST(string(x) AS DECIMAL(38, 3))))),
       count_if(bround(x) = double(string(bround(CAST(string(x) AS DECIMAL(38, 22))))))
FROM reals;
---- rows
3000 | 3000 | 3000 | 3000 | 3000

-- Decimals of 64 bits, and the same in 128.
CREATE TEMP VIEW cents AS VALUES (2.25), (2.35), (-2.25), (-2.26), (9.99), (-0.04), (NULL) AS t(x);
SELECT round(x, 1), bround(x, 1), ceil(x, 1), floor(x, 1), ceil(x), floor(x), round(x, 5), round(x, -1)
FROM cents;
---- rows
2.3 | 2.2 | 2.3 | 2.2 | 3 | 2 | 2.25 | 0
2.4 | 2.4 | 2.4 | 2.3 | 3 | 2 | 2.35 | 0
-2.3 | -2.2 | -2.2 | -2.3 | -2 | -3 | -2.25 | 0
-2.3 | -2.3 | -2.2 | -2.3 | -2 | -3 | -2.26 | 0
10.0 | 10.0 | 10.0 | 9.9 | 10 | 9 | 9.99 | 10
0.0 | 0.0 | 0.0 | -0.1 | 0 | -1 | -0.04 | 0
NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT count_if(round(x, 1) = round(y, 1) AND bround(x, 1) = bround(y, 1) AND ceil(x) = ceil(y)
                AND floor(x, 1) = floor(y, 1))
FROM (SELECT x, CAST(x AS DECIMAL(38, 30)) AS y FROM cents);
---- rows
6

-- The last pair does not fit 128 bits at a common scale.
SELECT -7.5 % 2, pmod(-7.5, 2), -7.5 div 2, 7.5 % -0.4, 99999999999999999999999999999999999999 % 0.7;
---- rows
-1.5 | 0.5 | -3 | 0.3 | 0.3
