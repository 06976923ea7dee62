-- CSV as people really save it: the rows D1 to D10 and D13 of the fault matrix.

-- D1: Excel's doubled quotes, and Spark's backslashes.
file d1.csv
----
id,what,n
1,"a ""big"", red box",5
2,"say \"hi\", ok",6

CREATE TEMP VIEW d1 USING csv
  OPTIONS (path '${dir}/d1.csv', header true, inferSchema true);
SELECT * FROM d1;
----
id: int | what: string | n: int
1 | a "big", red box | 5
2 | say "hi", ok | 6

-- D2: quoted line breaks, wherever a split falls.
file d2.csv
----
id,note
1,"one
2,two
3,three"
4,plain
5,"last
line"

CREATE TEMP VIEW d2 USING csv
  OPTIONS (path '${dir}/d2.csv', header true, inferSchema true);
SET spark.sql.files.maxPartitionBytes=3;
SELECT * FROM d2 ORDER BY id;
---- rows
1 | one\n2,two\n3,three
4 | plain
5 | last\nline

SET spark.sql.files.maxPartitionBytes=128m;

-- D2: a quoted path that ends in a backslash.
file d2_path.csv
----
path,n
"C:\temp\",5
"D:\",6

CREATE TEMP VIEW d2_path USING csv
  OPTIONS (path '${dir}/d2_path.csv', header true, inferSchema true);
SELECT * FROM d2_path;
---- rows
C:\temp\ | 5
D:\ | 6

CREATE TEMP VIEW d2_told USING csv
  OPTIONS (path '${dir}/d2_path.csv', header true, escape '\\');
SELECT * FROM d2_told;
---- error MALFORMED_RECORD_IN_PARSING
d2_path.csv, line 2
`escape`

-- D3: semicolons and decimal commas.
file d3.csv
----
id;city;rate
1;Bern;2,5
2;Chur;1.234,75

CREATE TEMP VIEW d3 USING csv
  OPTIONS (path '${dir}/d3.csv', header true, inferSchema true);
SELECT * FROM d3;
----
id: int | city: string | rate: double
1 | Bern | 2.5
2 | Chur | 1234.75

file d3_bare.csv
----
1;Bern;2,5

CREATE TEMP VIEW d3_bare USING csv
  OPTIONS (path '${dir}/d3_bare.csv', inferSchema true);
SELECT * FROM d3_bare;
---- rows
1 | Bern | 2.5

file d3_unclear.csv
----
a;b|c
1;2|3

CREATE TEMP VIEW d3_unclear USING csv
  OPTIONS (path '${dir}/d3_unclear.csv', header true, inferSchema true);
---- error FAILED_READ_FILE
d3_unclear.csv, line 1
`sep`

CREATE TEMP VIEW d3_told USING csv
  OPTIONS (path '${dir}/d3_unclear.csv', sep ',');
SELECT * FROM d3_told;
---- rows
a;b|c
1;2|3

-- D4: a value that reads two ways follows its column.
file d4.csv
----
2,5;2,5;1,234
1,234;1.234;1,000.5

CREATE TEMP VIEW d4 (a DECIMAL(9,2), b DOUBLE, c DOUBLE) USING csv
  OPTIONS (path '${dir}/d4.csv', sep ';');
SELECT * FROM d4;
---- rows
2.50 | 2.5 | 1234.0
1.23 | 1234.0 | 1000.5

file d4_unclear.csv
----
x;1,234

CREATE TEMP VIEW d4_unclear (s STRING, a DOUBLE) USING csv
  OPTIONS (path '${dir}/d4_unclear.csv', sep ';');
SELECT * FROM d4_unclear;
---- error MALFORMED_RECORD_IN_PARSING
d4_unclear.csv, line 1
`locale`

CREATE TEMP VIEW d4_told (s STRING, a DOUBLE) USING csv
  OPTIONS (path '${dir}/d4_unclear.csv', sep ';', locale 'de-DE');
SELECT * FROM d4_told;
---- rows
x | 1.234

-- D5: lines above the header.
file d5/1.csv
----
Sales by city
id,city
1,Bern

file d5/2.csv
----
sep=;
id;city
2;Chur

file d5/3.csv
----
Sales by city,
,
id,city
3,Sion

CREATE TEMP VIEW d5 USING csv
  OPTIONS (path '${dir}/d5', header true, inferSchema true);
SELECT * FROM d5;
---- unordered
id: int | city: string
1 | Bern
2 | Chur
3 | Sion

-- A header that only resembles a title is not skipped.
file tags.csv
----
tags
a|b
c|d
e|f

CREATE TEMP VIEW tags USING csv OPTIONS (path '${dir}/tags.csv', header true);
SELECT * FROM tags;
----
tags: string
a|b
c|d
e|f

file unnamed.csv
----
name,,
Ada,London,England
Alan,Wilmslow,England

CREATE TEMP VIEW unnamed USING csv OPTIONS (path '${dir}/unnamed.csv', header true);
---- error FAILED_READ_FILE
unnamed.csv, line 1
`skipRows`

CREATE TEMP VIEW unnamed USING csv OPTIONS (path '${dir}/unnamed.csv', header true, skipRows 0);
SELECT * FROM unnamed;
----
name: string | _c1: string | _c2: string
Ada | London | England
Alan | Wilmslow | England

CREATE TEMP VIEW skipped USING csv OPTIONS (path '${dir}/unnamed.csv', header true, skipRows 1);
SET spark.sql.files.maxPartitionBytes=3;
SELECT * FROM skipped;
----
Ada: string | London: string | England: string
Alan | Wilmslow | England

-- What an engine wrote is read as it is.
SET spark.sql.files.maxPartitionBytes=128m;
INSERT OVERWRITE DIRECTORY '${dir}/written' USING csv SELECT 'a;b' FROM range(0, 2, 1, 1);
SELECT * FROM csv.`${dir}/written`;
---- rows
a;b
a;b

-- D6: ragged rows and bad values.
file d6.csv
----
id,n
1,10
2
3,30,300

CREATE TEMP VIEW d6 USING csv
  OPTIONS (path '${dir}/d6.csv', header true, inferSchema true);
SELECT count(*) FROM d6;
---- error MALFORMED_RECORD_IN_PARSING
d6.csv, line 4
3 cells, not 2

CREATE TEMP VIEW d6_lenient USING csv
  OPTIONS (path '${dir}/d6.csv', header true, inferSchema true, mode 'PERMISSIVE');
SELECT * FROM d6_lenient;
---- rows
1 | 10
2 | NULL
3 | 30

bytes d6_value.csv
----
1,10\r\n\r\n2\r\n3,n/a\r\n

CREATE TEMP VIEW d6_value (id INT, n INT) USING csv
  OPTIONS (path '${dir}/d6_value.csv');
SELECT * FROM d6_value;
---- error MALFORMED_RECORD_IN_PARSING
d6_value.csv, line 4
'n/a' in the column `n`

CREATE TEMP VIEW d6_short (id INT, n INT) USING csv
  OPTIONS (path '${dir}/d6_value.csv', nullValue 'n/a');
SELECT * FROM d6_short;
---- rows
1 | 10
2 | NULL
3 | NULL

-- D7: other encodings.
bytes d7.csv
----
city,fee\nBern,1\nZ\xFCrich,\x80\n

CREATE TEMP VIEW d7 USING csv
  OPTIONS (path '${dir}/d7.csv', header true, inferSchema true);
---- error FAILED_READ_FILE
d7.csv, line 3
`encoding`

CREATE TEMP VIEW d7_told USING csv
  OPTIONS (path '${dir}/d7.csv', header true, encoding 'windows-1252');
SELECT * FROM d7_told;
---- rows
Bern | 1
Zürich | €

bytes d7_wide.csv
----
\xFF\xFEx\x00\n\x00\xFC\x00\n\x00

CREATE TEMP VIEW d7_wide USING csv
  OPTIONS (path '${dir}/d7_wide.csv', header true, inferSchema true);
---- error FAILED_READ_FILE
`encoding`

CREATE TEMP VIEW d7_wide_told USING csv
  OPTIONS (path '${dir}/d7_wide.csv', header true, encoding 'UTF-16');
SELECT * FROM d7_wide_told;
----
x: string
ü

-- D8: gzip under another name.
bytes d8.csv
----
\x1F\x8B\x08\x00\x00\x00\x00\x00\x00\x03\x03\x00\x00\x00\x00\x00\x00\x00\x00\x00

CREATE TEMP VIEW d8 USING csv
  OPTIONS (path '${dir}/d8.csv', header true, inferSchema true);
---- error FAILED_READ_FILE
d8.csv
`encoding`
.gz

-- D9: the same names in another order.
file d9/1.csv
----
id,city
1,Bern

file d9/2.csv
----
city,id
Chur,2

CREATE TEMP VIEW d9 USING csv
  OPTIONS (path '${dir}/d9', header true, inferSchema true);
SELECT * FROM d9;
---- unordered
id: int | city: string
1 | Bern
2 | Chur

CREATE TEMP VIEW d9_declared (id INT, city STRING) USING csv
  OPTIONS (path '${dir}/d9', header true);
SELECT sum(id) FROM d9_declared;
---- rows
3

-- D10: inference drops no character.
file d10.csv
----
zip,seat,gate,phone,zero
01234,12D,7F,+4131,0

CREATE TEMP VIEW d10 USING csv
  OPTIONS (path '${dir}/d10.csv', header true, inferSchema true);
SELECT * FROM d10;
----
zip: string | seat: string | gate: string | phone: string | zero: int
01234 | 12D | 7F | +4131 | 0

-- D13: the same rows are dropped, whichever columns a query uses.
CREATE TEMP VIEW d13 USING csv
  OPTIONS (path '${dir}/d6.csv', header true, mode 'DROPMALFORMED');
SELECT count(*) FROM d13;
---- rows
1

SELECT * FROM d13;
---- rows
1 | 10
