-- The estimates of Spark 4.1.2.
SELECT approx_count_distinct(id) FILTER (WHERE id < 300), approx_count_distinct(id) FILTER (WHERE id < 1000),
  approx_count_distinct(id), approx_count_distinct(string(id)), approx_count_distinct(id / 3),
  approx_count_distinct(int(NULL)) FROM range(0, 5000, 1, 3);
---- rows
296 | 1026 | 4671 | 4632 | 5118 | 0

-- Where Spark corrects by a measured table, it gives 1400 and 1947.
SELECT abs(approx_count_distinct(id) FILTER (WHERE id < 1500) - 1400) < 10, abs(approx_count_distinct(id) - 1947) < 10
FROM range(2000);
---- rows
true | true

SELECT approx_count_distinct(1, 0.5);
---- error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

CREATE TEMP VIEW t AS VALUES (1, 'a'), (2, 'b'), (2, 'b'), (5, NULL) AS t(x, s);
SELECT histogram_numeric(x, 2), histogram_numeric(x / 2, 3) AS halves, histogram_numeric(x, 2) FILTER (WHERE x > 9) AS none FROM t;
----
histogram_numeric(x, 2): array<struct<x:int,y:double>> | halves: array<struct<x:double,y:double>> | none: array<struct<x:int,y:double>>
[{1, 3.0}, {5, 1.0}] | [{0.5, 1.0}, {1.0, 2.0}, {2.5, 1.0}] | NULL

SELECT aggregate(histogram_numeric(id, 7), 0D, (total, bin) -> total + bin.y), size(histogram_numeric(id, 7))
FROM range(0, 500, 1, 4);
---- rows
500.0 | 7

SELECT histogram_numeric(x, 1) FROM t;
---- error DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE

SELECT hex(substr(bitmap_construct_agg(id * 3), 1, 3)), length(bitmap_construct_agg(id)) FROM range(0, 4, 1, 2);
---- rows
490200 | 4096

SELECT hex(substr(bitmap_or_agg(b), 1, 3)), hex(substr(bitmap_and_agg(b), 1, 3)),
  hex(substr(bitmap_and_agg(b) FILTER (WHERE b IS NULL), 1, 1)) FROM VALUES (x'0F01'), (NULL), (x'3C') AS t(b);
---- rows
3F0100 | 0C0000 | FF

SELECT bitmap_construct_agg(32768);
---- error INVALID_BITMAP_POSITION

-- The version, 3 values, a table of 1 by 1, the factor for the seed, and the one count.
SELECT hex(count_min_sketch(s, 2D, seed => 1, confidence => 0.5D)) FROM t;
---- rows
0000000100000000000000030000000100000001000000005D8D6AB90000000000000003

SELECT count_min_sketch(id, 0.1, 0.9, 7) = (SELECT count_min_sketch(id, 0.1, 0.9, 7) FROM range(0, 90, 1, 1))
FROM range(0, 90, 1, 4);
---- rows
true

-- The coupons, the registers and the running estimates are those of Spark 4.1.2.
SELECT hex(hll_sketch_agg(s, 4)), hll_sketch_estimate(hll_sketch_agg(x)), hll_sketch_estimate(hll_sketch_agg(int(NULL))) FROM t;
---- rows
02010704030802082F823B040AFF8004 | 3 | 0

SELECT hex(substr(hll_sketch_agg(id, 4), 17)), hll_sketch_estimate(hll_sketch_agg(id, 4)) FROM range(0, 100, 1, 1);
---- rows
000000000000FB3F0000000000000000000000000000000004020307030403060304050202030704 | 84

SELECT hll_sketch_estimate(hll_sketch_agg(id)), hll_sketch_estimate(hll_sketch_agg(id) FILTER (WHERE id < 300)) FROM range(0, 10000, 1, 1);
---- rows
9967 | 300

-- A list that Spark wrote, with its free places.
SELECT hll_sketch_estimate(hll_union(hll_sketch_agg(id),
  x'0201070C030003082BF2FB06862FF90D7B65E6080000000000000000000000000000000000000000')) FROM range(2, 12);
---- rows
11

CREATE TEMP VIEW sketches AS SELECT hll_sketch_agg(id) AS fine, hll_sketch_agg(id, 10) AS coarse
  FROM range(0, 9000, 1, 2) GROUP BY id % 3;
SELECT hll_sketch_estimate(hll_union_agg(fine)) BETWEEN 8700 AND 9300,
  hll_sketch_estimate(hll_union(hll_union_agg(fine), hll_union_agg(coarse), true)) = hll_sketch_estimate(hll_union_agg(coarse))
FROM sketches;
---- rows
true | true

SELECT hll_union(fine, coarse) FROM sketches;
---- error HLL_UNION_DIFFERENT_LG_K

SELECT hll_sketch_estimate(substr(fine, 1, 100)) FROM sketches;
---- error HLL_INVALID_INPUT_SKETCH_BUFFER

SELECT hll_sketch_agg(1, 3);
---- error HLL_INVALID_LG_K

-- The bytes and the estimates of theta sketches are those of Spark 4.1.2.
SELECT hex(theta_sketch_agg(x)), hex(theta_sketch_agg(s, 4)), hex(theta_sketch_agg('')), hex(theta_sketch_agg(1.5F)),
  hex(theta_sketch_agg(-0D)), hex(theta_sketch_agg(array(1, 2))) FROM t;
---- rows
0104033C011ACC93035A186BDCB7DF915F2B0A88A6F539A89D0DF3AA08965060 | 0104033F011ACC930269CB8F136C80FF0B186CFFEE6F750648 | 01030300001E0000 | 01030300003ACC93114115368E63790F | 01030300003ACC93E56B61EEC8804420 | 01030300003ACC93F9E7651C9BE3D926

SELECT theta_sketch_estimate(a), theta_sketch_estimate(theta_union(a, b)), theta_sketch_estimate(theta_union(a, b, 6)),
  theta_sketch_estimate(theta_intersection(a, b)), theta_sketch_estimate(theta_difference(a, b)), hex(theta_difference(a, a))
FROM (SELECT theta_sketch_agg(id) AS a, theta_sketch_agg(id + 5000) AS b FROM range(0, 20000, 1, 2));
---- rows
19994 | 24951 | 28109 | 14868 | 5125 | 03030300001ACC93000000000000803FC9215213BE08391A

SELECT theta_sketch_estimate(theta_union_agg(s)), theta_sketch_estimate(theta_intersection_agg(s))
FROM (SELECT theta_sketch_agg(a.id + b.id) AS s FROM range(0, 3, 1, 2) a, range(10) b GROUP BY a.id);
---- rows
12 | 8

SELECT theta_sketch_estimate(x'0104033C011ACC93035A18');
---- error THETA_INVALID_INPUT_SKETCH_BUFFER

SELECT theta_sketch_agg(1, 3);
---- error THETA_INVALID_LG_NOM_ENTRIES

-- So are the bytes of KLL sketches that have dropped nothing.
SELECT hex(kll_sketch_agg_float(float(x), 8)), hex(kll_sketch_agg_double(1D) FILTER (WHERE x = 1)),
  hex(kll_sketch_agg_double(double('NaN'))) FROM t;
---- rows
05010F0008000800040000000000000008000100040000000000803F0000A0400000803F00000040000000400000A040 | 02020F04C8000800000000000000F03F | 02010F01C8000800

SELECT kll_sketch_get_quantile_bigint(k, array(0, 0.26, 1)), kll_sketch_get_rank_bigint(k, 2),
  kll_sketch_get_n_bigint(kll_sketch_merge_bigint(k, k)), kll_sketch_to_string_bigint(k)
FROM (SELECT kll_sketch_agg_bigint(x) AS k FROM t);
---- rows
[1, 2, 5] | 0.75 | 8 | KLL sketch of bigint: k 200, 4 values, 4 retained in 1 levels, from 1 to 5

-- Spark wrote this one of the numbers 0 to 19, in two levels.
SELECT kll_sketch_get_n_float(k), kll_sketch_get_quantile_float(k, array(0, 0.5, 1)), kll_sketch_get_rank_float(k, 7)
FROM (SELECT x'05010F000800080014000000000000000800020004000000080000000000000000009841000000410000104100002041000030410000803F000040400000A0400000E04000005041000070410000884100009841' AS k);
---- rows
20 | [0.0, 9.0, 19.0] | 0.4

SELECT kll_sketch_get_n_double(k), abs(kll_sketch_get_quantile_double(k, 0.3) - 15000) < 750,
  abs(kll_sketch_get_rank_double(k, 45000) - 0.9) < 0.015, length(k) < 6000
FROM (SELECT kll_merge_agg_double(k) AS k FROM (SELECT kll_sketch_agg_double(double(id)) AS k FROM range(0, 50000, 1, 2) GROUP BY id % 3));
---- rows
50000 | true | true | true

SELECT kll_sketch_get_n_float(kll_sketch_agg_bigint(x)) FROM t;
---- error KLL_INVALID_INPUT_SKETCH_BUFFER

SELECT kll_sketch_get_quantile_bigint(kll_sketch_agg_bigint(x), 1.5) FROM t;
---- error KLL_SKETCH_INVALID_QUANTILE_RANGE

SELECT kll_sketch_agg_bigint(1.5D);
---- error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT kll_sketch_agg_bigint(id, 7) FROM range(3);
---- error DATATYPE_MISMATCH.TYPE_CHECK_FAILURE_WITH_HINT
