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
