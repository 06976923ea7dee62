-- Long texts are read eight bytes at a time. Each kind of character lies at each place in a word.
CREATE TEMP VIEW placed AS
SELECT int(id) AS n, c, repeat('a', int(id)) || c || 'bcdefghij' || c AS s
FROM range(18), VALUES ('é'), ('語'), ('😀'), (string(x'F48FBFBF')), (string(x'80')), (string(x'FF')) AS t(c);
SELECT count(*), count_if(length(s) = n + 11 AND substring(s, n + 1, 2) = c || 'b' AND right(s, 2) = 'j' || c
                          AND instr(s, 'j') = n + 10 AND left(reverse(s), 2) = c || 'j')
FROM placed;
---- rows
108 | 108

-- A lead byte says how long its character is, unless it can lead none.
SELECT length(string(b) || 'abcdefgh'), length('abcdefgh' || string(b))
FROM VALUES (x'C080'), (x'F5808080'), (x'E282'), (x'C3A9A9') AS t(b);
---- rows
10 | 10
12 | 12
8 | 9
10 | 10

SELECT initcap(s), translate(s, 'aéaЩ', 'xЩ'), levenshtein(s, 'café'), split_part(s, ' ', 2), split_part(s, ' ', -3)
FROM VALUES (''), ('cafe'), ('a  @b [Z'), ('é Щ ©a') AS t(s);
---- rows
(empty) | (empty) | 4 | (empty) | (empty)
Cafe | cxfe | 1 | (empty) | (empty)
A  @b [z | x  @b [Z | 8 | (empty) | (empty)
É Щ ©a | Щ  ©x | 6 | Щ | é

SELECT lpad('x', n, 'é語'), repeat('ab', n), hex(rpad(x'01', n, x'0A0B')), translate('abc', left('abc', n), 'Z')
FROM VALUES (-1), (2), (6) AS t(n);
---- rows
(empty) | (empty) | (empty) | abc
éx | abab | 010A | Zc
é語é語éx | abababababab | 010A0B0A0B0A | Z

SELECT url_encode(s), url_decode(url_encode(s)) = s, hex(s), base64(s), string(unhex(hex(s))) = s
FROM VALUES (''), ('a b~*é') AS t(s);
---- rows
(empty) | true | (empty) | (empty) | true
a+b%7E*%C3%A9 | true | 6120627E2AC3A9 | YSBifirDqQ== | true

SELECT hex(unhex(s)), try_url_decode('%' || s) IS NULL FROM VALUES ('123'), ('-1'), ('+1'), ('0x') AS t(s);
---- rows
0123 | false
NULL | true
NULL | true
NULL | true

-- One call gives digests of several kinds.
SELECT left(sha2('abc', bits), 8) FROM VALUES (256), (224), (1), (512), (512), (0) AS t(bits);
---- rows
ba7816bf
23097d22
NULL
ddaf35a1
ddaf35a1
ba7816bf
