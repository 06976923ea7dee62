CREATE TEMP VIEW days AS VALUES (DATE '1969-12-31'), (DATE '2021-01-03'), (DATE '2024-01-31'), (DATE '2024-02-29'),
(DATE '2024-12-30') AS t(d);

SELECT year(d), quarter(d), month(d), day(d), dayofweek(d), weekday(d), dayofyear(d), weekofyear(d), last_day(d)
FROM days ORDER BY d;
---- rows
1969 | 4 | 12 | 31 | 4 | 2 | 365 | 1 | 1969-12-31
2021 | 1 | 1 | 3 | 1 | 6 | 3 | 53 | 2021-01-31
2024 | 1 | 1 | 31 | 4 | 2 | 31 | 5 | 2024-01-31
2024 | 1 | 2 | 29 | 5 | 3 | 60 | 9 | 2024-02-29
2024 | 4 | 12 | 30 | 2 | 0 | 365 | 1 | 2024-12-31

SELECT add_months(d, 1), d - INTERVAL 1 YEAR, d + 30, next_day(d, 'Mon'), trunc(d, 'week'), months_between('2025-02-28', d)
FROM days ORDER BY d;
---- rows
1970-01-31 | 1968-12-31 | 1970-01-30 | 1970-01-05 | 1969-12-29 | 662.0
2021-02-03 | 2020-01-03 | 2021-02-02 | 2021-01-04 | 2020-12-28 | 49.80645161
2024-02-29 | 2023-01-31 | 2024-03-01 | 2024-02-05 | 2024-01-29 | 13.0
2024-03-29 | 2023-02-28 | 2024-03-30 | 2024-03-04 | 2024-02-26 | 12.0
2025-01-30 | 2023-12-30 | 2025-01-29 | 2025-01-06 | 2024-12-30 | 1.93548387

-- Days go to text and to their parts and back, over 2,000 years on either side of the year 0.
SELECT count(*) FROM (SELECT date_from_unix_date(int(id)) d FROM range(-1500000, 50000, 97))
WHERE date(string(d)) != d OR make_date(year(d), month(d), day(d)) != d;
---- rows
0

SELECT DATE '1998-12-01' - INTERVAL '90' DAY a, DATE '2024-01-01' + INTERVAL 1 HOUR b, DATE '2024-03-01' - DATE '2024-02-01' c,
       TIMESTAMP '2024-03-01 01:30:00.5' - TIMESTAMP '2024-02-28 23:00' d, INTERVAL 1 YEAR * 1.5 e, INTERVAL 1 DAY / 4 f;
----
a: date | b: timestamp | c: interval day | d: interval day to second | e: interval year to month | f: interval day to second
1998-09-02 | 2024-01-01 01:00:00 | INTERVAL '29' DAY | INTERVAL '1 02:30:00.5' DAY TO SECOND | INTERVAL '1-6' YEAR TO MONTH | INTERVAL '0 06:00:00' DAY TO SECOND

SELECT extract(YEAR FROM DATE '2021-01-03'), extract(YEAROFWEEK FROM DATE '2021-01-03'),
       extract(SECOND FROM TIMESTAMP '2024-01-01 00:00:01.5'), extract(HOUR FROM INTERVAL '-1 05:30' DAY TO MINUTE),
       date_part('month', INTERVAL '2-11' YEAR TO MONTH), timestampdiff(MONTH, DATE '2024-01-31', DATE '2024-02-29'),
       timestampadd(QUARTER, 1, TIMESTAMP '2023-11-30 10:00'), make_timestamp(2024, 2, 29, 23, 59, 60);
---- rows
2021 | 2020 | 1.500000 | -5 | 11 | 0 | 2024-02-29 10:00:00 | 2024-03-01 00:00:00

SELECT coalesce(try_to_timestamp(s, 'dd/MM/yyyy'), try_to_timestamp(s, 'MMM d, yyyy h:mm a'),
                try_to_timestamp(s, "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]"), try_to_timestamp(s, 'yyyyMMddHH'))
FROM VALUES ('05/03/2024'), ('Mar 5, 2024 12:30 AM'), ('2024-03-05T07:08:09.12+05:30'), ('2024-03-05T07:08:09'),
            ('2024030507'), ('31/02/2024') t(s);
---- unordered rows
2024-03-05 00:00:00
2024-03-05 00:30:00
2024-03-05 01:38:09.12
2024-03-05 07:08:09
2024-03-05 07:00:00
NULL

SELECT date_format(TIMESTAMP '2024-12-30 00:05:09.007', p)
FROM VALUES ('EEEE, d MMMM yyyy'), ('yy/M/d hh:mm a'), ("yyyy-'Q'Q"), ('EEE DDD'), ('HH:mm:ss.SSS Z XXX') t(p);
---- unordered rows
Monday, 30 December 2024
24/12/30 12:05 AM
2024-Q4
Mon 365
00:05:09.007 +0000 Z

SELECT from_utc_timestamp('2050-07-01', 'Europe/Berlin'), to_utc_timestamp('2024-07-01 00:05:00', 'Asia/Kathmandu'),
       convert_timezone('UTC', 'Asia/Tokyo', TIMESTAMP_NTZ '2024-07-01'), from_unixtime(-1), unix_timestamp('1970-01-02 00:00:00'),
       date_trunc('hour', timestamp_millis(-1)), now() = current_timestamp();
---- rows
2050-07-01 02:00:00 | 2024-06-30 18:20:00 | 2024-07-01 09:00:00 | 1969-12-31 23:59:59 | 86400 | 1969-12-31 23:00:00 | true

SELECT sequence(DATE '2024-01-31', DATE '2024-04-30', INTERVAL 1 MONTH), sequence(3, 1), sequence(1, 6, 2);
---- rows
[2024-01-31, 2024-02-29, 2024-03-31, 2024-04-30] | [3, 2, 1] | [1, 3, 5]

SELECT to_date('29/02/2023', 'dd/MM/yyyy');
---- error CANNOT_PARSE_TIMESTAMP

SELECT date_format(DATE '2024-01-01', 'YYYY');
---- error INVALID_DATETIME_PATTERN

SELECT make_date(2023, 2, 29);
---- error DATETIME_FIELD_OUT_OF_BOUNDS

SELECT from_utc_timestamp(now(), 'Mars/Olympus');
---- error INVALID_TIMEZONE

-- A skipped time moves on, a repeated one is the earlier, and a day keeps the time on the clock.
SET spark.sql.session.timeZone=America/New_York;
SELECT unix_seconds(t), hour(t), string(t + INTERVAL 1 DAY), unix_seconds(date_trunc('day', t))
FROM (SELECT timestamp(s) t FROM VALUES ('2024-03-09 12:00:00'), ('2024-03-10 02:30:00'), ('2024-11-03 01:30:00') v(s))
ORDER BY t;
---- rows
1710003600 | 12 | 2024-03-10 12:00:00 | 1709960400
1710055800 | 3 | 2024-03-11 03:30:00 | 1710046800
1730611800 | 1 | 2024-11-04 01:30:00 | 1730606400
