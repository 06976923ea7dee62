-- Literals.
SELECT 1, -2147483648, 2147483648, 1L, 2S, 3Y, 1.50, .05, 1e2, 1D, 2F, 1E2BD, 9223372036854775808;
----
1: int | -2147483648: int | 2147483648: bigint | 1: bigint | 2: smallint | 3: tinyint | 1.50: decimal(3,2) | 0.05: decimal(2,2) | 100.0: double | 1.0: double | 2.0: float | 100: decimal(3,0) | 9223372036854775808: decimal(19,0)
1 | -2147483648 | 2147483648 | 1 | 2 | 3 | 1.50 | 0.05 | 100.0 | 1.0 | 2.0 | 100 | 9223372036854775808

SELECT 128Y;
---- error INVALID_NUMERIC_LITERAL_RANGE

SELECT 123456789012345678901234567890123456789;
---- error DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION

SELECT 'a\tb', "it's", 'it''s', 'a' 'b', r'\d', '\u00e9\101\%', '\uD83D\uDE00', hex(X'1ff');
---- rows
a\tb | it's | it's | ab | \d | éA\% | 😀 | 01FF

SELECT DATE '2024-02-29', TIMESTAMP '2024-02-29 01:02:03';
----
DATE '2024-02-29': date | TIMESTAMP '2024-02-29 01:02:03': timestamp
2024-02-29 | 2024-02-29 01:02:03

SELECT DATE '2023-02-29';
---- error INVALID_TYPED_LITERAL

SELECT INTERVAL '90' DAY (3) a, INTERVAL 1 YEAR -2 MONTHS b, INTERVAL '1 02:03' DAY TO MINUTE c,
  INTERVAL '1 week 1.5 seconds' d;
----
a: interval day | b: interval year to month | c: interval day to minute | d: interval day to second
INTERVAL '90' DAY | INTERVAL '0-10' YEAR TO MONTH | INTERVAL '1 02:03' DAY TO MINUTE | INTERVAL '7 00:00:01.5' DAY TO SECOND

SELECT INTERVAL 1 MONTH 1 DAY;
---- error INVALID_INTERVAL_FORMAT

-- Precedence.
SELECT 1 + 2 * 3, 7 - 2 - 1, -2 * -3, 7 DIV 2, 1 | 2 & 0, 1 << 1 + 1, NOT 1 = 2 AND FALSE OR TRUE,
  2 BETWEEN 1 AND 3 AND FALSE, 1 < 2 IS TRUE;
---- rows
7 | 4 | 6 | 3 | 1 | 4 | true | false | true

-- Forms with keywords inside.
SELECT substring('abcdef' FROM 2 FOR 3), trim(LEADING 'x' FROM 'xxax'), trim(BOTH FROM ' a '),
  trim('x' FROM 'xax'), position('b' IN 'abc'), position('b', 'abab', 3),
  extract(YEAR FROM DATE '2024-01-02'), overlay('abc' PLACING 'X' FROM 2), '7'::int,
  try_cast('x' AS INT), timestampadd(DAY, 1, TIMESTAMP '2024-01-01');
---- rows
bcd | ax | a | a | 2 | 4 | 2024 | aXc | 7 | NULL | 2024-01-02 00:00:00

SELECT 'ab' LIKE ANY ('x%', 'a%'), 'ab' NOT LIKE ALL ('x%', 'a%'), 'a%' LIKE 'a#%' ESCAPE '#',
  NULL IS DISTINCT FROM 1, (1, 2) IN ((1, 2), (3, 4)), CASE 2 WHEN 1 THEN 'a' WHEN 2 THEN 'b' END,
  exists(array(1, 2), x -> x > 1), zip_with(array(1), array(2), (x, y) -> x + y)[0];
---- rows
true | false | true | true | true | b | true | 3

SELECT CAST(NULL AS ARRAY<MAP<STRING, STRUCT<a: DECIMAL(5, 2), b VARCHAR(3)>>>) AS t;
----
t: array<map<string,struct<a:decimal(5,2),b:string>>>
NULL

-- Keywords are names wherever that is clear.
SELECT order, group, end, limit, left, cast, interval, values, all, to, 1 AS from, 2 desc
FROM VALUES (1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
  AS table(order, group, end, limit, left, cast, interval, values, all, to)
WHERE table.end = 3 AND interval - 1 = 6 ORDER BY order;
---- rows
1 | 2 | 3 | 4 | 5 | 6 | 7 | 8 | 9 | 10 | 1 | 2

SELECT /* a /* nested */ comment; */ `a``b`, 1st -- to the end; of the line
FROM (SELECT 1 `a``b`, 2 1st);
----
a`b: int | 1st: int
1 | 2

-- Parentheses around queries and values.
SELECT ((SELECT 1)), ((SELECT 1) + 1), ((SELECT 3) UNION (SELECT 3)), 1 IN ((SELECT 2), 1)
FROM ((SELECT 1) a JOIN ((SELECT 2)) b ON TRUE);
---- rows
1 | 2 | 3 | true

-- Generated names.
SELECT t.a + 1, -a, a != 1, a IS NULL, a IN (1, 2), a > 0 AND a < 2 AND TRUE, CAST(a AS STRING),
  CAST(a + 1 AS STRING), if(a > 1, 'x', 'y'), s.f, s.f * 2, sqrt(a), round(a), (SELECT 1),
  CASE WHEN a > 1 THEN 'x' END, 'x' || 'y'
FROM VALUES (1, named_struct('f', 2)) t(a, s);
----
(a + 1): int | (- a): int | (NOT (a = 1)): boolean | (a IS NULL): boolean | (a IN (1, 2)): boolean | (((a > 0) AND (a < 2)) AND true): boolean | a: string | CAST((a + 1) AS STRING): string | (IF((a > 1), x, y)): string | f: int | (s.f * 2): int | SQRT(a): double | round(a, 0): int | scalarsubquery(): int | CASE WHEN (a > 1) THEN x END: string | concat(x, y): string
2 | -1 | false | false | true | true | 1 | 2 | y | 2 | 4 | 1.0 | 1 | 1 | NULL | xy

-- Errors say where, and what would do.
SELECT a
  FORM t;
---- error PARSE_SYNTAX_ERROR
at or near 't'
Should 'FORM' be FROM?
(line 2, pos 7)

SELEC 1;
---- error PARSE_SYNTAX_ERROR
Did you mean SELECT?

SELECT a, FROM t;
---- error PARSE_SYNTAX_ERROR
at or near 'FROM'. Expected an expression.

SELECT (1;
---- error PARSE_SYNTAX_ERROR
')'

SELECT 1 FROM t GROUP a;
---- error PARSE_SYNTAX_ERROR
Expected BY.

SELECT CAST(1 AS NUMBER);
---- error UNSUPPORTED_DATATYPE

SELECT *;
---- error INVALID_USAGE_OF_STAR_OR_REGEX

SELECT :missing;
---- error UNBOUND_SQL_PARAMETER

WITH RECURSIVE r AS (SELECT 1) SELECT * FROM r;
---- rows
1

-- What is left out is refused by name, and only where it would be right.
ALTER TABLE t ADD COLUMNS (a INT, s.b INT);
---- error UNSUPPORTED_FEATURE
a field to a struct

ALTER TABLE t CLUSTER BY (a);
---- error UNSUPPORTED_FEATURE
CLUSTER BY

ALTER TABLE t DROP CONSTRAINT positive;
---- error UNSUPPORTED_FEATURE
constraints

CREATE TABLE t (a INT, CONSTRAINT positive CHECK (a > 0));
---- error UNSUPPORTED_FEATURE
constraints

CREATE OR REPLACE TABLE t DEEP CLONE u;
---- error UNSUPPORTED_FEATURE
CLONE

SELECT 1 a replace;
---- error PARSE_SYNTAX_ERROR

SELECT 1 FROM t ORDER BY a CLUSTER BY a;
---- error PARSE_SYNTAX_ERROR

CREATE TABLE clone (constraint INT, generated INT, convert INT, deep INT, shallow INT) USING json;
SELECT constraint, generated, convert, deep, shallow FROM clone;
----
constraint: int | generated: int | convert: int | deep: int | shallow: int
