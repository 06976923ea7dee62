-- The schema is DDL, a type, or Spark's JSON. Neither it nor the options are in the column's name.
CREATE TEMP VIEW texts AS VALUES (1, '{"n":7,"tags":["x"]} rest'), (2, '{"n":"seven","tags":[]}'),
  (3, '{"n":7,'), (4, ' '), (5, NULL), (6, '[{"n":7}]'), (7, '{"N":7,"tags":["x",{"y":1.50}]}') t(id, text);
SELECT from_json(text, 'n INT, tags ARRAY<STRING>', map('mode', 'PERMISSIVE')) FROM texts ORDER BY id;
----
from_json(text): struct<n:int,tags:array<string>>
{7, [x]}
{NULL, []}
{NULL, NULL}
NULL
NULL
{NULL, NULL}
{NULL, [x, {"y":1.5}]}

SELECT from_json(text, 'n INT, _corrupt_record STRING')._corrupt_record FROM texts WHERE id < 4 ORDER BY id;
---- rows
NULL
{"n":"seven","tags":[]}
{"n":7,

SELECT from_json('{"k":2.5}', 'MAP<STRING, DECIMAL(3,2)>'), from_json('{"k":1}',
  '{"type":"array","containsNull":false,"elementType":{"type":"struct","fields":[
    {"name":"k","type":"long","nullable":false,"metadata":{}}]}}') AS one;
----
entries: map<string,decimal(3,2)> | one: array<struct<k:bigint>>
{k -> 2.50} | [{1}]

-- A bad item spoils its array or map, and a bad field only itself.
SELECT from_json(text, 'm MAP<STRING,INT>, xs ARRAY<INT>, s STRUCT<p: INT, q: INT>') FROM VALUES
  ('{"m":{"a":1,"b":"x"},"xs":[1,"x"],"s":{"p":"x","q":2}}'), ('{"m":{"c":3},"xs":[4,null]}') t(text);
---- rows
{NULL, NULL, {NULL, 2}}
{{c -> 3}, [4, NULL], NULL}

SELECT from_json('{day: /* local */ "31.01.2024", fee: "1.234,5", n: 007, s: "\\q"}',
  'day DATE, fee DECIMAL(6,1), n INT, s STRING',
  map('allowUnquotedFieldNames', 'true', 'allowComments', 'true', 'allowNumericLeadingZeros', 'true',
      'allowBackslashEscapingAnyCharacter', 'true', 'dateFormat', 'dd.MM.yyyy', 'locale', 'de-DE')),
  from_json('{"x":NaN}', 'x DOUBLE'), from_json('{"x":NaN}', 'x DOUBLE', map('allowNonNumericNumbers', 'false'));
---- rows
{2024-01-31, 1234.5, 7, q} | {NaN} | {NULL}

SELECT from_json(text, 'n INT', map('mode', 'FAILFAST')) FROM texts WHERE id = 2;
---- error MALFORMED_RECORD_IN_PARSING
in the field `n`

SELECT from_json('{}', 'n INT', map('mode', 'DROPMALFORMED'));
---- error PARSE_MODE_UNSUPPORTED

SELECT from_json('{}', 'INT');
---- error DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

SELECT from_json('{}', 'MAP<INT, INT>');
---- error DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE

SELECT from_json(text, text) FROM texts;
---- error INVALID_SCHEMA.NON_STRING_LITERAL

SELECT from_json('{}', '{"type":"array"}');
---- error INVALID_JSON_DATA_TYPE

SELECT from_json('{}', 'n INT', map('mode', 1));
---- error INVALID_OPTIONS.NON_STRING_TYPE

SELECT to_json(named_struct('id', id, 'none', NULL, 'm', map('k', NULL), 'raw', X'01', 'x', double('NaN'),
  'at', TIMESTAMP '2020-01-01 01:02:03.456789')) AS json, to_json(if(id = 0, array(id), NULL)) AS list FROM range(2);
---- rows
{"id":0,"m":{"k":null},"raw":"AQ==","x":"NaN","at":"2020-01-01T01:02:03.456Z"} | [0]
{"id":1,"m":{"k":null},"raw":"AQ==","x":"NaN","at":"2020-01-01T01:02:03.456Z"} | NULL

SELECT to_json(named_struct('a', array(1, 2), 'b', named_struct('c', NULL), 'm', map()),
  map('pretty', 'true', 'ignoreNullFields', 'false')),
  to_json(array('é😀'), map('writeNonAsciiCharacterAsCodePoint', 'true'));
---- rows
{\n  "a" : [ 1, 2 ],\n  "b" : {\n    "c" : null\n  },\n  "m" : { }\n} | ["\u00E9\uD83D\uDE00"]

SELECT to_json(1);
---- error DATATYPE_MISMATCH.INVALID_JSON_SCHEMA

SELECT schema_of_json('[{"b":1,"a b":[1,2.5],"c":null,"d":{},"e":[]}]'), schema_of_json('{}'),
  schema_of_json('[]'), from_json('{"z":[3]}', schema_of_json('{"z":[0]}'));
---- rows
ARRAY<STRUCT<`a b`: ARRAY<DOUBLE>, b: BIGINT, c: STRING, e: ARRAY<STRING>>> | STRUCT<> | ARRAY<STRING> | {[3]}

SELECT schema_of_json(text) FROM texts;
---- error DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT get_json_object('{"a":1.50,"s":"","no":null,"o":{"k y":[null]},"xs":[{"f":"u"},{"f":"v","g":"w"}],"d":[[1,[2]],[3]]}', path)
FROM VALUES '$.a', '$.s', '$.no', "$.o['k y']", "$.o['k y'][0]", '$.xs[1].f', '$.xs[*].f', '$.xs[*].g',
  '$.xs[*].h', '$.xs.f', '$.d[*][*]', '$.d[1][*]', '$.d[9]', '$.*', 'a', '$.d[' t(path);
---- rows
1.5
(empty)
NULL
[null]
null
v
["u","v"]
"w"
NULL
NULL
[1,2,3]
[3]
NULL
NULL
NULL
NULL

SELECT json_array_length(text), json_object_keys(text)
FROM VALUES '[1,[2,3]]', '[]', '[1,', '{"b":1,"a":{"c":1}}', '{}', NULL t(text);
----
json_array_length(text): int | json_object_keys(text): array<string>
2 | NULL
0 | NULL
NULL | NULL
NULL | [b, a]
NULL | []
NULL | NULL

SELECT json_tuple('{"a":"x","b":[1]}', 'a', 'b', 'c');
---- rows
x | [1] | NULL

CREATE TABLE variants AS SELECT from_json('{"v":[1, {"b":2.50}],"w":null}', 'v VARIANT, w VARIANT, x VARIANT') AS s;
SELECT to_json(s), to_json(s.v), from_json('7', 'VARIANT') FROM parquet.`${dir}/warehouse/variants`;
---- rows
{"v":[1,{"b":2.5}],"w":null} | [1,{"b":2.5}] | 7
