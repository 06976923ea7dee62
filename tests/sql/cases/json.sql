file kinds.json
----
{"z":1,"user":{"name":"\u00e9\ud83d\ude00\/","age":3},"xs":[1,2.5],"mixed":1,"none":{}}
{"z":null,"user":{"vip":true},"xs":[],"mixed":{"a": [1]},"never":null,"huge":123456789012345678901}
[{'z':2},{"z":3,"xs":[NaN]}]
{broken

CREATE TEMP VIEW kinds USING json
  OPTIONS (path '${dir}/kinds.json');
SELECT * FROM kinds;
----
_corrupt_record: string | huge: decimal(21,0) | mixed: string | never: string | user: struct<age:bigint,name:string,vip:boolean> | xs: array<double> | z: bigint
NULL | NULL | 1 | NULL | {3, é😀/, NULL} | [1.0, 2.5] | 1
NULL | 123456789012345678901 | {"a":[1]} | NULL | {NULL, NULL, true} | [] | NULL
NULL | NULL | NULL | NULL | NULL | NULL | 2
NULL | NULL | NULL | NULL | NULL | [NaN] | 3
{broken | NULL | NULL | NULL | NULL | NULL | NULL

-- D11: a pretty-printed array.
file d11.json
----
[
  {
    "id": 1,
    "s": "}]"
  },
  { "id": 2 }
]

CREATE TEMP VIEW d11 USING json
  OPTIONS (path '${dir}/d11.json');
SELECT * FROM d11;
----
id: bigint | s: string
1 | }]
2 | NULL

CREATE TEMP VIEW d11_declared (id INT) USING json
  OPTIONS (path '${dir}/d11.json');
SET spark.sql.files.maxPartitionBytes=5;
SELECT sum(id) FROM d11_declared;
---- rows
3

-- D12: lines read with multiLine, and a last line that is cut off.
file d12.json
----
{"id":1}
{"id":2}

CREATE TEMP VIEW d12 USING json
  OPTIONS (path '${dir}/d12.json', multiLine true);
SELECT sum(id) FROM d12;
---- rows
3

bytes d12_cut.json
----
{"id":1}\n{"id":2}\n{"id":

CREATE TEMP VIEW d12_cut (id INT) USING json
  OPTIONS (path '${dir}/d12_cut.json');
SELECT count(*) FROM d12_cut;
---- error MALFORMED_RECORD_IN_PARSING
d12_cut.json, line 3

CREATE TEMP VIEW d12_lenient (id INT) USING json
  OPTIONS (path '${dir}/d12_cut.json', mode 'PERMISSIVE');
SELECT * FROM d12_lenient;
---- unordered rows
1
2
NULL

SET spark.sql.files.maxPartitionBytes=128m;

file open.json
----
[{"id":1},
 {"id":2}

CREATE TEMP VIEW open_array (id INT) USING json
  OPTIONS (path '${dir}/open.json');
SELECT * FROM open_array;
---- error MALFORMED_RECORD_IN_PARSING
ends inside an array

file misfit.json
----
{"id":1,"tags":{"a":1}}
{"id":1.5}
{"id":3} {"id":4}
{"id":5,"tags":{"a":1 2}}

CREATE TEMP VIEW misfit (id INT) USING json
  OPTIONS (path '${dir}/misfit.json');
SELECT * FROM misfit;
---- error MALFORMED_RECORD_IN_PARSING
misfit.json, line 2
'1.5' in the field `id`

CREATE TEMP VIEW fitting (id INT, tags MAP<STRING, INT>) USING json
  OPTIONS (path '${dir}/misfit.json', mode 'DROPMALFORMED');
SELECT * FROM fitting;
---- rows
1 | {a -> 1}

CREATE TABLE deep USING text LOCATION '${dir}/deep' AS
  SELECT concat('{"a":', repeat('[', 5000), repeat(']', 5000), '}');
CREATE TEMP VIEW too_deep USING json
  OPTIONS (path '${dir}/deep', mode 'FAILFAST');
---- error MALFORMED_RECORD_IN_PARSING
nested more than 100 deep

CREATE TABLE written USING json LOCATION '${dir}/written' AS
  SELECT 'a"\t' AS s, CAST(NULL AS INT) AS absent, 1234567890123456789012345.678 AS d, X'FF00' AS raw,
         double('NaN') AS nan, TIMESTAMP '2024-01-02 03:04:05.678' AS at, array(1, NULL) AS xs,
         map(7, named_struct('k', true)) AS m;
SELECT * FROM text.`${dir}/written`;
---- rows
{"s":"a\"\t","d":1234567890123456789012345.678,"raw":"/wA=","nan":"NaN","at":"2024-01-02T03:04:05.678Z","xs":[1,null],"m":{"7":{"k":true}}}

SELECT length(s), absent, d, raw = X'FF00', nan, at, xs, m FROM written;
---- rows
3 | NULL | 1234567890123456789012345.678 | true | NaN | 2024-01-02 03:04:05.678 | [1, NULL] | {7 -> {true}}
