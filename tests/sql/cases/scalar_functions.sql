-- A seed gives Spark's sequence in each partition.
SELECT rand(11), randn(11), uuid(11), randstr(6, 11), uniform(-5, 50, 11), uniform(0.5, 2.25, 11),
  shuffle(array(1, 2, 3, 4, 5, id), 11) AS shuffled
FROM range(0, 5, 1, 2) ORDER BY id;
----
rand(11): double | randn(11): double | uuid(): string | randstr(6, 11): string | uniform(-5, 50, 11): int | uniform(0.5, 2.25, 11): decimal(3,2) | shuffled: array<bigint>
0.03422639313807285 | -1.866319666602813 | 932b3a53-27b6-4454-983c-8d9953b84cd6 | o2Path | -3 | 0.56 | [2, 4, 1, 5, 0, 3]
0.11682250456449328 | -0.6846366521022034 | 168becc2-9800-4ddd-aa1a-27eaa1992026 | iKoqVH | 1 | 0.70 | [4, 2, 3, 1, 5, 1]
0.3654625958161396 | -0.18972856311959985 | c413a714-522a-4bb3-a362-f48e39060ec1 | HZbSiO | 15 | 1.14 | [2, 1, 3, 5, 2, 4]
0.9312570034742369 | 0.6081711781253981 | 1b592e55-1450-4474-b460-bdcaf9c3665c | BaxCyZ | 46 | 2.13 | [1, 2, 3, 5, 3, 4]
0.7034605472341491 | 0.5075023507237733 | fd788aa8-a612-4394-9fa7-502e3fc362ed | XTXETC | 33 | 1.73 | [3, 5, 1, 4, 4, 2]

SELECT randstr(id) FROM range(1);
---- error DATATYPE_MISMATCH.NON_FOLDABLE_INPUT

SELECT map_zip_with(a, b, (k, x, y) -> k * 100 + coalesce(x, 0) + length(coalesce(y, '')) + id) AS zipped
FROM VALUES (1, map(2, 20, 1, 10), map(3L, 'abc', 1L, 'a')), (2, map(), map(5L, NULL)), (3, NULL, map()) AS t(id, a, b);
----
zipped: map<bigint,bigint>
{2 -> 221, 1 -> 112, 3 -> 304}
{5 -> 502}
NULL

SELECT map(1, 'a', id, 'b') FROM range(2);
---- error DUPLICATED_MAP_KEY

SET spark.sql.mapKeyDedupPolicy=LAST_WIN;
SELECT map(1, 'a', 0, 'b', id, 'c') m, map_concat(map(id, 1), map(1, 2), map()) c,
  transform_keys(map(1, 'x', 2, 'y'), (k, v) -> k * id) t, str_to_map('a:1,b:2,a:3') s
FROM range(3) ORDER BY id;
----
m: map<bigint,string> | c: map<bigint,int> | t: map<bigint,string> | s: map<string,string>
{1 -> a, 0 -> c} | {0 -> 1, 1 -> 2} | {0 -> y} | {a -> 3, b -> 2}
{1 -> c, 0 -> b} | {1 -> 2} | {1 -> x, 2 -> y} | {a -> 3, b -> 2}
{1 -> a, 0 -> b, 2 -> c} | {2 -> 1, 1 -> 2} | {2 -> x, 4 -> y} | {a -> 3, b -> 2}

SELECT map(1, 1, NULL, 2);
---- error NULL_MAP_KEY

SELECT bitmap_bucket_number(n), bitmap_bit_position(n), bitmap_count(X'F001')
FROM VALUES (1), (32768), (32769), (0), (-32769) AS t(n);
----
bitmap_bucket_number(n): bigint | bitmap_bit_position(n): bigint | bitmap_count(X'F001'): bigint
1 | 0 | 5
1 | 32767 | 5
2 | 0 | 5
0 | 0 | 5
-1 | 1 | 5

SELECT width_bucket(INTERVAL 14 MONTHS, INTERVAL 0 YEARS, INTERVAL 2 YEARS, 4) AS bucket, DATE 'epoch' AS epoch,
  DATE 'tomorrow' - DATE 'Yesterday' AS days, make_timestamp(DATE '2024-01-02') AS midnight;
----
bucket: bigint | epoch: date | days: interval day | midnight: timestamp
3 | 1970-01-01 | INTERVAL '2' DAY | 2024-01-02 00:00:00

SELECT current_catalog(), collation('a'), collate('a', 'UTF8_BINARY') AS a, user() = current_user AS same,
  split(version(), ' ')[0] AS version;
----
current_catalog(): string | collation(a): string | a: string | same: boolean | version: string
spark_catalog | SYSTEM.BUILTIN.UTF8_BINARY | a | true | 4.1.2

SELECT collate('a', 'UTF8_LCASE');
---- error UNSUPPORTED_FEATURE
UTF8_LCASE

SELECT 'a' COLLATE UTF8_BINARY = 'A', 'a' COLLATE UTF8_BINARY AS collate;
---- rows
false | a

SELECT 'a' COLLATE UTF8_LCASE;
---- error UNSUPPORTED_FEATURE
UTF8_LCASE

CREATE TABLE folded (s STRING COLLATE UTF8_LCASE);
---- error UNSUPPORTED_FEATURE
collation

SELECT reflect('java.util.UUID', 'randomUUID');
---- error UNSUPPORTED_FEATURE
reflect

SELECT st_srid(NULL);
---- error UNSUPPORTED_FEATURE
st_srid

-- What Column.withField and Column.dropFields become.
CREATE TEMP VIEW homes AS VALUES (1, named_struct('city', 'Graz', 'zip', 8010)), (2, NULL) AS t(id, home);
SELECT with_field(home, 'ZIP', id * 1.5), with_field(home, 'floor', 3) AS added, drop_field(home, 'city'),
  drop_field(home, 'other') AS same
FROM homes ORDER BY id;
----
update_fields(home, WithField((id * 1.5))): struct<city:string,ZIP:decimal(13,1)> | added: struct<city:string,zip:int,floor:int> | update_fields(home, dropfield()): struct<zip:int> | same: struct<city:string,zip:int>
{Graz, 1.5} | {Graz, 8010, 3} | {8010} | {Graz, 8010}
NULL | NULL | NULL | NULL

SELECT drop_field(drop_field(home, 'city'), 'zip') FROM homes;
---- error DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS

-- Names of columns.
SELECT home['city'], struct(home['zip']) AS s, 1 << id, int('4'), log(1), positive(id), ceil(1.25, 1),
  regexp_like('a', 'b'), make_dt_interval(id), assert_true(id > 0), CAST(array(id) AS ARRAY<STRING>)
FROM homes WHERE id = 1;
----
home.city: string | s: struct<zip:int> | (1 << id): int | 4: int | LOG(E(), 1): double | (+ id): int | ceil(1.25, 1): decimal(3,1) | REGEXP_LIKE(a, b): boolean | make_dt_interval(id, 0, 0, 0.000000): interval day to second | assert_true((id > 0), '(id > 0)' is not true!): void | array(id): array<string>
Graz | {8010} | 2 | 4 | 0.0 | 1 | 1.3 | false | INTERVAL '1 00:00:00' DAY TO SECOND | NULL | [1]

SELECT d + INTERVAL 1 MONTH, d - INTERVAL 2 DAYS, 1 + d, INTERVAL 1 HOUR + d, 2 * INTERVAL 1 DAY, DATE '2024-1-2'
FROM VALUES (DATE '2024-01-31') AS t(d);
----
d + INTERVAL '1' MONTH: date | date_add(d, (- extractansiintervaldays(INTERVAL '2' DAY))): date | date_add(d, 1): date | d + INTERVAL '01' HOUR: timestamp | (INTERVAL '1' DAY * 2): interval day to second | DATE '2024-01-02': date
2024-02-29 | 2024-01-29 | 2024-02-01 | 2024-01-31 01:00:00 | INTERVAL '2 00:00:00' DAY TO SECOND | 2024-01-02

SELECT assert_true(id < 2) FROM homes;
---- error USER_RAISED_EXCEPTION
'(id < 2)' is not true!

-- To the last digit as in Java.
SELECT exp(1), cosh(1), log2(3), log10(1000), ln(0), exp(-800), exp(800), sign(INTERVAL -2 HOURS);
---- rows
2.7182818284590455 | 1.543080634815244 | 1.584962500721156 | 3.0 | NULL | 0.0 | Infinity | -1.0
