"""A SparkSession on the driver of a SparkContext, so that DataFrames and RDDs can meet."""

import atexit
import os
from collections.abc import Iterable, Iterator
from typing import Any, Self

import pyarrow as pa
from pyspark.errors import AnalysisException
from pyspark.sql import functions
from pyspark.sql.connect import session as connect
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.plan import CachedRemoteRelation
from pyspark.sql.conversion import ArrowTableToRowsConversion, LocalDataToArrowConversion
from pyspark.sql.types import DataType, Row, StructType

from minispark import RDD, Error, SparkConf, SparkContext
from minispark.driver import Node
from minispark.frames import batches
from minispark.udf.streams import read_stream, write_stream

_ROWS_FOR_INFERENCE = 100
_FRAME_ROWS = 2048


class _Builder(connect.SparkSession.Builder):  # type: ignore[misc]
    def master(self, master: str) -> Self:
        return self.config("spark.master", master)

    def config(self, key: Any = None, value: Any = None, conf: Any = None, **more: Any) -> Self:
        if conf is not None:
            more["map"] = dict(conf.getAll())
        super().config(key, value, **more)
        return self

    def getOrCreate(self) -> Any:
        if "spark.remote" in self._options or "SPARK_REMOTE" in os.environ:
            return super().getOrCreate()
        with SparkContext._lock:
            context = SparkContext.getOrCreate(SparkConf().setAll(self._options.items()))
            session = (
                connect.SparkSession.getActiveSession()
                or connect.SparkSession._get_default_session()
            )
            if not isinstance(session, SparkSession):
                session = SparkSession(context)
                connect.SparkSession._set_default_and_active_session(session)
        for key, value in self._options.items():
            try:
                session.conf.set(key, value)
            except AnalysisException as error:
                # As in Spark, a running application keeps those that it started with.
                if not str(error.getCondition()).startswith("CANNOT_MODIFY"):
                    raise
        return session


class _NewBuilder:
    def __get__(self, instance: object, owner: type) -> _Builder:
        return _Builder()


class SparkSession(connect.SparkSession):  # type: ignore[misc]
    """`SparkSession.builder.getOrCreate()` starts the engine, if no SparkContext has."""

    builder = _NewBuilder()

    def __init__(self, sparkContext: SparkContext) -> None:
        super().__init__(sparkContext._driver.call("connect"))
        self.sparkContext = sparkContext
        # It would wait for a server that has gone.
        atexit.unregister(self.client._cleanup_ml_cache)
        self.release_session_on_close = False
        sparkContext._before_stop.append(super().stop)

    def newSession(self) -> "SparkSession":
        return SparkSession(self.sparkContext)

    def stop(self) -> None:
        self.sparkContext.stop()

    def createDataFrame(
        self,
        data: Any,
        schema: Any = None,
        samplingRatio: float | None = None,
        verifySchema: Any = None,
    ) -> Any:
        if not isinstance(data, RDD):
            return super().createDataFrame(data, schema)
        if isinstance(schema, str):
            schema = self._parse_ddl(schema)
        if isinstance(schema, DataType) and not isinstance(schema, StructType):
            schema, data = StructType().add("value", schema), data.map(lambda value: (value,))
        elif not isinstance(schema, StructType):
            sampled = data if samplingRatio is None else data.sample(False, samplingRatio)
            rows = sampled.take(_ROWS_FOR_INFERENCE if samplingRatio is None else 1 << 62)
            if not rows:
                raise ValueError("RDD is empty, so its schema must be given.")
            names = self._inferred(rows, None).names
            if isinstance(rows[0], dict):
                data = data.map(lambda row: tuple(map(row.get, names)))
            schema = self._inferred(rows, schema)
        columns = schema
        node = data._written(lambda rows: _to_arrow(rows, columns))
        relation = self.sparkContext._driver.call(
            "to_frame", node=node.id, schema=schema.json(), **self._ids()
        )
        return DataFrame(CachedRemoteRelation(relation, self), self)

    def _inferred(self, rows: list[Any], names: Any) -> Any:
        return super().createDataFrame(rows, names and list(names)).schema

    def _ids(self) -> dict[str, str]:
        return {"user": self.client._user_id or "", "session": self.session_id}


def _to_arrow(rows: Iterable[Any], schema: StructType) -> Iterator[bytes]:
    for batch in batches(rows, _FRAME_ROWS):
        yield write_stream(LocalDataToArrowConversion.convert(batch, schema, False))


def _from_arrow(frames: Iterable[bytes], schema: StructType) -> Iterator[Row]:
    for frame in frames:
        table = pa.Table.from_batches([read_stream(frame)])
        yield from ArrowTableToRowsConversion.convert(table, schema, binary_as_bytes=True)


def _rdd_of(frame: DataFrame) -> RDD[Row]:
    """Runs all but the query's last stage now."""
    session = frame.sparkSession
    if not isinstance(session, SparkSession):
        raise Error("A DataFrame of a remote session has no RDD. Use `minispark submit`.")
    if "_rdd" not in vars(frame):
        schema, context = frame.schema, session.sparkContext
        plan = frame._plan.to_proto(session.client).SerializeToString()
        with context._jobs.action() as group:
            node = Node(context._driver, "from_frame", [plan], group=group, **session._ids())
        frame._rdd = context._source(node, lambda frames: _from_arrow(frames, schema))
    rdd: RDD[Row] = frame._rdd
    return rdd


def _json_of(frame: DataFrame, use_unicode: bool = True) -> RDD[str]:
    return _rdd_of(frame.select(functions.to_json(functions.struct("*")))).keys()


DataFrame.rdd = property(_rdd_of)
DataFrame.toJSON = _json_of
