-- Operators skip work where they can. Each case compares that with a form of the query in which they cannot.
CREATE TEMP VIEW r AS
  SELECT id, if(id % 17 = 0, NULL, pmod(hash(id), 23)) AS k, if(id % 13 = 0, NULL, pmod(hash(id, 1), 40)) AS n,
    concat('a long common beginning ', pmod(hash(id, 2), 50)) AS s,
    CASE id % 29 WHEN 0 THEN double('NaN') WHEN 1 THEN -0d ELSE pmod(hash(id, 3), 90) / 4 - 5 END AS d
  FROM range(0, 1500, 1, 3);

EXPLAIN SELECT id FROM (SELECT id, rank() OVER (PARTITION BY k ORDER BY n) AS place FROM r) WHERE place < 4;
---- contains
Window
RankFilter first 3

-- A count needs the later rows.
EXPLAIN SELECT * FROM (SELECT id, rank() OVER w AS place, count(*) OVER w FROM r WINDOW w AS (PARTITION BY k ORDER BY n))
WHERE place = 1;
---- contains
! RankFilter

CREATE TEMP VIEW ranks AS
  SELECT id, rank() OVER (PARTITION BY k ORDER BY n DESC NULLS FIRST) AS by_rank,
    dense_rank() OVER (PARTITION BY k % 2 ORDER BY d) AS by_dense,
    row_number() OVER (PARTITION BY k ORDER BY s, id) AS by_number, rank() OVER (ORDER BY n NULLS LAST, s) AS overall
  FROM r;
CREATE TEMP VIEW filtered AS
  SELECT 1 AS kind, id, by_rank AS place FROM ranks WHERE by_rank <= 7 UNION ALL
  SELECT 2, id, by_dense FROM ranks WHERE 4 > by_dense UNION ALL
  SELECT 3, id, by_number FROM ranks WHERE by_number = 2 UNION ALL
  SELECT 4, id, overall FROM ranks WHERE overall <= 20L;
CREATE TEMP VIEW unfiltered AS
  SELECT 1 AS kind, id, by_rank AS place FROM ranks WHERE abs(by_rank) <= 7 UNION ALL
  SELECT 2, id, by_dense FROM ranks WHERE 4 > abs(by_dense) UNION ALL
  SELECT 3, id, by_number FROM ranks WHERE abs(by_number) = 2 UNION ALL
  SELECT 4, id, overall FROM ranks WHERE abs(overall) <= 20L;

SELECT count(DISTINCT kind), count_if(n != 2) FROM
  (SELECT kind, count(*) AS n FROM (TABLE filtered UNION ALL TABLE unfiltered) GROUP BY kind, id, place);
---- rows
4 | 0

-- Joins by comparisons. `if` hides a condition from the search.
CREATE TEMP VIEW points AS SELECT * FROM r WHERE id < 300;
CREATE TEMP VIEW spans AS SELECT id AS span, n AS low, n + k % 5 - 1 AS high, s AS name, d AS x FROM r WHERE id >= 1430;
CREATE TEMP VIEW searched AS
  SELECT 1 AS kind, id, span FROM points JOIN spans ON n BETWEEN low AND high UNION ALL
  SELECT 2, id, span FROM points FULL JOIN spans ON n < high AND low < n + k % 3 UNION ALL
  SELECT 3, id, span FROM points LEFT JOIN spans ON x > d AND x <= d + 0.5 UNION ALL
  SELECT 4, id, span FROM points JOIN spans ON s > name AND id % 10 = 0 UNION ALL
  SELECT 5, id, NULL FROM points ANTI JOIN spans ON low >= n * 2;
CREATE TEMP VIEW tried AS
  SELECT 1 AS kind, id, span FROM points JOIN spans ON if(n BETWEEN low AND high, id, -1) >= 0 UNION ALL
  SELECT 2, id, span FROM points FULL JOIN spans ON if(n < high AND low < n + k % 3, id, -1) >= 0 UNION ALL
  SELECT 3, id, span FROM points LEFT JOIN spans ON if(x > d AND x <= d + 0.5, id, -1) >= 0 UNION ALL
  SELECT 4, id, span FROM points JOIN spans ON if(s > name AND id % 10 = 0, id, -1) >= 0 UNION ALL
  SELECT 5, id, NULL FROM points ANTI JOIN spans ON if(low >= n * 2, id, -1) >= 0;

SELECT count(DISTINCT kind), count_if(n != 2) FROM
  (SELECT kind, count(*) AS n FROM (TABLE searched UNION ALL TABLE tried) GROUP BY kind, id, span);
---- rows
5 | 0

-- The second comparison would overflow, but no pair comes to it.
SELECT count(*) FROM points JOIN spans ON n + low < 0 AND high * 2147483647 > n;
---- rows
0

-- Keys that all differ at first, and so pass the partial table by, and then come again.
SELECT count(*), sum(n), sum(total), sum(some), sum(mean), max(name) FROM (
  SELECT count(*) AS n, sum(id) AS total, count(id) FILTER (WHERE id % 2 = 0) AS some, avg(id) AS mean,
    min(string(id)) AS name
  FROM range(0, 240000, 1, 2) GROUP BY id % 60000);
---- rows
60000 | 240000 | 28799880000 | 120000 | 7.19997E9 | 159999

-- Those that depend on the order of rows keep it.
SELECT count_if(f = k AND l = k + 180000) FROM
  (SELECT id % 60000 AS k, first(id) AS f, last(id) AS l FROM range(0, 240000, 1, 2) GROUP BY k);
---- rows
60000

-- Percentiles order a group only in part.
SELECT count(*), count_if(found = transform(array(9, 1, 5, 5, 0, 10), t -> sorted[int(greatest(1, ceil(t / 10d * size(sorted)))) - 1]))
FROM (SELECT approx_percentile(d, array(0.9, 0.1, 0.5, 0.5, 0, 1)) AS found, sort_array(collect_list(d)) AS sorted
      FROM r GROUP BY k);
---- rows
24 | 24

SELECT count(*), count_if(least = sorted[0] AND most = element_at(sorted, -1) AND size(texts) = size(array_distinct(sorted)))
FROM (SELECT min(t) AS least, max(t) AS most, sort_array(collect_list(t)) AS sorted, collect_set(t) AS texts
      FROM (SELECT k, concat(left(s, n % 15), repeat(char(0), id % 3), char(200 * (id % 2))) AS t FROM r) GROUP BY k);
---- rows
24 | 24

-- Nested keys with NULLs at each level sort as their parts do.
SELECT count_if(whole = parts) FROM (
  SELECT row_number() OVER (ORDER BY struct(k, array(n, id % 2), s) DESC, id) AS whole,
    row_number() OVER (ORDER BY k DESC, n DESC, id % 2 DESC, s DESC, id) AS parts FROM r);
---- rows
1500

-- A large group's approximate percentiles keep within rows / accuracy, and its ends are exact.
SELECT p[0], abs(p[1] - 100000) <= 400, abs(p[2] - 200000) <= 400, abs(p[3] - 396000) <= 400, p[4]
FROM (SELECT approx_percentile(id * 7919 % 400000, array(0, 0.25, 0.5, 0.99, 1), 1000) AS p FROM range(0, 400000, 1, 3));
---- rows
0 | true | true | true | 399999

-- Totals over all rows of a large table are joined on, and no one task takes the rows.
CREATE TEMP VIEW numbered AS SELECT id, if(id % 3 = 0, NULL, id) AS x FROM range(0, 300000, 1, 4);

EXPLAIN SELECT id, sum(x) OVER () FROM numbered;
---- contains
Join
! Window

SELECT id, total, n, least, mean, few FROM (
  SELECT id, sum(x) OVER () AS total, count(x) OVER () AS n, min(x) OVER () AS least,
         avg(id) OVER () AS mean, count(*) FILTER (WHERE id < 5) OVER () AS few
  FROM (SELECT * FROM numbered ORDER BY id DESC))
LIMIT 2;
----
id: bigint | total: bigint | n: bigint | least: bigint | mean: double | few: bigint
299999 | 30000000000 | 200000 | 1 | 149999.5 | 5
299998 | 30000000000 | 200000 | 1 | 149999.5 | 5

-- Volatile calls see the one partition that Spark has.
SELECT max(i), max(n) FROM (
  SELECT monotonically_increasing_id() AS i, n FROM (SELECT count(*) OVER () AS n FROM numbered));
---- rows
299999 | 300000

SELECT count(*) = max(n), sum(r) = max(total) FROM (
  SELECT r, count(*) OVER () AS n, sum(r) OVER () AS total
  FROM (SELECT bigint(rand() * 1000) AS r FROM numbered) WHERE r > 100);
---- rows
true | true

-- A large table with several rows for each key is laid out by key. Its NULL keys find no partner.
CREATE TEMP VIEW repeated AS
SELECT id, if(id % 7 = 0, NULL, id % 40000) AS k, repeat(string(id), 4) AS text, array(id) AS list
FROM range(0, 120000, 1, 3);

SELECT /*+ BROADCAST(b) */ count(*), count(b.id), count_if(b.id % 40000 = a.id AND b.id % 7 != 0
  AND b.text = repeat(string(b.id), 4) AND b.list[0] = b.id)
FROM range(40001) AS a LEFT JOIN repeated AS b ON a.id = b.k;
---- rows
102858 | 102857 | 102857

-- A long decimal becomes the double that its digits do.
SELECT count_if(double(a) != double(string(a))), count_if(double(b) != double(string(b))),
       count_if(double(c) != double(string(c)))
FROM (SELECT CAST(digits AS DECIMAL(38, 0)) AS a,
             CAST(digits || 'e-6' AS DECIMAL(38, 6)) AS b,
             CAST(digits || 'e-31' AS DECIMAL(38, 31)) AS c
      FROM (SELECT left(xxhash64(id) || abs(xxhash64(id, 1)), 2 + int(id % 37)) AS digits FROM range(50000)));
---- rows
0 | 0 | 0

-- Halfway between two doubles, and just past it.
SELECT double(9007199254740993.000000BD), double(9007199254740993.000001BD), double(-9007199254740995.0BD);
---- rows
9.007199254740992E15 | 9.007199254740994E15 | -9.007199254740996E15

-- A letter changes its case as it does in a text that ends with one that becomes two.
SELECT count_if(upper(letter) || ' SS' != upper(letter || ' ß')),
       count_if(lower(letter) || ' i̇' != lower(letter || ' İ')), count_if(upper(letter) != letter) > 1400
FROM (SELECT 'é' || decode(unhex(lpad(hex(id), 8, '0')), 'UTF-32') AS letter FROM range(1, 130000)
      WHERE id NOT BETWEEN 55296 AND 57343 AND id NOT IN (65279, 65534));
---- rows
0 | 0 | true

SELECT lower('ΟΔΟΣ ΣΑ'), upper('ɐⱥ𐐨'), hex(lower(string(x'C389E24142C3')));
---- rows
οδος σα | ⱯȺ𐐀 | C3A9EFBFBD6162EFBFBD

SELECT hex(upper(t)), hex(initcap(t)) FROM VALUES (string(x'F09041')), (string(x'41FF42')) AS v(t);
---- rows
EFBFBD41 | EFBFBD61
41EFBFBD42 | 41EFBFBD62

-- Many values are sorted as integers.
SELECT approx_percentile(x, array(0, 0.002, 0.25, 0.998, 1)), approx_percentile(float(x), 0.25)
FROM (SELECT CASE id WHEN 0 THEN double('NaN') WHEN 1 THEN double('inf') WHEN 2 THEN double('-inf')
             ELSE id - 500.5D END AS x FROM range(512));
---- rows
[-Infinity, -497.5, -371.5, Infinity, NaN] | -371.5
