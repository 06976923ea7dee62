"""Makes PySpark's names for what needs a JVM stand for ours, once the program imports it."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

_MODULES = {
    "context": ["SparkContext"],
    "rdd": ["RDD"],
    "files": ["SparkFiles"],
    "broadcast": ["Broadcast"],
}


class _Builder:
    """Stands for ours, whose import takes a second, until a method is asked for."""

    def __getattr__(self, name: str) -> Any:
        from minispark.sql import SparkSession

        return getattr(SparkSession.builder, name)


def _our_session(_: type, context: Any) -> Any:
    return _Builder().getOrCreate()


def _replace(pyspark: ModuleType) -> None:
    import minispark
    from minispark.partitioning import portable_hash

    # For a program that has the name already. The client's package lacks the class.
    if hasattr(pyspark, "SparkContext"):
        pyspark.SparkContext.getOrCreate = minispark.SparkContext.getOrCreate
    for name in {*minispark.__all__} - {"Error", "StorageLevel", "AccumulatorParam"}:
        setattr(pyspark, name, getattr(minispark, name))
    for short, names in _MODULES.items():
        module = sys.modules[f"pyspark.{short}"] = ModuleType(f"pyspark.{short}")
        vars(module).update({name: getattr(minispark, name) for name in names})
        setattr(pyspark, short, module)
    vars(pyspark.rdd)["portable_hash"] = portable_hash
    pyspark.conf.SparkConf = minispark.SparkConf
    pyspark.taskcontext.TaskContext = minispark.TaskContext
    pyspark.sql.SparkSession.builder = _Builder()
    pyspark.sql.SparkSession.__new__ = _our_session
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
