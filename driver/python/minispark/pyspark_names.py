"""Makes PySpark's names for what needs a JVM stand for ours, once the program imports it."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from minispark.sql_context import SQLContext


class _Builder:
    """Stands for ours, whose import takes a second, until a method is asked for."""

    def __getattr__(self, name: str) -> Any:
        from minispark.sql import SparkSession

        return getattr(SparkSession.builder, name)


def _our_session(_: type, sparkContext: Any = None, *more: Any) -> Any:
    return _Builder().getOrCreate()


def _our_sql_context(
    _: type, /, sparkContext: Any = None, sparkSession: Any = None, **more: Any
) -> SQLContext:
    return SQLContext(sparkSession or _Builder().getOrCreate())


def _replace(pyspark: ModuleType) -> None:
    import minispark
    from minispark.partitioning import portable_hash
    from minispark.spilling import ResultIterable

    # For a program that has the name already. The client's package lacks the class.
    if hasattr(pyspark, "SparkContext"):
        pyspark.SparkContext.getOrCreate = minispark.SparkContext.getOrCreate
    for name in {*minispark.__all__} - {"Error", "StorageLevel", "AccumulatorParam"}:
        setattr(pyspark, name, getattr(minispark, name))
    modules: dict[str, dict[str, object]] = {
        "context": {"SparkContext": minispark.SparkContext, "SparkConf": minispark.SparkConf},
        "rdd": {
            "RDD": minispark.RDD,
            "PipelinedRDD": minispark.RDD,
            "portable_hash": portable_hash,
        },
        "files": {"SparkFiles": minispark.SparkFiles},
        "broadcast": {"Broadcast": minispark.Broadcast},
        "resultiterable": {"ResultIterable": ResultIterable},
    }
    for short, names in modules.items():
        module = sys.modules[f"pyspark.{short}"] = ModuleType(f"pyspark.{short}")
        vars(module).update(names)
        setattr(pyspark, short, module)
    pyspark.util.inheritable_thread_target = minispark.inheritable_thread_target
    pyspark.conf.SparkConf = minispark.SparkConf
    pyspark.taskcontext.TaskContext = minispark.TaskContext
    pyspark.sql.SparkSession.builder = _Builder()
    pyspark.sql.SparkSession.__new__ = _our_session
    pyspark.sql.SQLContext.__new__ = _our_sql_context
    pyspark.sql.SQLContext.getOrCreate = classmethod(_our_sql_context)
    # By this, its functions build plans for Spark Connect.
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"


class _AfterImport:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == "pyspark" else None
        if spec is None:
            return None
        loader: Any = spec.loader
        run = loader.exec_module

        def exec_module(module: ModuleType) -> None:
            run(module)
            _replace(module)

        loader.exec_module = exec_module
        return spec


_finder = _AfterImport()


def install() -> None:
    if _finder in sys.meta_path:
        return
    sys.meta_path.insert(0, _finder)
    if "pyspark" in sys.modules:
        _replace(sys.modules["pyspark"])
