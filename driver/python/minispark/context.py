import atexit
import getpass
import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

from minispark import files, frames, jobs, pyspark_names, shared
from minispark.conf import ENVIRONMENT_PREFIX, SparkConf
from minispark.driver import Driver, Error, Node
from minispark.pipeline import Reader
from minispark.rdd import RDD
from minispark.rdd.base import Source
from minispark.refusals import refuse
from minispark.surroundings import Surroundings
from minispark.task import Task
from minispark.worker import PYTHON_VERSION

T = TypeVar("T")
U = TypeVar("U")

_LOG_LEVELS = {"ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"}


def _records(content: bytes, length: int) -> Iterator[bytes]:
    if len(content) % length:
        raise ValueError(f"a file of {len(content)} bytes does not hold records of {length}")
    return (content[at : at + length] for at in range(0, len(content), length))


def _concatenated(*inputs: Iterator[bytes]) -> Iterator[Any]:
    return frames.read_pickles(chain(*inputs))


class SparkContext:
    """The way in to RDDs. It starts a driver process, which ends with this interpreter."""

    _active_spark_context: ClassVar["SparkContext | None"] = None
    _lock: ClassVar = threading.RLock()
    # PySpark's own code looks for these to tell that it has no JVM.
    _jvm = _gateway = None

    version = "4.1.2"
    pythonVer = PYTHON_VERSION
    # `minispark ui` serves all applications.
    uiWebUrl = None

    if not TYPE_CHECKING:
        __getattr__ = refuse

    def __init__(
        self,
        master: str | None = None,
        appName: str | None = None,
        sparkHome: str | None = None,
        pyFiles: Sequence[str] | None = None,
        environment: dict[str, str] | None = None,
        batchSize: int = 0,
        serializer: object = None,
        conf: SparkConf | None = None,
    ) -> None:
        """Rows are always pickled, in batches whose size follows theirs."""
        if Task.current is not None:
            raise Error("A SparkContext works only in the driver, not inside a task.")
        self._conf = SparkConf().setAll(conf.getAll() if conf else [])
        self._conf.setExecutorEnv(pairs=(environment or {}).items())
        for key, value in {"spark.master": master, "spark.app.name": appName}.items():
            if value:
                self._conf.set(key, value)
        self._conf.setIfMissing("spark.app.name", Path(sys.argv[0]).name.lstrip("-") or "python")
        self.startTime = int(time.time() * 1000)
        self._checkpoint_dir = self._conf.get("spark.checkpoint.dir")
        self._added: dict[str, tuple[str, Path]] = {}
        with SparkContext._lock:
            if SparkContext._active_spark_context is not None:
                raise ValueError("Cannot run multiple SparkContexts at once. Use getOrCreate().")
            self._start()
            SparkContext._active_spark_context = self
        for path in filter(None, (self._conf.get("spark.files") or "").split(",")):
            self.addFile(path)
        modules = (self._conf.get("spark.submit.pyFiles") or "").split(",")
        for path in filter(None, [*modules, *(pyFiles or [])]):
            self.addPyFile(path)

    def _start(self) -> None:
        settings = self._conf.getAll()
        self._driver = Driver(pair for pair in settings if pair[0] != "spark.files")
        try:
            self.applicationId, self.defaultParallelism, self.master = self._driver.call(
                "describe_application", import_path=str(Path(sys.path[0]).resolve())
            )
        except BaseException:
            self._driver.stop(succeeded=False)
            raise
        self._jobs = jobs.Jobs(self._driver)
        self._conf.set("spark.master", self.master).set("spark.app.id", self.applicationId)
        self._environment = {
            key.removeprefix(ENVIRONMENT_PREFIX): value
            for key, value in settings
            if key.startswith(ENVIRONMENT_PREFIX)
        }
        files.SparkFiles._root = self._files_root = Path(tempfile.mkdtemp(prefix="minispark-"))
        self._before_stop: list[Callable[[], None]] = []
        atexit.register(self.stop)
        pyspark_names.install()

    @classmethod
    def getOrCreate(cls, conf: SparkConf | None = None) -> "SparkContext":
        with cls._lock:
            return SparkContext._active_spark_context or cls(conf=conf)

    def stop(self) -> None:
        # An exception that ends a script is left there, and one at a prompt does not count.
        failed = sys.exc_info()[1] or (
            None if hasattr(sys, "ps1") else getattr(sys, "last_value", None)
        )
        with SparkContext._lock:
            if SparkContext._active_spark_context is not self:
                return
            SparkContext._active_spark_context = None
        atexit.unregister(self.stop)
        try:
            for action in self._before_stop:
                action()
            shared.receive_accumulators(self._driver)
        finally:
            self._driver.stop(succeeded=not failed or getattr(failed, "code", 1) in (0, None))
            shutil.rmtree(self._files_root, ignore_errors=True)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def __repr__(self) -> str:
        return f"<SparkContext master={self.master} appName={self.appName}>"

    def __reduce__(self) -> tuple[Any, ...]:
        raise Error("A function of a task uses the SparkContext, which works only in the driver.")

    def _surroundings(self) -> Surroundings:
        among_files = bool(self._added) and "://" in self.master
        return Surroundings(jobs.local.labels.properties, self._environment, among_files)

    @property
    def appName(self) -> str:
        return self._conf.get("spark.app.name") or ""

    @property
    def defaultMinPartitions(self) -> int:
        return int(min(self.defaultParallelism, 2))

    def getConf(self) -> SparkConf:
        return SparkConf(loadDefaults=False).setAll(self._conf.getAll())

    def sparkUser(self) -> str:
        return getpass.getuser()

    def setLogLevel(self, logLevel: str) -> None:
        """The engine logs to files and not to the console, so there is nothing to turn down."""
        if logLevel.upper() not in _LOG_LEVELS:
            raise ValueError(f"{logLevel} is no log level.")

    # Sources.

    def _source(self, node: Node, read: Reader = frames.read_pickles) -> RDD[Any]:
        return RDD(self, Source([node], read))

    def _read(self, form: str, path: Any, partitions: int | None, read: Reader) -> RDD[Any]:
        node = Node(self._driver, "read", format=form, path=os.fspath(path), partitions=partitions)
        return self._source(node, read)

    def parallelize(self, c: Iterable[T], numSlices: int | None = None) -> RDD[T]:
        count = self.defaultParallelism if numSlices is None else int(numSlices)
        if count < 1:
            raise ValueError(f"An RDD needs at least 1 partition, not {count}.")
        rows = c if isinstance(c, range | list) else list(c)
        ends = [len(rows) * at // count for at in range(count + 1)]
        slices = [frames.dumps(rows[ends[at] : ends[at + 1]]) for at in range(count)]
        return self._source(Node(self._driver, "parallelize", slices))

    def emptyRDD(self) -> RDD[Any]:
        return self.parallelize([], 1).setName("EmptyRDD")

    def textFile(
        self, name: str, minPartitions: int | None = None, use_unicode: bool = True
    ) -> RDD[str]:
        read = frames.read_lines if use_unicode else frames.read_byte_lines
        return self._read("lines", name, minPartitions, read)

    def wholeTextFiles(
        self, path: str, minPartitions: int | None = None, use_unicode: bool = True
    ) -> RDD[tuple[str, str]]:
        whole = self._read("texts", path, minPartitions, frames.read_files)
        return whole.mapValues(lambda text: text.decode(errors="replace")) if use_unicode else whole

    def binaryFiles(self, path: str, minPartitions: int | None = None) -> RDD[tuple[str, bytes]]:
        return self._read("binaries", path, minPartitions, frames.read_files)

    def binaryRecords(self, path: str, recordLength: int) -> RDD[bytes]:
        return self.binaryFiles(path).flatMap(lambda file: _records(file[1], recordLength))

    def pickleFile(self, name: str, minPartitions: int | None = None) -> RDD[Any]:
        """What `saveAsPickleFile` wrote, in the same partitions."""
        paths = os.fspath(name).split(",")
        return self.union(
            [self._read("objects", path, None, frames.read_pickles) for path in paths]
        )

    def union(self, rdds: Sequence[RDD[T]]) -> RDD[T]:
        if len(rdds) == 1:
            return rdds[0]
        nodes = [rdd._pickled() for rdd in rdds]
        if rdds and rdds[0].partitioner and all(r.partitioner == rdds[0].partitioner for r in rdds):
            return RDD(self, Source(nodes, _concatenated), rdds[0].partitioner)
        return self._source(Node(self._driver, "union", nodes=[node.id for node in nodes]))

    def range(
        self, start: int, end: int | None = None, step: int = 1, numSlices: int | None = None
    ) -> RDD[int]:
        return self.parallelize(
            range(0, start, step) if end is None else range(start, end, step), numSlices
        )

    def runJob(
        self,
        rdd: RDD[T],
        partitionFunc: Callable[[Iterable[T]], Iterable[U]],
        partitions: Sequence[int] | None = None,
        allowLocal: bool = False,
    ) -> list[U]:
        return rdd.mapPartitions(partitionFunc)._collect(partitions)

    # What tasks share.

    def broadcast(self, value: T) -> shared.Broadcast[T]:
        return shared.Broadcast._of(self._driver, value)

    def accumulator(
        self, value: T, accum_param: shared.AccumulatorParam[T] | None = None
    ) -> shared.Accumulator[T]:
        return shared.Accumulator._of(self._driver, value, accum_param)

    def _add(self, kind: str, path: Path, name: str) -> None:
        if name in self._added and self._added[name][1] != path.resolve():
            raise Error(f"{path} has the name of {self._added[name][1]}, which was added before.")
        if name not in self._added:
            content = path.read_bytes()
            files.place(name, kind, content)
            self._driver.call("broadcast", [content], name=name, kind=kind)
            self._added[name] = kind, path.resolve()

    def addFile(self, path: str, recursive: bool = False) -> None:
        """Tasks find it with `SparkFiles.get`."""
        top = Path(os.fspath(path).removeprefix("file:"))
        for file in filter(Path.is_file, top.rglob("*")) if recursive and top.is_dir() else [top]:
            self._add("files", file, str(file.relative_to(top.parent)))

    def addPyFile(self, path: str) -> None:
        file = Path(os.fspath(path).removeprefix("file:"))
        self._add("pyfiles", file, file.name)
        files.make_importable(file.name)

    def addArchive(self, path: str) -> None:
        """It is unpacked into a folder of its name, or of the name after a #."""
        file, mark, folder = os.fspath(path).removeprefix("file:").partition("#")
        self._add("archives", Path(file), Path(file).name + mark + folder)

    @property
    def listFiles(self) -> list[str]:
        return [f"file:{path}" for kind, path in self._added.values() if kind != "archives"]

    @property
    def listArchives(self) -> list[str]:
        return [f"file:{path}" for kind, path in self._added.values() if kind == "archives"]

    def setCheckpointDir(self, dirName: str) -> None:
        """Every host must see it at the same path."""
        self._checkpoint_dir = os.fspath(dirName)
        self._driver.call("set_checkpoint_folder", path=self._checkpoint_dir)

    def getCheckpointDir(self) -> str | None:
        return self._checkpoint_dir

    # The labels of the calling thread's jobs.

    def setLocalProperty(self, key: str, value: str | None) -> None:
        jobs.local.labels.properties.pop(key, None)
        if value is not None:
            jobs.local.labels.properties[key] = value

    def getLocalProperty(self, key: str) -> str | None:
        return jobs.local.labels.properties.get(key)

    def setJobDescription(self, value: str | None) -> None:
        self.setLocalProperty("spark.job.description", value)

    def setJobGroup(self, groupId: str, description: str, interruptOnCancel: bool = False) -> None:
        self.setLocalProperty(jobs.GROUP_KEY, groupId)
        self.setJobDescription(description)

    def setInterruptOnCancel(self, interruptOnCancel: bool) -> None:
        """Cancelling always ends the workers that run the job."""
        self.setLocalProperty("spark.job.interruptOnCancel", str(interruptOnCancel).lower())

    def addJobTag(self, tag: str) -> None:
        jobs.local.labels.tags.add(tag)

    def removeJobTag(self, tag: str) -> None:
        jobs.local.labels.tags.discard(tag)

    def getJobTags(self) -> set[str]:
        return set(jobs.local.labels.tags)

    def clearJobTags(self) -> None:
        jobs.local.labels.tags.clear()

    def cancelJobGroup(self, groupId: str) -> None:
        self._jobs.cancel(lambda labels: labels.properties.get(jobs.GROUP_KEY) == groupId)

    def cancelJobsWithTag(self, tag: str) -> None:
        self._jobs.cancel(lambda labels: tag in labels.tags)

    def cancelAllJobs(self) -> None:
        self._driver.call("cancel", groups=None)
        self._jobs.cancel(lambda _: True)
