CREATE TEMP VIEW staff AS VALUES (1, 'Ada', 10, 300), (2, 'Bob', 10, 200), (3, 'Cy', 20, 100),
  (4, 'Di', NULL, 100) AS t(id, name, dept, pay);
CREATE TEMP VIEW depts AS VALUES (10, named_struct('city', 'Oslo', 'zip', 1)),
  (30, named_struct('city', 'Rome', 'zip', 2)) AS t(dept, site);

-- A column is named as it was written.
SELECT ID, Staff.Name, id FROM staff WHERE STAFF.id = 1;
----
ID: int | Name: string | id: int
1 | Ada | 1

SELECT nmae FROM staff;
---- error UNRESOLVED_COLUMN.WITH_SUGGESTION
[`name`,
(line 1, pos 7)

SELECT staff.id FROM staff s;
---- error UNRESOLVED_COLUMN

SELECT * FROM staf;
---- error TABLE_OR_VIEW_NOT_FOUND
[`staff`

SELECT uper(name) FROM staff;
---- error UNRESOLVED_ROUTINE
[`upper`

SELECT dept FROM staff, depts;
---- error AMBIGUOUS_REFERENCE
`staff`.`dept` or `depts`.`dept`

SELECT site.town FROM depts;
---- error FIELD_NOT_FOUND

SELECT d.site.*, * EXCEPT (dept, site.zip) FROM depts d WHERE site.zip = 1;
----
city: string | zip: int | site: struct<city:string>
Oslo | 1 | {Oslo}

-- A later item may use an alias, but a column comes first.
SELECT pay * 2 AS twice, twice + 1 AS more, 0 AS id, id AS same FROM staff WHERE id = 1;
---- rows
600 | 601 | 0 | 1

SELECT count(*) FROM (SELECT rand() AS r, r AS again FROM range(100)) WHERE r = again;
---- rows
100

SELECT dept, sum(pay) AS total, total / 100 AS hundreds, rank() OVER (ORDER BY total) AS place
FROM staff GROUP BY dept HAVING hundreds > 1;
---- rows
10 | 500 | 5.0 | 1

-- ORDER BY sees aliases first, then what is not selected.
SELECT -id AS id FROM staff ORDER BY id LIMIT 2;
---- rows
-4
-3

SELECT name FROM staff s ORDER BY pay + 0, s.id DESC LIMIT 2 OFFSET 1;
---- rows
Cy
Bob

SELECT pay, name FROM staff ORDER BY ALL DESC LIMIT ALL;
---- rows
300 | Ada
200 | Bob
100 | Di
100 | Cy

SELECT DISTINCT pay + 1 FROM staff ORDER BY pay + 1 DESC LIMIT 1;
---- rows
301

SELECT DISTINCT pay FROM staff ORDER BY id;
---- error UNRESOLVED_COLUMN

SELECT id FROM staff ORDER BY 2;
---- error ORDER_BY_POS_OUT_OF_RANGE

SELECT id FROM staff LIMIT -1;
---- error INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE

SELECT id FROM staff WHERE id;
---- error DATATYPE_MISMATCH.FILTER_NOT_BOOLEAN

-- USING shows one key, and keeps both.
SELECT * FROM staff NATURAL JOIN depts WHERE id = 1;
----
dept: int | id: int | name: string | pay: int | site: struct<city:string,zip:int>
10 | 1 | Ada | 300 | {Oslo, 1}

SELECT dept, s.dept, d.* FROM staff s FULL JOIN depts d USING (dept) WHERE dept > 10 ORDER BY 1;
---- rows
20 | 20 | NULL | NULL
30 | NULL | 30 | {Rome, 2}

SELECT * FROM staff JOIN depts USING (id);
---- error UNRESOLVED_USING_COLUMN_FOR_JOIN

-- Outer queries.
SELECT id, (SELECT count(*) FROM staff WHERE pay > s.pay) FROM staff s
WHERE EXISTS (SELECT * FROM depts WHERE site.zip < id AND dept = s.dept);
---- rows
2 | 1

SELECT dept FROM staff s GROUP BY dept
HAVING EXISTS (SELECT 1 FROM depts d WHERE d.dept * 30 = max(s.pay));
---- rows
10

SELECT d.dept, best FROM depts d
LEFT JOIN LATERAL (SELECT max(pay) AS best FROM staff WHERE dept = d.dept) ORDER BY 1;
---- rows
10 | 300
30 | NULL

SELECT id FROM staff WHERE (dept, pay) IN (SELECT 10L, 200.0);
---- rows
2

SELECT (SELECT id, name FROM staff);
---- error INVALID_SUBQUERY_EXPRESSION

-- CTEs hide tables and each other, but a view does not see them.
CREATE TEMP VIEW headcount AS SELECT count(*) AS n FROM staff;
WITH staff(id) AS (SELECT id FROM staff WHERE id < 3), pairs AS (SELECT a.id FROM staff a, staff b)
SELECT (SELECT count(*) FROM pairs), (WITH staff AS (SELECT 9 id) SELECT id FROM staff), n
FROM headcount;
---- rows
4 | 9 | 4

-- A CTE is computed once.
WITH r AS (SELECT id, rand() AS x FROM range(50)) SELECT count(*) FROM r a JOIN r b USING (id, x);
---- rows
50

SELECT (WITH own AS (SELECT pay FROM staff WHERE dept = d.dept)
        SELECT count(*) FROM own a, own b) FROM depts d ORDER BY 1;
---- rows
0
4

WITH a AS (SELECT 1), A AS (SELECT 2) SELECT 3;
---- error DUPLICATED_CTE_NAMES

SET spark.sql.caseSensitive=true;
SELECT ID FROM staff;
---- error UNRESOLVED_COLUMN
