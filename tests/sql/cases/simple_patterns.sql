-- Plain text and single classes are found without a regex engine. In a group, they go through one.
CREATE TEMP VIEW texts AS
SELECT concat_ws('', transform(sequence(0, id % 7 * id % 200), i ->
         elt(1 + pmod(hash(id, i), 12), ' ', ' ', ',', '|', 'a', 'b', '7', 'é', '語', '😀', '\t',
             'quite a long piece'))) AS s
FROM range(60) UNION ALL VALUES (''), (' '), ('  a  '), (repeat('x', 511) || '  ' || repeat('y', 600));
CREATE TEMP VIEW patterns AS
VALUES (' '), (' +'), (r'\s'), (r'\s+'), (r'\|'), ('[, |]'), ('[^a-z]'), (r'\W+'), (r'\D'), ('é'),
  ('[é語]+'), ('ab'), (', '), ('a+'), ('ab+'), (r'\Qa+\E'), ('(?i)A'), ('[a-z&&[^b]]+') AS t(p);
SELECT count(*), count_if(split(s, p) = split(s, q) AND split(s, p, 3) = split(s, q, 3)
  AND regexp_replace(s, p, '<$0>') = regexp_replace(s, q, '<$0>')
  AND regexp_extract_all(s, p, 0) = regexp_extract_all(s, q, 0)
  AND regexp_instr(s, p) = regexp_instr(s, q) AND (s RLIKE p) = (s RLIKE q))
FROM (SELECT * FROM texts, (SELECT p, '(?:' || p || ')' AS q FROM patterns) SORT BY p);
---- rows
1152 | 1152

SELECT size(split(s, ' ')), split(s, ' +'), split(s, r'\W+')
FROM VALUES (''), ('  '), (' a  b '), ('né à 語x'), (NULL) AS t(s);
---- rows
1 | [] | []
3 | [, ] | [, ]
5 | [, a, b, ] | [, a, b, ]
3 | [né, à, 語x] | [n, x]
NULL | NULL | NULL

SELECT s LIKE 'a_c%', s LIKE '_', s LIKE '%b_', s LIKE 'a__c'
FROM VALUES ('abc'), ('ac'), ('aéc!'), ('語'), (''), ('abbc') AS t(s);
---- rows
true | false | true | false
false | false | false | false
true | false | false | false
false | true | false | false
false | false | false | false
false | false | true | true
