SELECT from_csv(text, 'n INT, s STRING, fee DECIMAL(6,1), _corrupt_record STRING')
FROM VALUES '1,"a,b","1,000.5"', 'x,a\nb,2', '3', '4,"",5,6', NULL t(text);
----
from_csv(text): struct<n:int,s:string,fee:decimal(6,1),_corrupt_record:string>
{1, a,b, 1000.5, NULL}
{NULL, a\nb, 2.0, x,a\nb,2}
{3, NULL, NULL, 3}
{4, NULL, 5.0, 4,"",5,6}
NULL

SELECT from_csv('31.01.2024; NA', 'day DATE, s STRING',
  map('sep', ';', 'dateFormat', 'dd.MM.yyyy', 'nullValue', 'NA', 'ignoreLeadingWhiteSpace', 'true'));
---- rows
{2024-01-31, NULL}

SELECT from_csv('x', 'n INT', map('mode', 'FAILFAST'));
---- error MALFORMED_RECORD_IN_PARSING

SELECT from_csv('x', 'ARRAY<INT>');
---- error INVALID_SCHEMA.NON_STRUCT_TYPE

SELECT from_csv('x', 'xs ARRAY<INT>');
---- error UNSUPPORTED_DATATYPE

SELECT schema_of_csv('1;1.5;2020-01-01;2020-01-01 10:00:00;;99999999999', map('sep', ';'));
---- rows
STRUCT<_c0: INT, _c1: DOUBLE, _c2: DATE, _c3: TIMESTAMP, _c4: STRING, _c5: BIGINT>

SELECT to_csv(struct('', NULL, ' x ', 'a"b', X'41', map(1, NULL), struct(DATE '2020-01-01', NULL), array(NULL, 1, NULL))),
  to_csv(struct(NULL, array(1, NULL)), map('nullValue', '-', 'sep', ';'));
---- rows
"",,x,"a\"b",[41],{1 ->},"{2020-01-01,}","[, 1,]" | -;[1, -]

SELECT to_csv(1);
---- error DATATYPE_MISMATCH.UNSUPPORTED_INPUT_TYPE
