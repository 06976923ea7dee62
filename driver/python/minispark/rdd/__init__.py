from typing import TYPE_CHECKING, Any, TypeVar

from minispark.rdd.pairs import Pairs
from minispark.refusals import refuse

T = TypeVar("T")


class RDD(Pairs[T]):
    """A lazy, partitioned collection. The modules beside this one hold its methods, by topic."""

    if not TYPE_CHECKING:
        __getattr__ = refuse

    def toDF(self, schema: Any = None, sampleRatio: float | None = None) -> Any:
        from minispark.sql import SparkSession

        return SparkSession.builder.getOrCreate().createDataFrame(self, schema, sampleRatio)
