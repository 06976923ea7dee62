-- Regular expressions follow Java's rules. The expected values are Spark's, on Java 17.

-- A carriage return and Unicode's separators end a line, too.
SELECT 'a\rb' RLIKE 'a.b', 'a\u2028b' RLIKE 'a.b', 'a\rb' RLIKE '(?s)a.b', 'a\rb' RLIKE '(?d)a.b';
---- rows
false | false | true | true

SELECT regexp_extract('key=value\r\n', '=(.*)'), regexp_extract('key=value\r', '=(.*)$');
---- rows
value | value

SELECT s RLIKE '^ab$', s RLIKE 'ab\\Z', s RLIKE 'ab\\z'
FROM VALUES ('ab'), ('ab\n'), ('ab\r'), ('ab\r\n'), ('ab\n\n'), ('ab\u0085') AS t(s);
---- rows
true | true | true
true | true | false
true | true | false
true | true | false
false | false | false
true | true | false

SELECT regexp_replace(s, '(?m)^', '>'), regexp_replace(s, '(?m)$', '<'), regexp_replace(s, '$', '<')
FROM VALUES ('a\nb'), ('a\r\nb\r\n'), ('a\rb'), ('a\n'), ('') AS t(s);
---- rows
>a\n>b | a<\nb< | a\nb<
>a\r\n>b\r\n | a<\r\nb<\r\n< | a\r\nb<\r\n<
>a\r>b | a<\rb< | a\rb<
>a\n | a<\n< | a<\n<
(empty) | < | <

SELECT split('a\r\nb\nc\rd', '\\R');
---- rows
[a, b, c, d]

-- A word has letters of any script, but \w and \d do not.
SELECT 'café' RLIKE 'caf\\b', 'café au lait' RLIKE '\\bcafé\\b', 'naïve' RLIKE 'na\\B',
  regexp_replace('ab, cd', '\\b', '|'), regexp_extract('café', '\\w+', 0),
  regexp_extract('café', '(?U)\\w+', 0), '٣' RLIKE '\\d';
---- rows
false | true | true | |ab|, |cd| | caf | café | false

-- Without the flag u, only ASCII's letters have two cases.
SELECT 'É' RLIKE '(?i)é', 'É' RLIKE '(?iu)é', 'ABC' RLIKE '(?i)^[a-c]+$', '\u212A' RLIKE '(?i)k',
  'aB' RLIKE '(?i:A)b', 'aB' RLIKE 'a(?i)b', 'A' RLIKE '(?i)[^a]', 'aA' RLIKE '(?i)(a)\\1';
---- rows
false | true | true | false | false | true | false | true

SELECT split('abc', ''), split('a,b,', ','), split('a,', ','), split('ab', 'b'), split('abc', 'x*'),
  split('ab cd', '\\b'), split('a1', '(?<=\\d)'), split('', ','), split('abc', '', 2);
---- rows
[a, b, c] | [a, b, ] | [a, ] | [a, ] | [a, b, c, ] | [ab,  , cd, ] | [a1, ] | [] | [a, bc]

SELECT 'α' RLIKE '\\p{InGreek}', 'ж' RLIKE '\\p{InCyrillic}', 'a' RLIKE '\\P{InBasicLatin}',
  '中' RLIKE '\\p{InCJKUnifiedIdeographs}', '中' RLIKE '\\p{IsHan}', 'é' RLIKE '\\p{IsAlphabetic}',
  'é' RLIKE '\\p{Alpha}', 'É' RLIKE '\\p{javaUpperCase}', 'é' RLIKE '\\pL', 'é' RLIKE '\\p{sc=Latin}',
  regexp_replace('e\u0301', '\\p{InCombiningDiacriticalMarks}+', '');
---- rows
true | true | false | true | true | true | false | true | true | true | e

SELECT regexp_replace('abcde', '[a-e&&[^bd]]', '.'), regexp_replace('abcde', '[a[d-e]]', '.'),
  regexp_replace('a-]^', '[]^-]', '.'), regexp_replace('a-1 ', '[\\w-.]', '.'),
  regexp_replace('a b\u00A0', '\\h', '_'), regexp_replace('a.b*', '\\Q.b*\\E', '!'),
  regexp_replace('a+b', '[^\\x00-\\x2B]', '.');
---- rows
.b.d. | .bc.. | a... | ...  | a_b_ | a! | .+.

SELECT 'ab' RLIKE '(?x) a  b # two letters', 'A' RLIKE '\\0101', '😀' RLIKE '^\\uD83D\\uDE00$',
  'aaa' RLIKE '^a{2,}+$', 'a}' RLIKE 'a}', regexp_extract('k=v', '(?<key>\\w)=(\\w)', 2),
  'abab' RLIKE '(?<two>ab)\\k<two>';
---- rows
true | true | true | true | true | v | true

SELECT 'a' RLIKE '\\p{InNowhere}';
---- error INVALID_PARAMETER_VALUE.PATTERN

SELECT 'a' RLIKE '[a';
---- error INVALID_PARAMETER_VALUE.PATTERN

SELECT 'a' RLIKE '\\y';
---- error INVALID_PARAMETER_VALUE.PATTERN

SELECT 'a' RLIKE 'a{';
---- error INVALID_PARAMETER_VALUE.PATTERN

SELECT 'a' RLIKE '[z-a]';
---- error INVALID_PARAMETER_VALUE.PATTERN
