CREATE TEMP VIEW t AS VALUES (1, array(7, NULL, 9)), (2, array()), (3, NULL), (4, array(5)) AS t(id, items);

SELECT id, posexplode_outer(items) FROM t;
---- unordered rows
1 | 0 | 7
1 | 1 | NULL
1 | 2 | 9
2 | NULL | NULL
3 | NULL | NULL
4 | 0 | 5

SELECT id, item FROM t LATERAL VIEW explode(items) e AS item WHERE id > 1 OR item = 9;
---- unordered rows
1 | 9
4 | 5

SELECT id, explode_outer(if(id = 1, map('a', 1, 'b', 2), NULL)) FROM t WHERE id < 3;
---- unordered rows
1 | a | 1
1 | b | 2
2 | NULL | NULL

SELECT id, inline_outer(if(id = 1, array(named_struct('x', 1, 'y', 'p'), NULL), NULL)) FROM t WHERE id < 3;
---- unordered rows
1 | 1 | p
1 | NULL | NULL
2 | NULL | NULL

SELECT explode_outer(items) FROM t WHERE id = 2;
---- rows
NULL

-- One collection makes many batches.
SELECT count(*), sum(n), count(DISTINCT id) FROM t LATERAL VIEW explode(sequence(1, id * 5000)) e AS n;
---- rows
50000 | 375025000 | 4
