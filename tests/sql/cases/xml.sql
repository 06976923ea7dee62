SELECT from_xml(text, '_id INT, n INT, b STRUCT<_VALUE: STRING, _y: INT>, e STRING, xs ARRAY<INT>, m MAP<STRING, INT>')
FROM VALUES '<r id="1"><n> 2 </n><b y="3">t&lt;</b><e><f>1</f></e><xs>4</xs><xs>5</xs><m><k>6</k></m></r>',
  '<r><n/><e><![CDATA[<]]></e></r>', '<r><n>', NULL t(text);
---- rows
{1, 2, {t<, 3}, <f>1</f>, [4, 5], {k -> 6}}
{NULL, NULL, NULL, <, NULL, NULL}
{NULL, NULL, NULL, NULL, NULL, NULL}
NULL

SELECT from_xml('<r><n>x</n></r>', 'n INT', map('mode', 'FAILFAST'));
---- error MALFORMED_RECORD_IN_PARSING
'x' in `n`

SELECT schema_of_xml('<r x="1">t<a>1.5</a><c/><e>2020-01-01</e><g y="1"/><h>1</h><h y="1">2</h></r>'),
  schema_of_xml('<r><n:g y="1">true</n:g></r>', map('excludeAttribute', 'true', 'ignoreNamespace', 'true'));
---- rows
STRUCT<_VALUE: STRING, _x: BIGINT, a: DOUBLE, c: STRING, e: DATE, g: STRUCT<_y: BIGINT>, h: ARRAY<STRUCT<_VALUE: BIGINT, _y: BIGINT>>> | STRUCT<g: BOOLEAN>

SELECT schema_of_xml(repeat('<a>', 500) || repeat('</a>', 500));
---- error MALFORMED_RECORD_IN_PARSING
100 deep

SELECT to_xml(named_struct('_x', 1, 'a', array(1, 2), 'b', named_struct('_VALUE', 't< />', '_y', '"'), 'c', NULL,
  'd', '', 'e', map('k', 1), 'f', named_struct('z', NULL), 'g', array(array(1))));
---- rows
<ROW x="1">\n    <a>1</a>\n    <a>2</a>\n    <b y="&quot;">t&lt; /&gt;</b>\n    <d></d>\n    <e>\n        <k>1</k>\n    </e>\n    <f/>\n    <g>\n        <item>1</item>\n    </g>\n</ROW>

SELECT to_xml(named_struct('a b', 1));
---- error INVALID_XML_NAME

file shelf.xml
----
<?xml version="1.0"?>
<shelf><!-- <book>no row</book> -->
  <books note="a > b"/>
  <book id="1"><title>A</title><book><title>Inner</title></book></book>
  <book id="2"/>
  <book id="3"><title><![CDATA[</book>]]></title></book>
</shelf>

CREATE TEMP VIEW shelf USING xml OPTIONS (path '${dir}/shelf.xml', rowTag 'book');
SELECT * FROM shelf;
----
_id: bigint | book: struct<title:string> | title: string
1 | {Inner} | A
2 | NULL | NULL
3 | NULL | </book>

CREATE TABLE copy USING xml OPTIONS (rowTag 'item', rootTag 'all kind="copy"') AS SELECT * FROM shelf;
SELECT * FROM copy;
---- unordered rows
1 | {Inner} | A
2 | NULL | NULL
3 | NULL | </book>

SELECT * FROM text.`${dir}/warehouse/copy` LIMIT 4;
---- rows
<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<all kind="copy">
    <item id="1">
        <book>

SELECT * FROM xml.`${dir}/shelf.xml`;
---- error XML_ROW_TAG_MISSING

file cut.xml
----
<shelf><book><n>1</n></book>
<book><n>2

CREATE TEMP VIEW cut (n INT) USING xml OPTIONS (path '${dir}/cut.xml', rowTag 'book');
SELECT * FROM cut;
---- error MALFORMED_RECORD_IN_PARSING
cut.xml, line 2
