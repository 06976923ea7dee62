"""PySpark's RDD API on minispark. `minispark.sql` has the SparkSession."""

from minispark.conf import SparkConf, StorageLevel
from minispark.context import SparkContext
from minispark.driver import Error
from minispark.files import SparkFiles
from minispark.jobs import InheritableThread, inheritable_thread_target
from minispark.rdd import RDD
from minispark.shared import Accumulator, AccumulatorParam, Broadcast
from minispark.task import TaskContext

__all__ = [
    "RDD",
    "Accumulator",
    "AccumulatorParam",
    "Broadcast",
    "Error",
    "InheritableThread",
    "SparkConf",
    "SparkContext",
    "SparkFiles",
    "StorageLevel",
    "TaskContext",
    "inheritable_thread_target",
]
