SELECT try_cast(s AS INT), try_cast(s AS DOUBLE), try_cast(s AS DECIMAL(6,1)), try_cast(s AS BOOLEAN)
FROM VALUES (' 42 '), ('4.75'), ('1e3'), ('1,000'), ('+5'), (''), ('NaN'), ('-inf'), ('2147483648'), ('yes') t(s);
---- unordered rows
42 | 42.0 | 42.0 | NULL
NULL | 4.75 | 4.8 | NULL
NULL | 1000.0 | 1000.0 | NULL
NULL | NULL | NULL | NULL
5 | 5.0 | 5.0 | NULL
NULL | NULL | NULL | NULL
NULL | NaN | NULL | NULL
NULL | -Infinity | NULL | NULL
NULL | 2.147483648E9 | NULL | NULL
NULL | NULL | NULL | true

SELECT bigint('-9223372036854775808'), try_cast('9223372036854775808' AS BIGINT),
       CAST('0.00000000000000000000000000000000000000005e40' AS DECIMAL(2,0)), try_cast('1e999999999' AS DECIMAL);
---- rows
-9223372036854775808 | NULL | 1 | NULL

SELECT string(v), string(float(v)), try_cast(v AS DECIMAL(12,4))
FROM VALUES (9999999D), (1e7), (0.001D), (0.0001D), (0.1D + 0.2D), (double('-0')), (1.5e30), (double('nan')) t(v);
---- unordered rows
9999999.0 | 9999999.0 | 9999999.0000
1.0E7 | 1.0E7 | 10000000.0000
0.001 | 0.001 | 0.0010
1.0E-4 | 1.0E-4 | 0.0001
0.30000000000000004 | 0.3 | 0.3000
-0.0 | -0.0 | 0.0000
1.5E30 | 1.5E30 | NULL
NaN | NaN | NULL

SELECT try_cast(s AS DATE), try_cast(s AS TIMESTAMP)
FROM VALUES ('2024-3-5'), ('2024'), ('2024-03-05T23:59:59.1234567Z'), ('2024-03-05 01:00:00-08:00'),
            ('20240305'), ('2023-02-29'), ('-0044-03-15 12:30') t(s);
---- unordered rows
2024-03-05 | 2024-03-05 00:00:00
2024-01-01 | 2024-01-01 00:00:00
2024-03-05 | 2024-03-05 23:59:59.123456
2024-03-05 | 2024-03-05 09:00:00
NULL | NULL
NULL | NULL
-0044-03-15 | -0044-03-15 12:30:00

SELECT int(-2.9), int(-2.9D), boolean(0.1), int(true), CAST(2.675D AS DECIMAL(8,2)), double(1.10),
       bigint(timestamp_millis(-1)), double(timestamp_millis(1500)), timestamp(1.5);
---- rows
-2 | -2 | true | 1 | 2.68 | 1.1 | -1 | 1.5 | 1970-01-01 00:00:01.5

SELECT CAST('1-2' AS INTERVAL YEAR TO MONTH), CAST(INTERVAL '1 02:03:04.5' DAY TO SECOND AS INTERVAL HOUR TO MINUTE),
       int(INTERVAL '1-2' YEAR TO MONTH), CAST(90 AS INTERVAL MINUTE), CAST("INTERVAL '-3' DAY" AS INTERVAL DAY);
---- rows
INTERVAL '1-2' YEAR TO MONTH | INTERVAL '26:03' HOUR TO MINUTE | 14 | INTERVAL '90' MINUTE | INTERVAL '-3' DAY

SELECT string(array(1, NULL)), string(map('a', named_struct('x', 1.5))), CAST(array('1', '2') AS ARRAY<INT>), binary('ab');
---- rows
[1, null] | {a -> {1.5}} | [1, 2] | [61 62]

-- The elements of a row that was filtered out are not cast.
SELECT CAST(a AS ARRAY<INT>) FROM VALUES (1, array('x')), (2, array('7')) t(id, a) WHERE id = 2;
---- rows
[7]

SELECT int('4.0');
---- error CAST_INVALID_INPUT
'4.0'

SELECT int(id) FROM range(2147483647, 2147483649);
---- error CAST_OVERFLOW

SELECT int(double('nan'));
---- error CAST_OVERFLOW

SELECT CAST(99.95 AS DECIMAL(3,1));
---- error NUMERIC_VALUE_OUT_OF_RANGE

SELECT CAST(array(1) AS INT);
---- error DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION

SELECT int(DATE '2024-01-01');
---- error DATATYPE_MISMATCH
