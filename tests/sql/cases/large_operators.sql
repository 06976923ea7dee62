-- On the cluster of 16 MiB executors, the aggregate and the join spill, and the sort writes its runs
-- straight to the shuffle.
SET spark.sql.shuffle.partitions=1;
CREATE TEMP VIEW wide AS
  SELECT id, if(id % 10 = 0, id, 1) AS k, lpad(string(id), 400, 'x') AS text FROM range(0, 150000, 1, 3);

SELECT count(*), sum(n), min(length(text)) FROM (SELECT text, count(*) AS n FROM wide GROUP BY text);
---- rows
150000 | 150000 | 400

-- One key has nine in ten of the build side's rows, and more than the memory.
SELECT /*+ SHUFFLE_HASH(wide) */ count(*), sum(wide.id), sum(length(text))
FROM range(0, 11) AS small JOIN wide ON small.id = wide.k;
---- rows
135002 | 10125000010 | 54000800

SELECT id FROM (SELECT * FROM wide ORDER BY text DESC OFFSET 149998);
---- rows
100001
100000
