CREATE TEMP VIEW parcels AS VALUES (1, 0.5D, 2, '12'), (2, 2D, 0, 'x'), (3, NULL, 4, NULL), (4, 31.5D, NULL, '-7')
AS t(id, kg, boxes, code);

-- A guarded part raises no error for the rows that it does not get.
SELECT id, CASE WHEN boxes != 0 THEN kg / boxes END, if(code RLIKE '^-?\\d+$', int(code), -1),
       coalesce(id, int(code)), boxes = 0 OR 8 / boxes > 3, boxes != 0 AND 8 / boxes > 3
FROM parcels ORDER BY id;
---- rows
1 | 0.25 | 12 | 1 | true | true
2 | NULL | -1 | 2 | true | false
3 | NULL | -1 | 3 | false | false
4 | NULL | -7 | 4 | NULL | NULL

SELECT id FROM parcels WHERE boxes > 0 AND 100 / boxes > 30;
---- rows
1

SELECT CASE WHEN id < 0 THEN 1 / 0 ELSE id END FROM range(1);
---- rows
0.0

SELECT a AND b, a OR b, NOT a, a <=> b FROM VALUES (true), (false), (NULL) x(a), VALUES (true), (false), (NULL) y(b)
ORDER BY a, b;
---- rows
NULL | NULL | NULL | true
false | NULL | NULL | false
NULL | true | NULL | false
false | NULL | true | false
false | false | true | true
false | true | true | false
NULL | true | false | false
false | true | false | false
true | true | false | true

SELECT coalesce(code, string(boxes), 'a text of more than 12 bytes'), nvl2(kg, array(id), array()), nullif(boxes, 0),
       greatest(kg, boxes), least(code, 'a'), decode(boxes, 2, 'two', NULL, 'none', 'other')
FROM parcels ORDER BY id;
---- rows
12 | [1] | 2 | 2.0 | 12 | two
x | [2] | NULL | 2.0 | a | other
4 | [] | 4 | 4.0 | a | other
-7 | [4] | NULL | 31.5 | -7 | none

-- NaN equals itself and is the greatest number.
SELECT v = double('nan'), v > double('inf'), v <= 0, v IN (0, double('nan')), isnan(v), nanvl(v, 1)
FROM VALUES (double('nan')), (double('-0')), (NULL) t(v);
---- unordered rows
true | true | false | true | true | 1.0
false | false | true | true | false | -0.0
NULL | NULL | NULL | NULL | false | NULL

SELECT array(1, 2) < array(1, 2, 0), array(1, NULL) = array(1, NULL), (1, 'b') > (1, 'a'), (1, 2) IN ((3, 4), (1, 2));
---- rows
true | true | true | true

SELECT map(1, 2) = map(1, 2);
---- error DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

SELECT id IN (1, NULL), id NOT IN (2, 3), id IN (boxes, 4), code IN ('x', '12') FROM parcels ORDER BY id;
---- rows
true | true | false | true
NULL | false | false | true
NULL | false | false | NULL
NULL | true | true | false

SELECT sum(id) FROM range(-50, 5000)
WHERE id IN (19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, -50, 4999, 5000);
---- rows
5139

SELECT count(*), min(id), max(id) FROM range(-3000, 3000) WHERE id >= -7 AND id % 2 = 0 AND 2501 > id AND id != 2500;
---- rows
1253 | -6 | 2498

SELECT count(*) FROM range(10) WHERE id > 9223372036854775807 OR id < 2.5;
---- rows
3

-- The literal takes the column's type where that is exact.
EXPLAIN SELECT * FROM (SELECT CAST(id AS DECIMAL(15,2)) d FROM range(3) LIMIT 2) WHERE d < 24 AND d > 0.5 - 0.1;
---- contains
as decimal(15,2)) < 24.00)
as decimal(15,2)) > 0.40)

SELECT d FROM VALUES (1.24), (1.25) t(d) WHERE d > 1.245 AND d < 1000;
---- rows
1.25

SELECT if(boxes = 0, raise_error(concat('empty: ', code)), id) FROM parcels;
---- error USER_RAISED_EXCEPTION
empty: x

SELECT coalesce(1, DATE '2024-01-01');
---- error DATATYPE_MISMATCH.DATA_DIFF_TYPES

SELECT substring('a');
---- error WRONG_NUM_ARGS

SELECT rand(0), randn(0), spark_partition_id(), monotonically_increasing_id() FROM range(0, 1, 1, 1);
---- rows
0.7604953758285915 | 1.6034991609278433 | 0 | 0

SELECT count(DISTINCT i), count(DISTINCT u), count(DISTINCT r), max(i) FROM (
  SELECT monotonically_increasing_id() i, uuid() u, rand() r FROM range(0, 100, 1, 2));
---- rows
100 | 100 | 100 | 8589934641

-- One task computes all four partitions.
SELECT count(DISTINCT i) FROM (SELECT /*+ COALESCE(1) */ monotonically_increasing_id() i FROM range(0, 100, 1, 4));
---- rows
100
