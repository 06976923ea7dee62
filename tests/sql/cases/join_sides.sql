SET spark.sql.autoBroadcastJoinThreshold=10m;
CREATE TABLE events USING parquet AS SELECT id, nullif(id % 9000, 8) AS k FROM range(0, 100000, 1, 2);
CREATE TABLE names USING parquet AS SELECT nullif(id % 9000, 6) AS k, id AS v FROM range(0, 10000, 1, 1);

-- The filter looks far more selective than it is, so the larger side runs first.
CREATE TEMP VIEW misjudged AS
  SELECT count(*) AS n, sum(id - v) AS total FROM events JOIN names USING (k)
  WHERE concat(id, '') LIKE '%' || substr(concat(id, ''), 1, 1) || '%';

EXPLAIN SELECT * FROM misjudged;
---- contains
broadcast left

EXPLAIN ANALYZE SELECT * FROM misjudged;
---- contains
broadcast right

SELECT * FROM misjudged;
---- rows
111952 | 5037840000

-- A few rows that are all kept run first, and filter the side that is broadcast.
CREATE TEMP VIEW padded AS
  SELECT v, count(*) AS n, sum(id) AS total FROM names LEFT JOIN events USING (k)
  WHERE v IN (5, 6, 8, 9005) GROUP BY v;

EXPLAIN ANALYZE SELECT * FROM padded;
---- contains
runtime filter on k

SELECT * FROM padded ORDER BY v;
---- rows
5 | 12 | 594060
6 | 1 | NULL
8 | 1 | NULL
9005 | 12 | 594060
