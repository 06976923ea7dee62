CREATE TEMP VIEW posts AS VALUES (1, array('db', 'c++', 'db')), (2, array()), (3, NULL), (4, array(NULL, 'é', 'Z')) AS t(id, tags);
CREATE TEMP VIEW devices AS VALUES (1, map('cpu', 4, 'ram', 16)), (2, map('gpu', NULL)), (3, map()), (4, NULL) AS t(id, spec);

SELECT size(tags), array_contains(tags, 'db'), array_position(tags, 'c++'), try_element_at(tags, -1), get(tags, 0),
       slice(tags, 2, 5), array_max(tags), reverse(tags)
FROM posts ORDER BY id;
---- rows
3 | true | 2 | db | db | [c++, db] | db | [db, c++, db]
0 | false | 0 | NULL | NULL | [] | NULL | []
NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL
3 | NULL | 0 | Z | NULL | [é, Z] | é | [Z, é, NULL]

SELECT array_distinct(tags), array_compact(tags), array_remove(tags, 'db'), sort_array(tags), array_sort(tags),
       array_join(array_append(tags, 'new'), ',', '?')
FROM posts ORDER BY id;
---- rows
[db, c++] | [db, c++, db] | [c++] | [c++, db, db] | [c++, db, db] | db,c++,db,new
[] | [] | [] | [] | [] | new
NULL | NULL | NULL | NULL | NULL | NULL
[NULL, é, Z] | [é, Z] | [NULL, é, Z] | [NULL, Z, é] | [Z, é, NULL] | ?,é,Z,new

SELECT array_except(b, a), array_intersect(a, b), array_union(a, b), arrays_overlap(a, b), concat(a, b), zip_with(a, b, (x, y) -> y - x)
FROM VALUES (array(1, 2, 2), array(2, 3)), (array(1, NULL), array(NULL, 4)), (array(), array(5)), (NULL, array(5)) t(a, b);
---- unordered rows
[3] | [2] | [1, 2, 3] | true | [1, 2, 2, 2, 3] | [1, 1, NULL]
[4] | [NULL] | [1, NULL, 4] | NULL | [1, NULL, NULL, 4] | [NULL, NULL]
[5] | [] | [5] | false | [5] | [NULL]
NULL | NULL | NULL | NULL | NULL | NULL

SELECT array_insert(array(1, 2), 4, 9), array_insert(array(1, 2), -1, 9), array_insert(array(1, 2), -4, 9), array_repeat('a', 2),
       arrays_zip(array(1, 2), array('a')), array_sort(array(1, 3, 2, 5, 4), (a, b) -> b - a);
---- rows
[1, 2, NULL, 9] | [1, 2, 9] | [9, NULL, 1, 2] | [a, a] | [{1, a}, {2, NULL}] | [5, 4, 3, 2, 1]

-- Lambdas see their row's columns, and those of the lambdas around them.
SELECT transform(tags, (t, i) -> concat_ws(':', id, i, t)), filter(tags, t -> length(t) > id), exists(tags, t -> t = 'db'),
       forall(tags, t -> t > 'A'), aggregate(tags, '', (s, t) -> s || nvl(t, '?'), s -> length(s) + id),
       transform(tags, t -> size(filter(tags, u -> u = t)))
FROM posts ORDER BY id;
---- rows
[1:0:db, 1:1:c++, 1:2:db] | [db, c++, db] | true | true | 8 | [2, 1, 2]
[] | [] | false | true | 2 | []
NULL | NULL | NULL | NULL | NULL | NULL
[4:0, 4:1:é, 4:2:Z] | [] | NULL | NULL | 7 | [0, 1, 1]

SELECT exists(array(1, 0), x -> 1 / x > 0);
---- rows
true

SELECT spec['ram'], map_contains_key(spec, 'gpu'), map_keys(spec), transform_values(map_filter(spec, (k, v) -> v > 4), (k, v) -> v * 2),
       map_concat(spec, map('id', id)), map_from_entries(map_entries(transform_keys(spec, (k, v) -> upper(k))))
FROM devices ORDER BY id;
---- rows
16 | false | [cpu, ram] | {ram -> 32} | {cpu -> 4, ram -> 16, id -> 1} | {CPU -> 4, RAM -> 16}
NULL | true | [gpu] | {} | {gpu -> NULL, id -> 2} | {GPU -> NULL}
NULL | false | [] | {} | {id -> 3} | {}
NULL | NULL | NULL | NULL | NULL | NULL

SELECT str_to_map('a=1&b', '&', '='), s.B, array(s, NULL).a, if(s.a > 1, s, NULL).b FROM (SELECT named_struct('a', 1, 'b', 'x') s);
---- rows
{a -> 1, b -> NULL} | x | [1, NULL] | NULL

SELECT tags[0] FROM posts;
---- error INVALID_ARRAY_INDEX

SELECT element_at(array(1), 0);
---- error INVALID_INDEX_OF_ZERO

SELECT map_from_arrays(tags, tags) FROM posts WHERE id = 1;
---- error DUPLICATED_MAP_KEY
db

SELECT map(NULL, 1);
---- error NULL_MAP_KEY

SELECT named_struct('a', 1).b;
---- error FIELD_NOT_FOUND

SELECT array_repeat(1, 2000000000);
---- error COLLECTION_SIZE_LIMIT_EXCEEDED

SELECT aggregate(array(1.5), 0, (s, x) -> s + x);
---- error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE
