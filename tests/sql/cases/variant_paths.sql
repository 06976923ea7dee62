CREATE TEMP VIEW docs AS SELECT parse_json(text) AS v FROM VALUES
  ('{"a": {"b": [7, null]}, "x.y": "dot"}'), ('[1, {"c": 2}]'), ('3'), (NULL) AS t(text);
SELECT v:a, v:a.b[0]::int, v:['x.y']::string, v:[1].c, v:[0] FROM docs LIMIT 2;
----
a: variant | b: int | x.y: string | c: variant | variant_get(v, $[0]): variant
{"b":[7,null]} | 7 | dot | NULL | NULL
NULL | NULL | NULL | 2 | 1

SELECT text:a FROM VALUES ('{}') AS t(text);
---- error DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE

SELECT e.* FROM docs, LATERAL variant_explode(v) e;
----
pos: int | key: string | value: variant
0 | a | {"b":[7,null]}
1 | x.y | "dot"
0 | NULL | 1
1 | NULL | {"c":2}

SELECT * FROM variant_explode_outer(input => parse_json('3')) UNION ALL SELECT * FROM variant_explode(parse_json('[null]'));
---- rows
NULL | NULL | NULL
0 | NULL | null
