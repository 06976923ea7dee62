CREATE TEMP VIEW events AS SELECT id, parse_json(body) AS v FROM VALUES
  (1, '{"user": {"name": "Zoë", "age": 41}, "tags": ["a", null, 2.50], "at": "2024-05-06"}'),
  (2, '{"user": {"age": "17"}, "tags": [], "a b": 1e3}'), (3, '[300, 70000, 5000000000]'),
  (4, 'null'), (5, NULL), (6, '"text"'), (7, '{"user": {"age": 1.90}}') AS t(id, body);

SELECT v, is_variant_null(v), schema_of_variant(v), CAST(v AS STRING) AS text FROM events ORDER BY id;
----
v: variant | is_variant_null(v): boolean | schema_of_variant(v): string | text: string
{"at":"2024-05-06","tags":["a",null,2.5],"user":{"age":41,"name":"Zoë"}} | false | OBJECT<at: STRING, tags: ARRAY<VARIANT>, user: OBJECT<age: BIGINT, name: STRING>> | {"at":"2024-05-06","tags":["a",null,2.5],"user":{"age":41,"name":"Zoë"}}
{"a b":1000.0,"tags":[],"user":{"age":"17"}} | false | OBJECT<`a b`: DOUBLE, tags: ARRAY<VOID>, user: OBJECT<age: STRING>> | {"a b":1000.0,"tags":[],"user":{"age":"17"}}
[300,70000,5000000000] | false | ARRAY<BIGINT> | [300,70000,5000000000]
null | true | VOID | NULL
NULL | false | NULL | NULL
"text" | false | STRING | text
{"user":{"age":1.9}} | false | OBJECT<user: OBJECT<age: DECIMAL(2,1)>> | {"user":{"age":1.9}}

SELECT variant_get(v, '$.user.age', 'int'), variant_get(v, '$.user'), variant_get(v, '$.tags[1]'),
  variant_get(v, '$["a b"]', 'string'), variant_get(v, '$[2]', 'double'), variant_get(v, '$.at', 'date')
FROM events ORDER BY id;
----
variant_get(v, $.user.age): int | variant_get(v, $.user): variant | variant_get(v, $.tags[1]): variant | variant_get(v, $["a b"]): string | variant_get(v, $[2]): double | variant_get(v, $.at): date
41 | {"age":41,"name":"Zoë"} | null | NULL | NULL | 2024-05-06
17 | {"age":"17"} | NULL | 1000.0 | NULL | NULL
NULL | NULL | NULL | NULL | 5.0E9 | NULL
NULL | NULL | NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL | NULL | NULL
1 | {"age":1.9} | NULL | NULL | NULL | NULL

SELECT try_variant_get(v, '$.user', 'struct<age: tinyint, name: string>') AS user,
  try_variant_get(v, '$.user', 'map<string, int>') AS numbers, try_cast(v AS ARRAY<SMALLINT>) AS small,
  try_variant_get(v, '$.tags', 'array<variant>') AS tags
FROM events ORDER BY id;
----
user: struct<age:tinyint,name:string> | numbers: map<string,int> | small: array<smallint> | tags: array<variant>
{41, Zoë} | {age -> 41, name -> NULL} | NULL | ["a", null, 2.5]
{17, NULL} | {age -> 17} | NULL | []
NULL | NULL | [300, NULL, NULL] | NULL
NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL
{1, NULL} | {age -> 1} | NULL | NULL

SELECT variant_get(parse_json('{"a": [5, 6]}'), path, 'int') AS found
FROM VALUES ('$.a[0]'), ('$.a[1]'), ('$.a[2]'), ('$.a.b'), (NULL) AS t(path);
----
found: int
5
6
NULL
NULL
NULL

SELECT variant_get(v, '$.user.name', 'int') FROM events;
---- error INVALID_VARIANT_CAST

SELECT CAST(v AS ARRAY<INT>) FROM events WHERE id = 3;
---- error INVALID_VARIANT_CAST

SELECT variant_get(v, 'user') FROM events;
---- error INVALID_VARIANT_GET_PATH

SELECT try_parse_json(text) AS v FROM VALUES ('{"k": 1, "k": 2}'), ('{'), (''), ('007'), ('NaN'), ("{'a': 1}"),
  ('123456789012345678901234567890.10'), ('0.1234567890123456789012345678901234567890') AS t(text);
----
v: variant
NULL
NULL
NULL
NULL
NULL
NULL
123456789012345678901234567890.1
0.12345678901234568

SELECT parse_json('[1,');
---- error MALFORMED_RECORD_IN_PARSING
'[1,'

SELECT to_variant_object(named_struct('z', array(DATE '2024-01-02'), 'm', map('k', X'0A0B'),
  'ts', TIMESTAMP '2024-01-02 03:04:05.6', 'f', 0.1F, 'v', parse_json('{"k": true}'))) AS v;
----
v: variant
{"f":0.1,"m":{"k":"Cgs="},"ts":"2024-01-02 03:04:05.6+00:00","v":{"k":true},"z":["2024-01-02"]}

SELECT CAST(array(1.10, NULL) AS VARIANT) a, CAST('x' AS VARIANT) s, CAST(double('inf') AS VARIANT) d;
----
a: variant | s: variant | d: variant
[1.1,null] | "x" | "Infinity"

SELECT CAST(map('a', 1) AS VARIANT);
---- error DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

SELECT to_variant_object(named_struct('a', 1, 'a', 2));
---- error VARIANT_DUPLICATE_KEY

-- Counts and offsets that need more than one byte.
SELECT variant_get(v, '$.k299[299]', 'int') AS last, length(CAST(v AS STRING)) AS size,
  length(variant_get(CAST(repeat('x', 64) AS VARIANT), '$', 'string')) AS text
FROM (SELECT to_variant_object(map_from_entries(
  transform(sequence(0, 299), i -> struct('k' || i, sequence(0, i))))) AS v);
----
last: int | size: int | text: int
299 | 155186 | 64

SELECT v FROM events GROUP BY v;
---- error GROUP_EXPRESSION_TYPE_IS_NOT_ORDERABLE

SELECT v FROM events ORDER BY v;
---- error DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

SELECT DISTINCT v FROM events;
---- error UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE

SELECT * FROM events a JOIN events b ON a.v = b.v;
---- error DATATYPE_MISMATCH.INVALID_ORDERING_TYPE

CREATE TABLE lines USING csv AS SELECT * FROM events;
---- error UNSUPPORTED_DATA_TYPE_FOR_DATASOURCE

CREATE TABLE kept USING parquet AS SELECT id, v, array(v) AS list FROM events;
SELECT * FROM kept WHERE id > 2 ORDER BY id;
----
id: int | v: variant | list: array<variant>
3 | [300,70000,5000000000] | [[300,70000,5000000000]]
4 | null | [null]
5 | NULL | [NULL]
6 | "text" | ["text"]
7 | {"user":{"age":1.9}} | [{"user":{"age":1.9}}]

CREATE TABLE documents USING json AS SELECT id, v FROM events WHERE id <> 4;
SELECT * FROM documents WHERE id > 2 ORDER BY id;
----
id: int | v: variant
3 | [300,70000,5000000000]
5 | NULL
6 | "text"
7 | {"user":{"age":1.9}}

SELECT id IN (1, 2, 7) AS objects, schema_of_variant_agg(v) FROM events WHERE id <> 6 GROUP BY 1 ORDER BY 1;
---- rows
false | ARRAY<BIGINT>
true | OBJECT<`a b`: DOUBLE, at: STRING, tags: ARRAY<VARIANT>, user: OBJECT<age: VARIANT, name: STRING>>
