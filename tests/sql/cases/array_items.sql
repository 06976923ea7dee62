-- The functions that search, cut and sort the items of arrays and maps.
CREATE TEMP VIEW lists AS
VALUES (array(3, NULL, 7, 1), 7), (array(NULL, 2), 5), (array(NULL), 1), (array(), 1), (NULL, 1),
  (array(4, 4, 9), NULL), (array(4, 9, 4), 4) AS t(a, n);
SELECT array_max(a), array_min(a), array_contains(a, n), array_position(a, n), array_remove(a, n),
       sort_array(a, false), array_sort(a)
FROM lists;
---- rows
7 | 1 | true | 3 | [3, NULL, 1] | [7, 3, 1, NULL] | [1, 3, 7, NULL]
2 | 2 | NULL | 0 | [NULL, 2] | [2, NULL] | [2, NULL]
NULL | NULL | NULL | 0 | [NULL] | [NULL] | [NULL]
NULL | NULL | false | 0 | [] | [] | []
NULL | NULL | NULL | NULL | NULL | NULL | NULL
9 | 4 | NULL | NULL | NULL | [9, 4, 4] | [4, 4, 9]
9 | 4 | true | 1 | [9] | [9, 4, 4] | [4, 4, 9]

-- A slice shares its elements with the whole array, and a constant with every row.
SELECT array_max(s), transform(s, (x, i) -> x + i), flatten(array(s, array(n), s)), flatten(array(a, if(n = 7, NULL, s))),
       array_position(array(1, 4, 7), n), map(7, 'x', 1, 'y')[n], zip_with(s, a, (x, y) -> x + y)
FROM (SELECT *, slice(a, 2, 2) AS s FROM lists);
---- rows
7 | [NULL, 8] | [NULL, 7, 7, NULL, 7] | NULL | 3 | x | [NULL, NULL, NULL, NULL]
2 | [2] | [2, 5, 2] | [NULL, 2, 2] | 0 | NULL | [NULL, NULL]
NULL | [] | [1] | [NULL] | 1 | y | [NULL]
NULL | [] | [1] | [] | 1 | y | []
NULL | NULL | NULL | NULL | 1 | y | NULL
9 | [4, 10] | [4, 9, NULL, 4, 9] | [4, 4, 9, 4, 9] | NULL | NULL | [8, 13, NULL]
9 | [9, 5] | [9, 4, 4, 9, 4] | [4, 9, 4, 9, 4] | 2 | NULL | [13, 13, NULL]

SELECT array_max(a), array_min(a), array_position(a, double('NaN')), array_contains(a, 0D), sort_array(a)
FROM VALUES (array(1D, double('NaN'), double('Infinity'))), (array(-0.0D, -1D)) AS t(a);
---- rows
NaN | 1.0 | 2 | false | [1.0, Infinity, NaN]
-0.0 | -1.0 | 0 | true | [-1.0, -0.0]

SELECT array_max(a), array_min(a), array_position(a, array('é')), sort_array(a, false)
FROM VALUES (array(array('z', NULL), NULL, array('é'), array('z'))), (array(array('longer than twelve'), array()))
  AS t(a);
---- rows
[é] | [z] | 3 | [[é], [z, NULL], [z], NULL]
[longer than twelve] | [] | 0 | [[longer than twelve], []]

-- Arrays of every length to 40, from a file whose elements are a dictionary.
CREATE TABLE many_lists USING parquet AS
SELECT id, transform(slice(sequence(1, 40), 1, int(id % 41)), i -> nullif(pmod(hash(id, i), 20), 0)) AS a,
       transform(a, x -> 'w' || x) AS w
FROM range(123);
SELECT count_if(array_max(a) <=> get(sort_array(a, false), 0)),
       count_if(array_min(w) <=> get(array_sort(w), 0)),
       count_if(array_contains(w, 'w7') <=> exists(w, x -> x = 'w7')),
       count_if(array_sort(a, (x, y) -> nvl(x, 99) - nvl(y, 99)) = array_sort(a)),
       -- The sort is stable, and its lambda sees the row.
       count_if(array_sort(a, (x, y) -> int((nvl(x, 0) + id) % 2 - (nvl(y, 0) + id) % 2))
                = concat(filter(a, x -> (nvl(x, 0) + id) % 2 = 0), filter(a, x -> (nvl(x, 0) + id) % 2 = 1)))
FROM many_lists;
---- rows
123 | 123 | 123 | 123 | 123
