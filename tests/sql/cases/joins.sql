-- Every strategy gives the same rows.
CREATE TEMP VIEW l AS VALUES (1, 'a'), (2, 'b'), (2, 'c'), (NULL, 'd'), (4, 'e') AS l(k, x);
CREATE TEMP VIEW r AS VALUES (2, 'p'), (2, 'q'), (3, 'r'), (NULL, 's'), (4, 'a') AS r(k, y);

EXPLAIN SELECT /*+ BROADCAST(r) */ x, y FROM l JOIN r ON l.k = r.k;
---- contains
BroadcastHashJoin

SELECT /*+ BROADCAST(r) */ x, y FROM l FULL JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a | NULL
b | p
b | q
c | p
c | q
d | NULL
e | NULL
NULL | r
NULL | s
NULL | a

SELECT /*+ BROADCAST(r) */ x, y FROM l LEFT JOIN r ON l.k <=> r.k AND y <> 'p';
---- unordered rows
a | NULL
b | q
c | q
d | s
e | a

SELECT /*+ BROADCAST(r) */ x FROM l ANTI JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a
d
e

EXPLAIN SELECT /*+ MERGE(r) */ x, y FROM l JOIN r ON l.k = r.k;
---- contains
SortMergeJoin

SELECT /*+ MERGE(r) */ x, y FROM l FULL JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a | NULL
b | p
b | q
c | p
c | q
d | NULL
e | NULL
NULL | r
NULL | s
NULL | a

SELECT /*+ MERGE(r) */ x, y FROM l LEFT JOIN r ON l.k <=> r.k AND y <> 'p';
---- unordered rows
a | NULL
b | q
c | q
d | s
e | a

SELECT /*+ MERGE(r) */ x FROM l ANTI JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a
d
e

EXPLAIN SELECT /*+ SHUFFLE_HASH(r) */ x, y FROM l JOIN r ON l.k = r.k;
---- contains
ShuffledHashJoin

SELECT /*+ SHUFFLE_HASH(r) */ x, y FROM l FULL JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a | NULL
b | p
b | q
c | p
c | q
d | NULL
e | NULL
NULL | r
NULL | s
NULL | a

SELECT /*+ SHUFFLE_HASH(r) */ x, y FROM l LEFT JOIN r ON l.k <=> r.k AND y <> 'p';
---- unordered rows
a | NULL
b | q
c | q
d | s
e | a

SELECT /*+ SHUFFLE_HASH(r) */ x FROM l ANTI JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a
d
e

EXPLAIN SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ x, y FROM l JOIN r ON l.k = r.k;
---- contains
NestedLoopJoin

SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ x, y FROM l FULL JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a | NULL
b | p
b | q
c | p
c | q
d | NULL
e | NULL
NULL | r
NULL | s
NULL | a

SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ x, y FROM l LEFT JOIN r ON l.k <=> r.k AND y <> 'p';
---- unordered rows
a | NULL
b | q
c | q
d | s
e | a

SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ x FROM l ANTI JOIN r ON l.k = r.k AND x < y;
---- unordered rows
a
d
e
