CREATE TABLE t (id INT, price DECIMAL(5,2), note STRING);
INSERT INTO t VALUES (1, 2, 'a'), (2L, 1.005, NULL);
INSERT INTO t (note, id) VALUES ('listed', 3);
INSERT INTO t BY NAME SELECT 4.5 AS PRICE, 4 AS id;
SELECT * FROM t ORDER BY id;
----
id: int | price: decimal(5,2) | note: string
1 | 2.00 | a
2 | 1.01 | NULL
3 | NULL | listed
4 | 4.50 | NULL

INSERT INTO t VALUES (1, 2);
---- error INSERT_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS

INSERT INTO t (id) VALUES (1, 2);
---- error INSERT_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS

INSERT INTO t (nothing) VALUES (1);
---- error UNRESOLVED_COLUMN

INSERT INTO t VALUES ('1', 2, 'text is no number');
---- error INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST

INSERT INTO nothing VALUES (1);
---- error TABLE_OR_VIEW_NOT_FOUND

-- An overwrite that fails leaves the rows, and one may read what it replaces.
INSERT OVERWRITE t SELECT 1 DIV (id - 3), price, note FROM t;
---- error DIVIDE_BY_ZERO

INSERT OVERWRITE t SELECT id * 10, price, note FROM t WHERE id > 2;
SELECT id FROM t ORDER BY id;
---- rows
30
40

CREATE TABLE p (n INT, year INT, shop STRING) PARTITIONED BY (year, shop);
INSERT INTO p VALUES (1, 2023, 'a'), (2, 2024, 'a'), (3, NULL, 'b/c');
INSERT INTO p PARTITION (year = '2024', shop) VALUES (4, 'b');
INSERT INTO p PARTITION (year = 2025, shop = 'a') VALUES (5);
SELECT * FROM p ORDER BY n;
---- rows
1 | 2023 | a
2 | 2024 | a
3 | NULL | b/c
4 | 2024 | b
5 | 2025 | a

-- An overwrite replaces all partitions that match, also those that get no row.
INSERT OVERWRITE p PARTITION (year = 2024, shop) VALUES (6, 'z');
INSERT OVERWRITE p PARTITION (year = 2025, shop = 'a') SELECT 1 WHERE false;
SELECT * FROM p ORDER BY n;
---- rows
1 | 2023 | a
3 | NULL | b/c
6 | 2024 | z

INSERT INTO p PARTITION (n = 1) VALUES (2024, 'a');
---- error NON_PARTITION_COLUMN

CREATE TABLE d (n INT, year INT, shop STRING) OPTIONS (partitionOverwriteMode 'dynamic')
  PARTITIONED BY (year, shop);
INSERT INTO d VALUES (1, 2023, 'a'), (2, 2024, 'a'), (3, 2024, 'b');
INSERT OVERWRITE d PARTITION (year = 2024, shop) VALUES (4, 'b');
SELECT n FROM d ORDER BY n;
---- rows
1
2
4

-- Files of other partitions are not touched, and one that is spelled otherwise still matches.
file months/month=01/old.csv
----
1

file months/month=2/other.csv
----
2

CREATE TABLE m (n INT, month INT) USING csv PARTITIONED BY (month) LOCATION '${dir}/months';
INSERT OVERWRITE m PARTITION (month = 1) SELECT n + 10 FROM m WHERE month = 1;
SELECT n, month, _metadata.file_name = 'other.csv' FROM m ORDER BY n;
---- rows
2 | 2 | true
11 | 1 | false

SET spark.sql.sources.partitionOverwriteMode=DYNAMIC;
INSERT OVERWRITE m VALUES (3, 3), (12, 1);
SELECT n FROM m ORDER BY n;
---- rows
2
3
12

-- A partition that is named in full is replaced even by no rows.
INSERT OVERWRITE m PARTITION (month = 3) SELECT 1 WHERE false;
SELECT n FROM m ORDER BY n;
---- rows
2
12
