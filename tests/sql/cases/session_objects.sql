CREATE TEMP VIEW t AS VALUES (1, 'a'), (2, 'b'), (5, NULL) AS t(x, s);
DECLARE least INT DEFAULT 2;
DECLARE OR REPLACE VARIABLE label = 'x';
DECLARE x STRUCT<a: BIGINT>;
SET VAR session.x = named_struct('a', 7);
SELECT least, system.session.label, x, session.x.a FROM t WHERE x >= least ORDER BY x LIMIT least;
----
least: int | label: string | x: int | a: bigint
2 | x | 2 | 7
2 | x | 5 | 7

-- A temporary view and a cache follow the variable.
CREATE TEMP VIEW large AS SELECT x FROM t WHERE x >= least;
CACHE TABLE large;
SET VARIABLE least = (SELECT max(x) FROM t), label = least;
SELECT x, label FROM large;
---- rows
5 | 2

SET VAR (least, label) = (SELECT x, s FROM t WHERE x > 9);
SET VAR label = DEFAULT;
SELECT least, label;
---- rows
NULL | x

SET VAR (least, label) = (SELECT x, s FROM t);
---- error ROW_SUBQUERY_TOO_MANY_ROWS

SET VAR label = 'changed', least = 'many';
---- error CAST_INVALID_INPUT

SELECT label;
---- rows
x

DECLARE label INT;
---- error VARIABLE_ALREADY_EXISTS

SET VAR nothing = 1;
---- error UNRESOLVED_VARIABLE

SET label = 1;
---- error UNSUPPORTED_FEATURE.SET_VARIABLE_USING_SET

CREATE VIEW kept AS SELECT label;
---- error INVALID_TEMP_OBJ_REFERENCE

EXECUTE IMMEDIATE 'SELECT ? + ?' INTO least USING 1, 2;
EXECUTE IMMEDIATE 'SELECT :a AS a, :least AS b FROM IDENTIFIER(:t) LIMIT 1' USING (1.5 AS a, least, 't' AS t);
----
a: decimal(2,1) | b: int
1.5 | 3

EXECUTE IMMEDIATE 'CREATE TABLE IDENTIFIER("default." || ?) (IDENTIFIER("a") INT)' USING 'made';
SET VAR label = 'made';
SELECT count(IDENTIFIER(substr(label, 2, 1))), IDENTIFIER('ab' || 's')(-1), current_database() FROM IDENTIFIER(label);
----
count(a): bigint | abs(-1): int | current_schema(): string
0 | 1 | default

SELECT IDENTIFIER(least);
---- error NOT_A_CONSTANT_STRING

EXECUTE IMMEDIATE 'DROP TABLE made' INTO least;
---- error INVALID_STATEMENT_FOR_EXECUTE_INTO

SET VAR label = 'EXECUTE IMMEDIATE label';
EXECUTE IMMEDIATE label;
---- error NESTED_EXECUTE_IMMEDIATE

DROP TEMPORARY VARIABLE label;
DROP TEMPORARY VARIABLE IF EXISTS label;
SELECT label;
---- error UNRESOLVED_COLUMN

CREATE TEMPORARY FUNCTION scaled(x INT, factor INT DEFAULT 2) RETURNS BIGINT COMMENT 'product' RETURN x * scaled.factor;
CREATE TEMPORARY FUNCTION above(n INT) RETURN SELECT count(*) FROM t WHERE x > n;
SELECT scaled(3), scaled(factor => x, x => 10), above(scaled(x, 1)) AS more FROM t ORDER BY x;
----
scaled(3, 2): bigint | scaled(10, x): bigint | more: bigint
6 | 10 | 2
6 | 20 | 1
6 | 50 | 0

SELECT scaled(sum(x)), above(count(*)), transform(array(1, 2), e -> scaled(e)) FROM t;
---- rows
16 | 1 | [2, 4]

CREATE TEMPORARY FUNCTION rows_from(n INT) RETURNS TABLE (id BIGINT, name STRING) RETURN SELECT x, s FROM t WHERE x >= n;
SELECT * FROM rows_from(n => 2) ORDER BY rows_from.id;
----
id: bigint | name: string
2 | b
5 | NULL

SELECT x, count(*) FROM t, LATERAL rows_from(x) GROUP BY x ORDER BY x;
---- rows
1 | 3
2 | 2
5 | 1

SHOW USER FUNCTIONS;
---- rows
above
rows_from
scaled

DESCRIBE FUNCTION scaled;
---- contains
Input: x INT, factor INT
Returns: BIGINT
Comment: product
Body: x * scaled.factor

SELECT scaled();
---- error WRONG_NUM_ARGS

SELECT scaled(factor => 1);
---- error REQUIRED_PARAMETER_NOT_FOUND

SELECT scaled(1, x => 1);
---- error DUPLICATE_ROUTINE_PARAMETER_ASSIGNMENT.BOTH_POSITIONAL_AND_NAMED

SELECT scaled(x => 1, 2);
---- error UNEXPECTED_POSITIONAL_ARGUMENT

SELECT scaled(1, factr => 2);
---- error UNRECOGNIZED_PARAMETER_NAME
`factor`

SELECT mask('Ab1', digitChar => 'd');
----
mask(Ab1, X, x, d, NULL): string
Xxd

SELECT abs(x => 1);
---- error NAMED_PARAMETERS_NOT_SUPPORTED

SELECT * FROM posexplode(collection => array('a')), sql_keywords() WHERE keyword = 'SELECT';
---- rows
0 | a | SELECT | false

CREATE TEMPORARY FUNCTION scaled() RETURN 1;
---- error ROUTINE_ALREADY_EXISTS

-- The function stays as it was.
CREATE OR REPLACE TEMPORARY FUNCTION scaled(x INT) RETURN scaled(x);
---- error CYCLIC_FUNCTION_REFERENCE

CREATE OR REPLACE TEMPORARY FUNCTION scaled(x INT DEFAULT scaled()) RETURN x;
---- error CYCLIC_FUNCTION_REFERENCE

SELECT scaled(scaled(1) DIV 2);
---- rows
2

CREATE TEMPORARY FUNCTION leaky() RETURN s;
---- error UNRESOLVED_COLUMN

CREATE TEMPORARY FUNCTION squared(x DOUBLE) RETURN x * x;
SELECT squared(rand());
---- error UNSUPPORTED_FEATURE

CREATE FUNCTION stored() RETURN 1;
---- error UNSUPPORTED_FEATURE

DROP TEMPORARY FUNCTION scaled;
DROP FUNCTION scaled;
---- error ROUTINE_NOT_FOUND
