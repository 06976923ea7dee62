-- The values of settings take the place of ${key} before a statement is parsed.
SET low=2;
SET source=range(${low}, 4);
SELECT id, '${low} and ${hivevar:low} and ${spark:low}' AS text FROM ${source} ORDER BY id;
---- rows
2 | 2 and 2 and 2
3 | 2 and 2 and 2

SELECT '[${nobody.set.this}]', '${other:low}', '$low ${ }';
---- rows
[] | ${other:low} | $low ${ }

-- A view keeps the value of its creation.
CREATE VIEW kept AS SELECT ${low} AS n;
SET low=3;
SELECT n, ${low} FROM kept;
---- rows
2 | 3

SET spark.sql.variable.substitute=false;
SET loop=${loop};
SELECT '${low}';
---- rows
${low}

SET spark.sql.variable.substitute=true;
SELECT '${loop}';
---- error INVALID_CONF_VALUE
refers to itself

-- The server's surroundings are not its clients' to read.
SELECT '${env:HOME}';
---- error UNSUPPORTED_FEATURE
env:HOME
