"""A SparkSession on the driver of a SparkContext, so that DataFrames and RDDs can meet."""

import atexit
import os
import uuid
import weakref
from collections.abc import Callable, Iterator
from typing import Any, Self

import pyspark.sql
from pyspark.errors import AnalysisException
from pyspark.sql import functions
from pyspark.sql.connect import session as connect
from pyspark.sql.connect.dataframe import DataFrame
from pyspark.sql.connect.expressions import PythonUDF
from pyspark.sql.connect.plan import CachedRemoteRelation, PythonUDTF
from pyspark.sql.connect.readwriter import DataFrameReader
from pyspark.sql.types import DataType, Row, StructType

from minispark import RDD, Error, SparkConf, SparkContext, row_frames
from minispark.driver import Node
from minispark.frames import Frozen
from minispark.rdd.actions import drained
from minispark.sql_context import SQLContext
from minispark.surroundings import in_surroundings
from minispark.udf.strict import fields_of


class _Builder(connect.SparkSession.Builder):  # type: ignore[misc]
    def master(self, master: str) -> Self:
        return self.config("spark.master", master)

    def config(self, key: Any = None, value: Any = None, conf: Any = None, **more: Any) -> Self:
        if conf is not None:
            more["map"] = dict(conf.getAll())
        super().config(key, value, **more)
        return self

    def enableHiveSupport(self) -> Self:
        raise Error(
            "minispark does not support the Hive metastore. Leave out enableHiveSupport(): "
            "tables are kept in the warehouse without it."
        )

    def getOrCreate(self) -> Any:
        if url := os.environ.get("SPARK_REMOTE"):
            self._options.setdefault("spark.remote", url)
        if "spark.remote" in self._options:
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


class _Reader(DataFrameReader):  # type: ignore[misc]
    """It also parses an RDD of texts, by way of files."""

    def _df(self, plan: Any) -> Any:
        """As in classic PySpark, files are listed now, and a missing one is an error now."""
        frame = super()._df(plan)
        frame.schema  # noqa: B018
        return frame

    def table(self, tableName: str) -> Any:
        return self._client._bound(super().table(tableName))

    def json(self, path: Any, *more: Any, **options: Any) -> Any:
        if isinstance(path, RDD):
            path = self._saved(path.map(lambda text: text.translate({10: " ", 13: " "})))
        return super().json(path, *more, **options)

    def csv(self, path: Any, *more: Any, **options: Any) -> Any:
        if isinstance(path, RDD):
            path = self._saved(path.coalesce(1))
        return super().csv(path, *more, **options)

    @staticmethod
    def _saved(texts: RDD[str]) -> str:
        folder = f"{texts.context.getCheckpointDir() or texts.context._files_root}/{uuid.uuid4()}"
        texts.saveAsTextFile(folder)
        return folder


class SparkSession(connect.SparkSession):  # type: ignore[misc]
    """`SparkSession.builder.getOrCreate()` starts the engine, if no SparkContext has."""

    builder = _NewBuilder()

    def __init__(self, sparkContext: SparkContext) -> None:
        # A closed channel lingers, and would print a note when the driver ends.
        os.environ.setdefault("GRPC_VERBOSITY", "ERROR")
        super().__init__(sparkContext._driver.call("connect"))
        self.sparkContext = self._sc = sparkContext
        # It would wait for a server that has gone.
        atexit.unregister(self.client._cleanup_ml_cache)
        self.release_session_on_close = False
        self.conf.set("spark.app.id", sparkContext.applicationId)
        sparkContext._before_stop.append(super().stop)
        execute = self.client._execute_and_fetch_as_iterator

        def execute_in_group(request: Any, *more: Any, **named: Any) -> Iterator[Any]:
            with sparkContext._jobs.query(self.client.interrupt_tag) as tag:
                request.tags.append(tag)
                yield from execute(request, *more, **named)

        self.client._execute_and_fetch_as_iterator = execute_in_group

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """So that `isinstance` takes it for PySpark's classic session too."""
        return pyspark.sql.SparkSession

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __reduce__(self) -> tuple[Any, ...]:
        raise Error(
            "A function of a task uses the SparkSession or a DataFrame, which work only in the "
            "driver. Join the two, or broadcast what it needs."
        )

    def sql(self, sqlQuery: str, args: Any = None, **kwargs: Any) -> Any:
        return self._bound(super().sql(sqlQuery, args, **kwargs))

    def _bound(self, frame: DataFrame) -> DataFrame:
        """As in classic PySpark, it keeps the views that it names, even if they are replaced."""
        plan, driver = frame._plan.to_proto(self.client), self.sparkContext._driver
        if not plan.root.HasField("local_relation"):
            binding = driver.call("bind", [plan.SerializeToString()], **self._ids())
            weakref.finalize(frame._plan, driver.released.append, binding)
        return frame

    @property
    def read(self) -> _Reader:
        return _Reader(self)

    def newSession(self) -> "SparkSession":
        return SparkSession(self.sparkContext)

    def stop(self) -> None:
        self.sparkContext.stop()

    def createDataFrame(
        self,
        data: Any,
        schema: Any = None,
        samplingRatio: float | None = None,
        verifySchema: bool = True,
    ) -> Any:
        if not isinstance(data, RDD):
            return super().createDataFrame(data, schema)
        if isinstance(schema, str):
            schema = self._parse_ddl(schema)
        verifies = verifySchema and isinstance(schema, DataType)
        if not isinstance(schema, DataType):
            inferred = row_frames.infer_schema(data, schema, samplingRatio)
            if schema:
                data = data.map(lambda row: fields_of(row, inferred))
            schema = row_frames.renamed(inferred, schema or [])
        elif not isinstance(schema, StructType):
            schema, data = StructType().add("value", schema), data.map(lambda value: (value,))
        node = data._written(lambda rows: row_frames.to_arrow(rows, schema, verifies))
        relation = self.sparkContext._driver.call(
            "to_frame", node=node.id, schema=schema.json(), **self._ids()
        )
        return DataFrame(CachedRemoteRelation(relation, self), self)

    def _ids(self) -> dict[str, str]:
        return {"user": self.client._user_id or "", "session": self.session_id}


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
        frame._rdd = context._source(node, lambda frames: row_frames.from_arrow(frames, schema))
    rdd: RDD[Row] = frame._rdd
    return rdd


def _json_of(frame: DataFrame, use_unicode: bool = True) -> RDD[str]:
    return _rdd_of(frame.select(functions.to_json(functions.struct("*")))).keys()


def _for_each_partition(frame: DataFrame, f: Callable[[Iterator[Row]], Any]) -> None:
    """Connect's client would never start a generator."""
    _connect_for_each_partition(frame, drained(f))


class _Function(Frozen):
    """A UDF as it was when it was called, in the surroundings of the query that runs it."""

    def __reduce__(self) -> tuple[Any, ...]:
        context = SparkContext._active_spark_context
        if context is None:
            return super().__reduce__()
        return in_surroundings, (context._surroundings(), *super().__reduce__())


def _freezing(construct: Callable[..., None]) -> Callable[..., None]:
    """Connect's client would pickle a function only when its query runs."""

    def construct_frozen(call: Any, *given: Any, **named: Any) -> None:
        construct(call, *given, **named)
        call._func = _Function(call._func)

    return construct_frozen


PythonUDF.__init__ = _freezing(PythonUDF.__init__)
PythonUDTF.__init__ = _freezing(PythonUDTF.__init__)
DataFrame.rdd = property(_rdd_of)
DataFrame.toJSON = _json_of
DataFrame.sql_ctx = property(lambda frame: SQLContext(frame.sparkSession))
_connect_for_each_partition = DataFrame.foreachPartition
DataFrame.foreachPartition = _for_each_partition
