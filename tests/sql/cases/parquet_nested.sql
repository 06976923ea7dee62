-- A scan reads the fields of a struct as columns of their own.
CREATE TABLE places USING parquet PARTITIONED BY (part) LOCATION '${dir}/places' AS
SELECT id, if(id = 2, NULL, named_struct('x', id * 10, 'inner', if(id = 3, NULL,
       named_struct('name', 'n' || id, 'a.b', id)))) AS p, id % 2 AS part FROM range(5);
SELECT id, p.x, p.inner.name, p.inner.`a.b`, p.inner IS NULL, part, _metadata.row_index >= 0
FROM places ORDER BY p.x;
---- rows
2 | NULL | NULL | NULL | true | 0 | true
0 | 0 | n0 | 0 | false | 0 | true
1 | 10 | n1 | 1 | false | 1 | true
3 | 30 | NULL | NULL | true | 1 | true
4 | 40 | n4 | 4 | false | 0 | true

EXPLAIN SELECT p.inner.name FROM places WHERE p.x > 10;
---- contains
[p.inner.name] where
p.x > 10

SELECT p FROM places WHERE p.x >= 30 AND part = 1;
---- rows
{30, NULL}

SELECT id FROM places WHERE p.x IS NULL OR p.inner.name IS NULL ORDER BY p.x DESC LIMIT 2;
---- rows
3
2

SELECT count(*) FROM places WHERE p.x IS NOT NULL;
---- rows
4

SELECT a.p.x, b.p.inner.name FROM places a LEFT JOIN places b ON a.p.x = b.p.x + 10 WHERE a.id < 2;
---- unordered rows
0 | NULL
10 | n0

SELECT p.x, count(*) FROM (SELECT p FROM places UNION ALL SELECT p FROM places) WHERE p.x > 30 GROUP BY p;
---- rows
40 | 2

-- A declared struct may have fewer fields, others, or wider ones.
CREATE TEMP VIEW declared (id BIGINT, p STRUCT<other INT, X DECIMAL(22, 1)>, q STRUCT<x INT>)
  USING parquet OPTIONS (path '${dir}/places');
SELECT p, p.x, p.other, q.x FROM declared WHERE id IN (1, 2) ORDER BY id;
---- rows
{NULL, 10.0} | 10.0 | NULL | NULL
NULL | NULL | NULL | NULL

CREATE TEMP VIEW unrelated (id BIGINT, p STRUCT<other INT>) USING parquet OPTIONS (path '${dir}/places');
SELECT p FROM unrelated WHERE id IN (1, 2) ORDER BY id;
---- rows
{NULL}
NULL

CREATE TEMP VIEW mistaken (id STRUCT<x BIGINT>) USING parquet OPTIONS (path '${dir}/places');
SELECT count(*) FROM mistaken WHERE id.x = 100;
---- error FAILED_READ_FILE.PARQUET_COLUMN_DATA_TYPE_MISMATCH
no struct

-- An empty or NULL list leaves nothing behind that a function could see.
CREATE TABLE lists USING parquet AS SELECT * FROM VALUES
  (1, array(2, 1), map('a', array(1))), (2, array(), map()), (3, NULL, NULL),
  (4, array(4), map('b', array(), 'c', NULL)) AS t(id, items, pairs);
SELECT sort_array(items), array_contains(items, 7), forall(items, n -> n IS NOT NULL),
       transform(items, n -> 4 DIV coalesce(n, 0)), transform_keys(pairs, (k, v) -> upper(k)),
       map_from_entries(map_entries(pairs)), flatten(map_values(pairs))
FROM lists ORDER BY id;
---- rows
[1, 2] | false | true | [2, 4] | {A -> [1]} | {a -> [1]} | [1]
[] | false | true | [] | {} | {} | []
NULL | NULL | NULL | NULL | NULL | NULL | NULL
[4] | false | true | [1] | {B -> [], C -> NULL} | {b -> [], c -> NULL} | NULL
