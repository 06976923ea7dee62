SELECT spark_partition_id() AS part, min(id), max(id) FROM (SELECT /*+ REPARTITION_BY_RANGE(3, id) */ * FROM range(0, 9, 1, 2))
GROUP BY part ORDER BY part;
---- rows
0 | 0 | 2
1 | 3 | 5
2 | 6 | 8

SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(3, direct_shuffle_partition_id(nullif(id, 2))) */ * FROM range(-2, 5, 1, 2))
ORDER BY id;
---- rows
-2 | 1
-1 | 2
0 | 0
1 | 1
2 | 0
3 | 0
4 | 1

-- A stage that may give other rows when it is run again: NOT IN then rests on no summary of it.
CREATE TEMP VIEW sought AS VALUES (1), (2), (NULL) AS t(a);
CREATE TEMP VIEW drawn AS SELECT b FROM VALUES (1, 'one'), (NULL, 'null') AS t(b, kind) WHERE rand() < 2;
EXPLAIN SELECT a FROM sought WHERE a NOT IN (SELECT b FROM drawn);
---- contains
BroadcastNestedLoopJoin anti

SELECT 'null', a FROM sought WHERE a NOT IN (SELECT b FROM drawn)
UNION ALL SELECT 'one', a FROM sought WHERE a NOT IN (SELECT b FROM drawn WHERE b = 1)
UNION ALL SELECT 'none', a FROM sought WHERE a NOT IN (SELECT b FROM drawn WHERE b = 5);
---- unordered rows
one | 2
none | 1
none | 2
none | NULL

-- Nor does a runtime filter, which is then made of the keys alone.
CREATE TABLE facts AS SELECT id FROM range(0, 50000, 1, 2);
EXPLAIN ANALYZE SELECT count(*) FROM facts JOIN (SELECT id * 1000 AS id FROM range(3) WHERE rand() < 2) USING (id);
---- contains
runtime filter on id

SELECT sum(id) FROM facts JOIN (SELECT id * 1000 AS id FROM range(3) WHERE rand() < 2) USING (id);
---- rows
3000
