SET spark.sql.ansi.enabled;
----
key: string | value: string
spark.sql.ansi.enabled | true

SET spark.sql.ansi.enabled=false;
SELECT 1 / 0;
---- rows
NULL

RESET spark.sql.ansi.enabled;
SELECT 1 / 0;
---- error DIVIDE_BY_ZERO

SET spark.sql.session.timeZone=Asia/Kolkata;
SELECT CAST(0 AS TIMESTAMP);
---- rows
1970-01-01 05:30:00

SET my.key = some words;
SET;
---- contains
my.key | some words

-- RESET goes back to how the session began.
RESET;
SELECT CAST(0 AS TIMESTAMP);
---- rows
1970-01-01 00:00:00

SET my.key;
---- rows
my.key | <undefined>

SET spark.sql.ansi.enabled=maybe;
---- error INVALID_CONF_VALUE
true or false

SET spark.sql.session.timeZone=Mars/Olympus;
---- error INVALID_CONF_VALUE.TIME_ZONE

SET spark.sql.nothing=1;
---- error SQL_CONF_NOT_FOUND

SET spark.executor.memory=1g;
---- error CANNOT_MODIFY_CONFIG

SET spark.sql.warehouse.dir=elsewhere;
---- error CANNOT_MODIFY_STATIC_CONFIG

SHOW FUNCTIONS LIKE 'coalesc*';
----
function: string
coalesce

-- A view of files follows the time zone.
file times/1.csv
----
1970-01-01 01:00:00

CREATE TEMP VIEW times (t TIMESTAMP) USING csv OPTIONS (path '${dir}/times');
SET spark.sql.session.timeZone=+01:00;
SELECT CAST(t AS BIGINT) FROM times;
---- rows
0
