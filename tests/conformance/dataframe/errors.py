"""Everyday mistakes must raise the condition that programs test for."""

from pyspark.errors import AnalysisException, ArithmeticException, ParseException
from pyspark.sql import functions as F


def items(spark):
    return spark.createDataFrame(
        [(1, "tea", 3, ("de",)), (2, "cup", -1, ("fr",))],
        "id int, name string, stock int, origin struct<country:string>",
    )


def case_misspelt_column_fails(spark, tmp):
    return items(spark).select("nmae")


def case_missing_struct_field_fails(spark, tmp):
    return items(spark).select("origin.city")


def case_unknown_table_fails(spark, tmp):
    return spark.sql("SELECT * FROM never_created")


def case_unknown_function_fails(spark, tmp):
    return items(spark).selectExpr("to_upper_case(name)")


def case_ungrouped_column_fails(spark, tmp):
    return items(spark).groupBy("name").agg(F.sum("stock") + F.col("id"))


def case_sum_of_struct_fails(spark, tmp):
    return items(spark).agg(F.sum("origin"))


def case_data_quality_assertion_fails(spark, tmp):
    return items(spark).select(
        F.when(
            F.col("stock") < 0, F.raise_error(F.concat(F.lit("negative stock: "), "name"))
        ).otherwise(F.col("stock"))
    )


def case_exception_classes_and_recovery(spark, tmp):
    caught = []
    for query, kind in [
        ("SELECT (1", ParseException),
        ("SELECT nope", AnalysisException),
        ("SELECT 1 / id FROM range(2)", ArithmeticException),
    ]:
        try:
            spark.sql(query).collect()
        except kind as error:
            caught.append([error.getCondition().split(".")[0], error.getSqlState()])
    return [caught, items(spark).count()]
