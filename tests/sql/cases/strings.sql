SELECT length(s), octet_length(s), substring(s, 2, 2), substring(s, 0, 2), substring(s, -3, 2), instr(s, 'b'),
       reverse(s), lpad(s, 6, '·-'), right(s, 2)
FROM VALUES ('a😀b日本'), ('abcdefghijklmnop'), (NULL) t(s);
---- unordered rows
5 | 12 | 😀b | a😀 | b日 | 3 | 本日b😀a | ·a😀b日本 | 日本
16 | 16 | bc | ab | no | 2 | ponmlkjihgfedcba | abcdef | op
NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT upper('straße'), lower('SÃO'), initcap('sAINT-denis éte'), trim('  a b '), trim(BOTH 'xé' FROM 'éxaxé'),
       ltrim('  a'), rpad('a', 4, 'xy'), repeat('ab', 2), substring('abc', -5, 3);
---- rows
STRASSE | são | Saint-denis Éte | a b | a | a | axyx | abab | a

SELECT replace('aXbX', 'X', '--'), translate('Zürich-', 'ü-', 'u'), overlay('Spark SQL', '_', 6), locate('a', 'banana', 3),
       substring_index('a.b.c', '.', -2), split_part('a.b.c', '.', -1), find_in_set('b', 'a,b'), ascii('é'), chr(65),
       levenshtein('kitten', 'sitting'), soundex('Ashcraft'), elt(2, 'a', 'b');
---- rows
a--b-- | Zurich | Spark_SQL | 4 | b.c | c | 2 | 233 | A | 3 | A261 | b

SELECT lpad(X'AABB', 4), rpad(X'AABB', 5, X'0102'), substring(X'C3A9FF', 2);
---- rows
[00 00 AA BB] | [AA BB 01 02 01] | [A9 FF]

SELECT 'a' || 1 || 2.50, concat('a', NULL), concat_ws('-', 'a', NULL, array('b', NULL, 'c'), 1e-4);
---- rows
a12.50 | NULL | a-b-c-1.0E-4

SELECT s LIKE '50%', s LIKE '%off', s LIKE '%\\%\\_%', s ILIKE 'tmp__', s LIKE '%a%a%end', s LIKE '50!%%' ESCAPE '!', s LIKE s
FROM VALUES ('50%_off'), ('TMP_é'), ('tmp\nx'), ('it is a long text with an end'), ('a end') t(s);
---- unordered rows
true | true | true | false | false | true | true
false | false | false | true | false | false | true
false | false | false | true | false | false | true
false | false | false | false | true | false | true
false | false | false | false | false | false | true

-- The part is found at every place of texts of every length, and not where it is cut off.
SELECT count_if(s LIKE '%needle%'), count_if(left(s, a + 5) LIKE '%needle%') FROM (
  SELECT a, repeat('n', a) || 'needle' || repeat('e', b) s
  FROM (SELECT int(id div 150) a, int(id % 150) b FROM range(22500)));
---- rows
22500 | 0

SELECT 'a' LIKE 'a\\';
---- error INVALID_FORMAT.ESC_AT_THE_END

SELECT regexp_extract('web1 /ü 503', '(\\S+) (\\d{3})', 1), regexp_extract_all('x=1&y=22', '(\\w)=(\\d+)', 2),
       regexp_replace('2024-03-05', '(\\d{4})-(\\d\\d)-(?<d>\\d\\d)', '$' || '{d}.$2.$1 \\$'), regexp_count('banana', 'an'),
       regexp_replace('abc', 'x*', '-'), regexp_instr('éab', 'b'), 'a\n' RLIKE 'a$', 'b!' RLIKE '^[a[b]]\\p{Punct}';
---- rows
/ü | [1, 22] | 05.03.2024 $ | 2 | -a-b-c- | 3 | true | true

SELECT regexp_replace('4111222233334444', '\\d(?=\\d{4})', '*'), 'Very very odd' RLIKE '(?i)\\b(\\w+) \\1\\b';
---- rows
************4444 | true

SELECT split('a.b..c.', '\\.'), split('a.b..c.', '\\.', 2), split('aéc', ''), size(split('', ','));
---- rows
[a, b, , c, ] | [a, b..c.] | [a, é, c] | 1

SELECT 'a' RLIKE '(';
---- error INVALID_PARAMETER_VALUE.PATTERN

SELECT regexp_extract('a', 'a', 1);
---- error INVALID_PARAMETER_VALUE.REGEX_GROUP_INDEX

SELECT format_string('%04d/%-5s/%.2f', n, item, total), format_number(total, 2)
FROM VALUES (7, 'tea', 1234567.125D), (12345, NULL, -0.5D) t(n, item, total);
---- unordered rows
0007/tea  /1234567.13 | 1,234,567.12
12345/null /-0.50 | -0.50

SELECT md5(s), crc32(s), hash(n, s), xxhash64(n, s), base64(s)
FROM VALUES (1, 'tea'), (-1, '抹茶 latte'), (NULL, NULL) t(n, s);
---- unordered rows
7239ea2b5dc943f61f3c0a0276c20974 | 2391201714 | -1231431429 | 6596328185488671189 | dGVh
65739fa6bdc2c033c69b01c2cac3ad83 | 8946374 | -1813323788 | -3552909803103458320 | 5oq56Iy2IGxhdHRl
NULL | NULL | 42 | 42 | NULL

SELECT left(sha2('1|tea', 256), 16), hex(255), hex('a'), string(unhex('6162')), bin(5), conv('-10', 16, -10),
       decode(unbase64('dGVh'), 'UTF-8'), url_encode('a b/é'), url_decode('green%20tea'), try_url_decode('%2');
---- rows
6f86b07c8b011bc5 | FF | 61 | ab | 101 | -16 | tea | a+b%2F%C3%A9 | green tea | NULL
