file logs/day=1/a b.txt
----
one
two

file logs/day=2/c.txt
----
three

CREATE TEMP VIEW logs USING text OPTIONS (path '${dir}/logs');
SELECT *, _metadata.file_path, _metadata.file_name, logs._metadata.file_size FROM logs;
---- unordered
value: string | day: int | file_path: string | file_name: string | file_size: bigint
one | 1 | file:${dir}/logs/day=1/a%20b.txt | a%20b.txt | 8
two | 1 | file:${dir}/logs/day=1/a%20b.txt | a%20b.txt | 8
three | 2 | file:${dir}/logs/day=2/c.txt | c.txt | 6

SELECT input_file_name(), input_file_block_start(), input_file_block_length()
FROM (SELECT upper(value) AS loud FROM logs) WHERE loud = 'THREE';
----
input_file_name(): string | input_file_block_start(): bigint | input_file_block_length(): bigint
file://${dir}/logs/day=2/c.txt | 0 | 6

SELECT substring_index(input_file_name(), '/', -1) AS name, count(*) FROM logs GROUP BY name;
---- unordered rows
a%20b.txt | 2
c.txt | 1

SELECT value FROM logs WHERE _metadata.file_size > 6 AND _metadata.file_block_start = 0
  AND _metadata.file_modification_time > TIMESTAMP '2020-01-01' ORDER BY _metadata.file_name, value DESC;
---- rows
two
one

-- Rows that are from no file have no name.
WITH late AS (SELECT value FROM logs WHERE day = 2)
SELECT value, right(input_file_name(), 5), input_file_block_length()
FROM (SELECT * FROM late UNION ALL SELECT 'none' UNION ALL SELECT * FROM late);
---- unordered rows
three | c.txt | 6
three | c.txt | 6
none | (empty) | -1

SELECT a.value, b._metadata.file_name, b._metadata IS NULL FROM logs a LEFT JOIN logs b ON a.day + 1 = b.day;
---- unordered rows
one | c.txt | false
two | c.txt | false
three | NULL | true

SELECT _metadata FROM logs a JOIN logs b USING (day);
---- error AMBIGUOUS_REFERENCE

SELECT input_file_name() FROM logs a JOIN logs b USING (day);
---- error MULTI_SOURCES_UNSUPPORTED_FOR_EXPRESSION

SELECT _metadata FROM range(1);
---- error UNRESOLVED_COLUMN

SELECT _metadata.file_name FROM logs GROUP BY value;
---- error MISSING_AGGREGATION

CREATE TABLE t OPTIONS (`parquet.block.size` 1) AS SELECT id FROM range(0, 5000, 1, 1);
SELECT id, _metadata.row_index FROM t WHERE id IN (3, 4999) OR _metadata.row_index = 2500;
---- unordered rows
3 | 3
2500 | 2500
4999 | 4999

SELECT _metadata.* FROM t LIMIT 0;
----
file_path: string | file_name: string | file_size: bigint | file_block_start: bigint | file_block_length: bigint | file_modification_time: timestamp | row_index: bigint

-- A stored column of that name comes first.
CREATE TABLE own AS SELECT 7 AS _metadata;
SELECT _metadata FROM own;
---- rows
7
