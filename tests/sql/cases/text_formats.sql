SELECT try_to_number(text, 'S9,999.99') AS signed, try_to_number(text, '$000PR') AS bracketed
FROM VALUES ('-1,234.5'), ('+7'), ('1234'), ('.25'), ('1.234'), ('$012'), ('<$345>'), ('$12'), (''), (NULL) AS t(text);
----
signed: decimal(6,2) | bracketed: decimal(3,0)
-1234.50 | NULL
7.00 | NULL
NULL | NULL
0.25 | NULL
NULL | NULL
NULL | 12
NULL | -345
NULL | NULL
NULL | NULL
NULL | NULL

SELECT to_number('12x', '999');
---- error INVALID_FORMAT.MISMATCH_INPUT

SELECT to_number('1', '9,,9');
---- error INVALID_FORMAT.CONT_THOUSANDS_SEPS

SELECT concat('[', to_char(n, 'S9,990.00'), ']') a, concat('[', to_char(n, '$99.9PR'), ']') b,
  concat('[', to_varchar(n, '0000MI'), ']') c
FROM VALUES (1234.5), (-7), (0.5), (-0.25), (0), (99999), (NULL) AS t(n);
----
a: string | b: string | c: string
[+1,234.50] | [$##.#  ] | [#### ]
[    -7.00] | [<$ 7.0>] | [0007-]
[     +.50] | [$ 0.5  ] | [#### ]
[     -.25] | [<$##.#>] | [####-]
[     +.00] | [$ 0.0  ] | [0000 ]
[+# ###.##] | [$##.#  ] | [#### ]
NULL | NULL | NULL

SELECT to_char(DATE '2024-02-03', 'd/M'), to_char(X'6869', 'hex') h, to_char(X'6869', 'base64') b;
----
date_format(DATE '2024-02-03', d/M): string | h: string | b: string
3/2 | 6869 | aGk=

SELECT format_number(n, '#,##0.0#') a, format_number(n, '$000;(0)') b, format_number(n, '0.#%') c,
  format_number(n, 1) d
FROM VALUES (1234567.125), (-0.5), (0.25), (2.5) AS t(n);
----
a: string | b: string | c: string | d: string
1,234,567.12 | $1234567 | 123456712.5% | 1,234,567.1
-0.5 | (000) | -50% | -0.5
0.25 | $000 | 25% | 0.2
2.5 | $002 | 250% | 2.5

SELECT format_string('%c %g %.2g %<s %#x', 233, 12.5D, 12345D, 255) AS text;
----
text: string
é 12.5000 1.2e+04 12345.0 0xff

SELECT try_to_binary(text) h, try_to_binary(text, 'base64') b, to_binary(text, 'utf-8') u
FROM VALUES ('0aF'), ('aGk='), ('a?'), (NULL) AS t(text);
----
h: binary | b: binary | u: binary
[00 AF] | [D1 A1] | [30 61 46]
NULL | [68 69] | [61 47 6B 3D]
NULL | NULL | [61 3F]
NULL | NULL | NULL

SELECT to_binary('0g');
---- error CONVERSION_INVALID_INPUT

SELECT encode(text, 'UTF-16') a, encode(text, 'utf-16le') b, decode(encode(text, 'UTF-32'), 'UTF-32') c
FROM VALUES ('é😀'), ('x') AS t(text);
----
a: binary | b: binary | c: string
[FE FF 00 E9 D8 3D DE 00] | [E9 00 3D D8 00 DE] | é😀
[FE FF 00 78] | [78 00] | x

SELECT encode('é', 'US-ASCII');
---- error MALFORMED_CHARACTER_CODING

SELECT decode(X'C3', 'UTF-8');
---- error MALFORMED_CHARACTER_CODING

SELECT is_valid_utf8(text), make_valid_utf8(text), try_validate_utf8(text)
FROM (SELECT CAST(bytes AS STRING) AS text FROM VALUES (X'C3A9'), (X'61E28262'), (X'EDA080') AS t(bytes));
----
is_valid_utf8(text): boolean | make_valid_utf8(text): string | try_validate_utf8(text): string
true | é | é
false | a�b | NULL
false | ��� | NULL

SELECT validate_utf8(X'FF');
---- error INVALID_UTF8_STRING

SELECT mask(text), mask(text, NULL, '*', '#', '_') AS other, quote(text), initcap(text), luhn_check(text)
FROM VALUES ('Éva\'s 42'), ('4012888888881881'), ('4012888888881882'), ('İzmir ßA'), (NULL) AS t(text);
----
mask(text, X, x, n, NULL): string | other: string | quote(text): string | initcap(text): string | luhn_check(text): boolean
Xxx'x nn | É**_*_## | 'Éva\'s 42' | Éva's 42 | false
nnnnnnnnnnnnnnnn | ################ | '4012888888881881' | 4012888888881881 | true
nnnnnnnnnnnnnnnn | ################ | '4012888888881882' | 4012888888881882 | false
Xxxxx xX | İ****_*A | 'İzmir ßA' | İzmir Ssa | false
NULL | NULL | NULL | NULL | NULL

SELECT sentences(text) FROM VALUES ('A well-known fact. Isn\'t it 2.5? Yes - no!'), (''), (NULL) AS t(text);
----
sentences(text, , ): array<array<string>>
[[A, well-known, fact], [Isn't, it, 2.5], [Yes, no]]
[]
NULL

SELECT lpad('ab', 5, X'2D2B') a, overlay(X'010203', X'FF', 2) b, left(X'0102', 1) c;
----
a: string | b: binary | c: binary
-+-ab | [01 FF 03] | [01]

SELECT try_parse_url(url, 'PROTOCOL') a, try_parse_url(url, 'USERINFO') b, try_parse_url(url, 'HOST') c,
  try_parse_url(url, 'AUTHORITY') d, try_parse_url(url, 'FILE') e, try_parse_url(url, 'REF') f,
  try_parse_url(url, 'QUERY', 'q') g
FROM VALUES ('https://ann@shop.example:8443/a%20b?qq=1&q=tea&q=2#top'), ('ftp://[::1]/x'), ('//under_score/p'),
  ('mailto:ann@shop.example'), ('page?q=1'), ('http://10.0.0.1:/é'), ('http://a b/'), ('http://h/%4'), (NULL) AS t(url);
----
a: string | b: string | c: string | d: string | e: string | f: string | g: string
https | ann | shop.example | ann@shop.example:8443 | /a%20b?qq=1&q=tea&q=2 | top | tea
ftp | NULL | [::1] | [::1] | /x | NULL | NULL
NULL | NULL | NULL | under_score | /p | NULL | NULL
mailto | NULL | NULL | NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL | page?q=1 | NULL | 1
http | NULL | 10.0.0.1 | 10.0.0.1: | /é | NULL | NULL
NULL | NULL | NULL | NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT parse_url('http://a b/', 'HOST');
---- error INVALID_URL

SELECT xpath(doc, '//item/text()') a, xpath(doc, '//@n') b, xpath(doc, '//item') c,
  xpath_string(doc, '/list/item[2]') d, xpath_boolean(doc, '//item[@n > 2]') e,
  xpath_int(doc, 'sum(//@n)') f, xpath_double(doc, '//item') g
FROM VALUES ('<list><item n="1.5">4</item><item n="3">a &amp; b</item></list>'), ('<list><item>x</item></list>'),
  (''), (NULL) AS t(doc);
----
a: array<string> | b: array<string> | c: array<string> | d: string | e: boolean | f: int | g: double
[4, a & b] | [1.5, 3] | [NULL, NULL] | a & b | true | 4 | 4.0
[x] | [] | [NULL] | (empty) | false | 0 | NaN
NULL | NULL | NULL | NULL | NULL | NULL | NULL
NULL | NULL | NULL | NULL | NULL | NULL | NULL

SELECT xpath_string('<a>', 'a');
---- error MALFORMED_RECORD_IN_PARSING

SELECT xpath('<a/>', 'count(a)');
---- error INVALID_PARAMETER_VALUE.PATTERN
