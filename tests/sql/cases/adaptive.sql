-- Each adaptive step is seen to happen, and not to when its setting is off.
SET spark.sql.autoBroadcastJoinThreshold=1k;
CREATE TABLE facts USING parquet AS SELECT id, id % 1000 AS k FROM range(0, 200000, 1, 4);
CREATE TEMP VIEW few AS SELECT id AS k FROM range(0, 1000, 1, 2) WHERE id < 300;
CREATE TEMP VIEW joined AS SELECT count(*) AS n, sum(id) AS total FROM facts JOIN few USING (k);

EXPLAIN SELECT * FROM joined;
---- contains
SortMergeJoin inner
! BroadcastHashJoin

EXPLAIN ANALYZE SELECT * FROM joined;
---- contains
BroadcastHashJoin inner
runtime filter on k  (60000 rows

SELECT * FROM joined;
---- rows
60000 | 5978970000

SET spark.sql.optimizer.runtime.bloomFilter.enabled=false;
EXPLAIN ANALYZE SELECT * FROM joined;
---- contains
BroadcastHashJoin inner
! runtime filter

SET spark.sql.autoBroadcastJoinThreshold=-1;
EXPLAIN ANALYZE SELECT * FROM joined;
---- contains
ShuffledHashJoin inner

SET spark.sql.adaptive.switchJoins.enabled=false;
EXPLAIN ANALYZE SELECT * FROM joined;
---- contains
SortMergeJoin inner

SELECT * FROM joined;
---- rows
60000 | 5978970000

SET spark.sql.adaptive.singleTaskRows=5000;
CREATE TEMP VIEW small AS
  SELECT k, sum(id) AS total
  FROM (SELECT id, id % 4 AS k FROM range(0, 100, 1, 4)) FULL JOIN (SELECT id AS k FROM range(2, 5, 1, 2)) USING (k)
  GROUP BY k;
EXPLAIN ANALYZE SELECT * FROM small ORDER BY total;
---- contains
HashJoin full
! Exchange

SELECT * FROM small ORDER BY k;
---- rows
0 | 1200
1 | 1225
2 | 1250
3 | 1275
4 | NULL

-- Partitions stay where a function can see them, and where rows may multiply.
SELECT count(DISTINCT spark_partition_id()) FROM range(0, 100, 1, 4);
---- rows
4

EXPLAIN ANALYZE SELECT count(*) FROM range(0, 100, 1, 4) a JOIN range(0, 100, 1, 4) b ON a.id % 1 = b.id % 1;
---- contains
Exchange

SET spark.sql.adaptive.singleTaskRows=0;
EXPLAIN ANALYZE SELECT * FROM small ORDER BY total;
---- contains
Exchange

SET spark.sql.shuffle.partitions=20;
EXPLAIN ANALYZE SELECT id % 10, count(*) FROM range(0, 1000, 1, 4) GROUP BY 1;
---- contains
into 20
coalesced to 1

SET spark.sql.adaptive.coalescePartitions.enabled=false;
EXPLAIN ANALYZE SELECT id % 10, count(*) FROM range(0, 1000, 1, 4) GROUP BY 1;
---- contains
into 20
! coalesced

-- Nine rows in ten have the key 0.
SET spark.sql.adaptive.advisoryPartitionSizeInBytes=16k;
CREATE TEMP VIEW skewed AS
  SELECT count(*) AS n, count(few.k) AS matched, sum(id) AS total
  FROM (SELECT id, if(id % 10 = 0, id, 0) AS k FROM range(0, 50000, 1, 4)) LEFT JOIN few USING (k);
EXPLAIN ANALYZE SELECT * FROM skewed;
---- contains
1 skewed partition split

SELECT * FROM skewed;
---- rows
50000 | 45030 | 1249975000

SET spark.sql.adaptive.skewJoin.enabled=false;
EXPLAIN ANALYZE SELECT * FROM skewed;
---- contains
SortMergeJoin left
! skewed partition

SET spark.sql.adaptive.enabled=false;
SELECT * FROM skewed;
---- rows
50000 | 45030 | 1249975000
