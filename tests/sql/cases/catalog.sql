-- Databases and tables.
SHOW DATABASES;
----
namespace: string
default

CREATE DATABASE Shop COMMENT 'sales';
CREATE DATABASE IF NOT EXISTS shop;
SHOW DATABASES LIKE 'S*|nothing';
---- rows
shop

CREATE DATABASE shop;
---- error SCHEMA_ALREADY_EXISTS

CREATE DATABASE `../up`;
---- error INVALID_SCHEMA_OR_RELATION_NAME

CREATE TABLE `a/b` (id INT);
---- error INVALID_SCHEMA_OR_RELATION_NAME

USE nowhere;
---- error SCHEMA_NOT_FOUND

CREATE TABLE nowhere.t (id INT);
---- error SCHEMA_NOT_FOUND

CREATE TABLE shop.orders (day DATE, id INT, total DECIMAL(10,2), tags ARRAY<STRING>)
  USING parquet PARTITIONED BY (day) COMMENT 'all orders';
SELECT * FROM shop.orders;
----
id: int | total: decimal(10,2) | tags: array<string> | day: date

DESCRIBE shop.orders;
----
col_name: string | data_type: string | comment: string
id | int | NULL
total | decimal(10,2) | NULL
tags | array<string> | NULL
day | date | NULL
# Partition Information | (empty) | (empty)
# col_name | data_type | comment
day | date | NULL

DESCRIBE EXTENDED shop.orders;
---- contains
Type | MANAGED
Provider | parquet
Comment | all orders
Location | ${dir}/warehouse/shop.db/orders

DESCRIBE QUERY SELECT 1 AS one, 'a' AS letter;
---- rows
one | int | NULL
letter | string | NULL

SELECT * FROM orders;
---- error TABLE_OR_VIEW_NOT_FOUND

USE shop;
INSERT INTO orders VALUES (1, 9.5, array('new'), DATE '2024-02-29');
SELECT spark_catalog.shop.orders.id, ORDERS.day FROM spark_catalog.SHOP.Orders;
---- rows
1 | 2024-02-29

CREATE TABLE orders (id INT);
---- error TABLE_OR_VIEW_ALREADY_EXISTS

CREATE TABLE IF NOT EXISTS orders AS SELECT 1 / 0 AS never;
CREATE TEMP VIEW recent AS SELECT 1;
SHOW TABLES;
----
namespace: string | tableName: string | isTemporary: boolean
shop | orders | false
(empty) | recent | true

SHOW COLUMNS IN orders;
---- rows
id
total
tags
day

CREATE TABLE twice (id INT, ID INT);
---- error COLUMN_ALREADY_EXISTS

CREATE TABLE odd (id INT) USING avro;
---- error DATA_SOURCE_NOT_FOUND

CREATE TABLE odd (id INT) PARTITIONED BY (day);
---- error COLUMN_NOT_DEFINED_IN_TABLE

-- A query that fails leaves no table, and nothing in the way of the next attempt.
CREATE TABLE squares AS SELECT 1 DIV (id - 2) AS n FROM range(4);
---- error DIVIDE_BY_ZERO

CREATE TABLE squares USING json AS SELECT id * id AS n FROM range(4);
CREATE OR REPLACE TABLE squares AS SELECT n + 1 AS m FROM squares;
SELECT * FROM squares ORDER BY m;
----
m: bigint
1
2
5
10

TRUNCATE TABLE squares;
SELECT count(*) FROM squares;
---- rows
0

-- Dropping a managed table removes its files.
INSERT INTO squares VALUES (1);
DROP TABLE squares;
SELECT * FROM parquet.`${dir}/warehouse/shop.db/squares`;
---- error PATH_NOT_FOUND

DROP TABLE IF EXISTS squares;
DROP TABLE squares;
---- error TABLE_OR_VIEW_NOT_FOUND

file warehouse/shop.db/stray/notes.txt
----
not ours

CREATE TABLE stray (id INT);
---- error LOCATION_ALREADY_EXISTS

-- An external table takes its columns and partitions from its files, which it never removes.
file pets/kind=cat/1.csv
----
name,legs
Tom,4

CREATE TABLE pets USING csv OPTIONS (header true, inferSchema true) LOCATION '${dir}/pets';
INSERT INTO pets VALUES ('Tweety', 2, 'bird');
SELECT * FROM pets ORDER BY legs;
----
name: string | legs: int | kind: string
Tweety | 2 | bird
Tom | 4 | cat

TRUNCATE TABLE pets;
---- error UNSUPPORTED_FEATURE

DROP DATABASE shop;
---- error SCHEMA_NOT_EMPTY

USE default;
DROP DATABASE shop CASCADE;
DROP DATABASE IF EXISTS shop;
SELECT value FROM text.`${dir}/pets/kind=bird`;
---- rows
name,legs
Tweety,2

SHOW DATABASES;
---- rows
default

DROP DATABASE default;
---- error UNSUPPORTED_FEATURE
