-- Keys are NULL, repeated or without a partner on both sides, and the item 7 has no amount.
CREATE TABLE sales USING parquet AS
  SELECT id, nullif(id % 2100, 3) AS item, nullif(id % 2, 1) AS shop,
         CASE WHEN id % 2100 != 7 AND id % 11 != 0 THEN CAST(id % 13 AS INT) END AS amount,
         CAST(nullif(id % 17, 5) AS DECIMAL(7, 2)) AS price
  FROM range(0, 44000, 1, 2);
CREATE TABLE items USING parquet AS
  SELECT nullif(id % 2150, 9) AS item, nullif(concat('kind ', id % 3), 'kind 2') AS kind
  FROM range(5, 2200, 1, 1);
CREATE TABLE shops USING parquet AS SELECT * FROM (VALUES (0), (0), (NULL)) AS t(shop);
CREATE TEMP VIEW by_kind AS
  SELECT kind, count(*) AS n, count(amount) AS amounts, sum(amount) AS total, min(price) AS least,
         max(amount) FILTER (WHERE price > 9) AS most, round(avg(amount), 6) AS mean,
         CAST(avg(price) AS DECIMAL(11, 6)) AS mean_price
  FROM sales JOIN items USING (item) GROUP BY kind;

EXPLAIN SELECT * FROM by_kind;
---- contains
by [kind]
Join inner
by [item]

SELECT * FROM by_kind ORDER BY kind;
---- rows
NULL | 14960 | 13600 | 81566 | 0.00 | 12 | 5.9975 | 8.188011
kind 0 | 14961 | 13582 | 81493 | 0.00 | 12 | 6.000074 | 8.188623
kind 1 | 14961 | 13582 | 81487 | 0.00 | 12 | 5.999632 | 8.186990

-- Items without a sale, or without an amount, count none and have no average.
CREATE TEMP VIEW by_item AS
  SELECT i.item, count(amount) AS n, avg(amount) AS mean, CAST(avg(price) AS DECIMAL(11, 6)) AS mean_price
  FROM items i LEFT JOIN sales s ON i.item = s.item GROUP BY i.item;

EXPLAIN SELECT * FROM by_item;
---- contains
Join left
count(amount)

SELECT item, n, round(mean, 6), mean_price FROM by_item
WHERE coalesce(item, 0) + 0 * n IN (0, 7, 20, 2120) ORDER BY item;
---- rows
NULL | 0 | NULL | NULL
0 | 19 | 5.578947 | 7.550000
7 | 0 | NULL | 8.100000
20 | 38 | 5.947368 | 8.150000
2120 | 0 | NULL | NULL

SELECT kind, count(*), count(amount), sum(price) FROM sales LEFT JOIN items USING (item) GROUP BY kind ORDER BY kind;
---- rows
NULL | 15002 | 13638 | 115595.00
kind 0 | 14961 | 13582 | 115304.00
kind 1 | 14961 | 13582 | 115281.00

SELECT kind, count(*), sum(amount) FROM sales JOIN shops USING (shop) JOIN items USING (item)
GROUP BY kind ORDER BY kind;
---- rows
NULL | 15002 | 81766
kind 0 | 14962 | 81686
kind 1 | 14960 | 81514

SELECT count(*), sum(amount), avg(amount) FROM sales JOIN items USING (item) WHERE length(kind) = 0;
---- rows
0 | NULL | NULL

-- What may fail is not computed for rows that the join drops: no item has the number 9.
SELECT kind, count(1 / (sales.item - 9)) FROM sales JOIN items USING (item) GROUP BY kind ORDER BY kind;
---- rows
NULL | 14960
kind 0 | 14961
kind 1 | 14961

-- Few groups are aggregated before they are repeated for each grouping set.
CREATE TEMP VIEW few_groups AS
  SELECT shop, amount % 2 AS odd, grouping(shop) AS is_all, count(*) AS n, sum(amount) AS total,
         round(avg(amount), 6) AS mean, count(shop) AS shops
  FROM sales GROUP BY GROUPING SETS ((shop), (amount % 2), (), ());

EXPLAIN SELECT * FROM few_groups;
---- contains
Expand
Aggregate

SELECT * FROM few_groups ORDER BY is_all, shop, odd, n;
---- rows
NULL | NULL | 0 | 22000 | 119873 | 5.999349 | 0
0 | NULL | 0 | 22000 | 119988 | 5.9994 | 22000
NULL | NULL | 1 | 4019 | NULL | NULL | 2000
NULL | NULL | 1 | 44000 | 239861 | 5.999375 | 22000
NULL | NULL | 1 | 44000 | 239861 | 5.999375 | 22000
NULL | 0 | 1 | 21530 | 129162 | 5.999164 | 10772
NULL | 1 | 1 | 18451 | 110699 | 5.999621 | 9228

-- Many groups are rolled up from the next finer set.
CREATE TEMP VIEW rolled AS
  SELECT shop, item, id, grouping_id(shop, item, id) AS level, count(*) AS n, count(amount) AS amounts,
         sum(price) AS total, avg(amount) AS mean, max(item) AS last_item
  FROM sales GROUP BY ROLLUP (shop, item, id);

EXPLAIN SELECT * FROM rolled;
---- contains
Union
! Expand

SELECT level, count(*), count(shop), count(item), sum(n), sum(amounts), sum(total), count(mean),
       round(sum(mean), 3), sum(last_item)
FROM rolled GROUP BY level ORDER BY level;
---- rows
0 | 44000 | 22000 | 43979 | 44000 | 39981 | 339034.00 | 39981 | 239861.0 | 46077937
1 | 2100 | 1050 | 2099 | 44000 | 39981 | 339034.00 | 2099 | 12592.556 | 2203947
3 | 2 | 1 | 0 | 44000 | 39981 | 339034.00 | 2 | 11.999 | 4197
7 | 1 | 0 | 0 | 44000 | 39981 | 339034.00 | 1 | 5.999 | 2099

SELECT level, count(*), count(shop), sum(n), sum(least) FROM (
  SELECT shop, grouping_id(shop, id) AS level, count(*) AS n, min(amount) AS least
  FROM sales GROUP BY CUBE (shop, id))
GROUP BY level ORDER BY level;
---- rows
0 | 44000 | 22000 | 44000 | 239861
1 | 2 | 1 | 44000 | 0
2 | 44000 | 0 | 44000 | 239861
3 | 1 | 0 | 44000 | 0

SELECT count(*), sum(n) FROM (
  SELECT count(amount) AS n FROM sales GROUP BY GROUPING SETS ((shop, id), (shop), (shop)));
---- rows
44004 | 119943

-- As in Spark, no rows have no grand total.
SELECT count(*) FROM (SELECT count(*) FROM sales WHERE length(string(id)) > 9 GROUP BY ROLLUP (shop, id));
---- rows
0

SELECT count(DISTINCT item), round(avg(amount), 6), CAST(avg(price) AS DECIMAL(11, 6)) FROM sales;
---- rows
2099 | 5.999375 | 8.186854

-- Repeats are dropped before a join that only looks for a partner.
EXPLAIN SELECT * FROM range(0, 20) WHERE id IN (SELECT amount FROM sales);
---- contains
Join semi
Aggregate [] by

SELECT count(*), sum(id) FROM range(0, 20) WHERE id IN (SELECT amount FROM sales);
---- rows
13 | 78

SELECT count(*) FROM range(0, 20) WHERE id NOT IN (SELECT amount FROM sales);
---- rows
0

SELECT count(*), sum(id) FROM range(0, 20) WHERE id NOT IN (SELECT amount FROM sales WHERE amount > 4);
---- rows
12 | 122

SELECT count(*), count(item) FROM items
WHERE NOT EXISTS (SELECT 1 FROM sales WHERE amount = items.item AND shop < items.item);
---- rows
2177 | 2175

SELECT id, id IN (SELECT amount FROM sales) FROM range(12, 14) ORDER BY id;
---- rows
12 | true
13 | NULL

-- Rows that are distinct already are not grouped again.
SELECT DISTINCT shop, n FROM (SELECT shop, count(*) AS n FROM sales GROUP BY shop) ORDER BY shop;
---- rows
NULL | 22000
0 | 22000

SELECT DISTINCT n FROM (SELECT shop, count(*) AS n FROM sales GROUP BY shop);
---- rows
22000

SELECT DISTINCT shop FROM shops WHERE EXISTS (SELECT 1 FROM sales WHERE sales.shop = shops.shop);
---- rows
0
