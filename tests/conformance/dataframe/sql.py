"""SQL text: views, CTEs, subqueries, lateral joins and parameters."""

from datetime import date

from pyspark.sql import functions as F

D = date.fromisoformat


def shop(spark):
    """Register the views `customers` and `orders`, and return the session."""
    customers = [(1, "north", None), (2, "north", 1), (3, "south", 2), (4, None, 1)]
    orders = [
        (10, 1, D("2024-01-05"), 50, ["gift", "rush"]),
        (11, 1, D("2024-02-01"), 150, []),
        (12, 2, D("2024-02-01"), None, None),
        (13, None, D("2024-03-09"), 70, ["gift"]),
        (14, 2, D("2024-03-10"), 20, ["bulk"]),
    ]
    spark.createDataFrame(customers, "id int, region string, referrer int").createOrReplaceTempView(
        "customers"
    )
    spark.createDataFrame(
        orders, "id int, cust int, day date, total int, flags array<string>"
    ).createOrReplaceTempView("orders")
    return spark


def case_chained_ctes_ordered(spark, tmp):
    return shop(spark).sql("""
        WITH spend (cust, amount) AS (SELECT cust, sum(total) FROM orders GROUP BY 1),
             typical AS (SELECT avg(amount) AS mean FROM spend)  -- spend is read twice
        SELECT c.id, s.amount, s.amount - t.mean AS above, above > 0 AS heavy
        FROM customers c LEFT JOIN spend s ON s.cust = c.id CROSS JOIN typical t
        ORDER BY above DESC NULLS FIRST, 1""")


def case_correlated_count_is_zero_not_null(spark, tmp):
    return shop(spark).sql("""
        SELECT id, (SELECT count(*) FROM orders o WHERE o.cust = c.id) AS orders,
               (SELECT max(day) FROM orders o WHERE o.cust = c.id) AS latest
        FROM customers c""")


def case_exists_under_or(spark, tmp):
    return shop(spark).sql("""
        SELECT id FROM customers c
        WHERE EXISTS (SELECT 1 FROM orders o WHERE o.cust = c.id AND o.total > 100 * c.id)
           OR NOT EXISTS (SELECT 1 FROM customers r WHERE r.referrer = c.id)""")


def case_not_in_meets_a_null(spark, tmp):
    return shop(
        spark
    ).sql("""
        SELECT 'raw' AS list, id FROM customers WHERE id NOT IN (SELECT cust FROM orders)
        UNION ALL SELECT 'clean', id FROM customers WHERE id NOT IN (SELECT cust FROM orders WHERE cust IS NOT NULL)
        UNION ALL SELECT 'empty', id FROM customers WHERE referrer NOT IN (SELECT cust FROM orders WHERE total < 0)""")


def case_lateral_view_outer(spark, tmp):
    return shop(spark).sql(
        "SELECT id, f.n, f.flag FROM orders LATERAL VIEW OUTER posexplode(flags) f AS n, flag"
    )


def case_lateral_join_for_latest_order(spark, tmp):
    return shop(spark).sql(
        "SELECT c.id, o.* FROM customers c LEFT JOIN LATERAL (SELECT day, total FROM orders WHERE cust = c.id ORDER BY day DESC LIMIT 1) o"
    )


def case_recursive_referral_chain(spark, tmp):
    return shop(spark).sql("""
        WITH RECURSIVE chain AS (
            SELECT id, 0 AS depth, array(id) AS path FROM customers WHERE referrer IS NULL
            UNION ALL
            SELECT c.id, depth + 1, concat(path, array(c.id)) FROM customers c JOIN chain ON c.referrer = chain.id)
        SELECT * FROM chain""")


def case_group_by_all_filter_and_having(spark, tmp):
    return shop(spark).sql("""
        SELECT month(day) AS m, count(*) FILTER (WHERE total >= 50) AS large, sum(total) AS gross, sum(total) * 0.19 AS tax,
               listagg(cast(id AS string), '>') WITHIN GROUP (ORDER BY id DESC) AS ids
        FROM orders GROUP BY ALL HAVING gross > 60""")


def case_named_window_and_interval_frame(spark, tmp):
    return shop(spark).sql("""
        SELECT * EXCEPT (flags, cust), lag(total) IGNORE NULLS OVER w AS previous,
               sum(total) OVER (ORDER BY day RANGE BETWEEN INTERVAL 27 DAYS PRECEDING AND CURRENT ROW) AS four_weeks
        FROM orders WINDOW w AS (ORDER BY day, id)""")


def case_pivot_then_unpivot(spark, tmp):
    return shop(spark).sql("""
        WITH wide AS (SELECT * FROM (SELECT cust, month(day) m, total FROM orders) PIVOT (sum(total) FOR m IN (1 AS jan, 2 AS feb, 3 AS mar)))
        SELECT * FROM wide UNPIVOT (total FOR month IN (jan, feb, mar))""")


def case_named_and_positional_parameters(spark, tmp):
    named = shop(spark).sql(
        "SELECT id, :note AS note FROM IDENTIFIER(:source) WHERE day >= :since",
        args={"note": "it's :since", "source": "orders", "since": D("2024-03-01")},
    )
    return named.union(
        spark.sql("SELECT id, '?' FROM orders WHERE total BETWEEN ? AND ?", args=[50, 70.5])
    )


def case_dataframe_as_query_argument(spark, tmp):
    large = shop(spark).table("orders").where(F.expr("total >= 50"))
    return spark.sql(
        "SELECT region, count(*) AS n FROM {large} o JOIN customers c ON o.cust = c.id GROUP BY region",
        large=large,
    ).selectExpr("upper(region) || ':' || n AS label")


def case_view_lifecycle(spark, tmp):
    shop(spark).sql("CREATE TEMPORARY VIEW large AS SELECT * FROM orders WHERE total > 60")
    bound_early = spark.table("orders").groupBy().count()
    counts = [spark.table("LARGE").count(), bound_early.first()[0]]
    spark.range(1).selectExpr(
        "1 id", "1 cust", "date'2024-01-01' day", "99 total", "array('x') flags"
    ).createOrReplaceTempView("orders")
    counts += [spark.table("large").count(), bound_early.first()[0]]
    return [
        counts,
        spark.catalog.tableExists("large"),
        spark.catalog.dropTempView("large"),
        spark.catalog.dropTempView("large"),
        spark.catalog.tableExists("large"),
    ]


def case_literals_and_inline_tables(spark, tmp):
    return spark.sql(r"""
        SELECT code, rate, 1.50, 1e2, 3000000000, 'a\tb', "quoted", DATE '2024-02-29' + n, n::string AS text, NULL AS nothing,
               CASE code WHEN 'a' THEN 1 WHEN NULL THEN 2 END AS matched, rate IS DISTINCT FROM 1 AS differs
        FROM VALUES ('a', 1, 1), (NULL, 2.25, 366), ('c', NULL, NULL) AS rates(code, rate, n)""")


def case_scalar_subquery_with_two_rows_fails(spark, tmp):
    return shop(spark).sql("SELECT id, (SELECT total FROM orders WHERE cust = 1) FROM customers")
