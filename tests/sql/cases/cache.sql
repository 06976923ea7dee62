-- A cached query is computed once, so even its random values stay.
CACHE TABLE lots AS SELECT id, rand() AS lot, array(id) AS ids FROM range(3000);
SELECT count(*), sum(a.ids[0]) FROM lots a JOIN lots b ON a.id = b.id AND a.lot = b.lot;
---- rows
3000 | 4498500

EXPLAIN SELECT id FROM lots;
---- contains
cached

UNCACHE TABLE lots;
EXPLAIN SELECT id FROM lots;
---- contains
! cached

-- It is computed again once what it reads has changed.
CREATE TABLE sales (shop STRING, cents INT);
INSERT INTO sales VALUES ('a', 1), ('b', 2);
CREATE TEMP VIEW totals AS SELECT shop, sum(cents) AS cents FROM sales GROUP BY shop ORDER BY shop;
CACHE TABLE totals;
INSERT INTO sales VALUES ('a', 10);
SELECT cents, totals.shop FROM totals;
----
cents: bigint | shop: string
11 | a
2 | b

EXPLAIN SELECT * FROM totals;
---- contains
cached
! parquet

CLEAR CACHE;
EXPLAIN SELECT * FROM totals;
---- contains
parquet

-- Without LAZY the query runs at once. EXPLAIN runs nothing.
CACHE TABLE eager AS SELECT sum(1 DIV id) FROM range(3);
---- error DIVIDE_BY_ZERO

CACHE LAZY TABLE later AS SELECT id, sum(1 DIV id) FROM range(3) GROUP BY id;
EXPLAIN SELECT * FROM later;
---- contains
cached

SELECT * FROM later;
---- error DIVIDE_BY_ZERO

-- Rows are kept, not read again, until REFRESH.
file notes/1.txt
----
old

CREATE TEMP VIEW notes USING text OPTIONS (path '${dir}/notes');
CACHE TABLE notes;

file notes/1.txt
----
newer

SELECT * FROM notes;
---- rows
old

REFRESH '${dir}/notes';
SELECT * FROM notes;
---- rows
newer

UNCACHE TABLE IF EXISTS nothing;
UNCACHE TABLE nothing;
---- error TABLE_OR_VIEW_NOT_FOUND
