"""An RDD's place in the lineage, and its storage."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar, cast

from minispark import frames, jobs
from minispark.conf import StorageLevel
from minispark.driver import Error, Node
from minispark.partitioning import Partitioner
from minispark.pipeline import Pipeline, Reader, Step, Writer, frozen
from minispark.worker import PYTHON_VERSION

if TYPE_CHECKING:
    from minispark.context import SparkContext
    from minispark.rdd import RDD

T = TypeVar("T")
U = TypeVar("U")

_ids = itertools.count()


@dataclass
class Source:
    """Nodes of the driver, and how rows are made of their frames."""

    nodes: Sequence[Node]
    read: Reader = frames.read_pickles
    # Whether each partition of the first node meets each of the second.
    product: bool = False

    @property
    def partitions(self) -> int:
        return self.nodes[0].partitions * (self.nodes[1].partitions if self.product else 1)


class Base(Generic[T]):
    def __init__(
        self,
        context: "SparkContext",
        origin: "Source | tuple[Base[Any], Step]",
        partitioner: Partitioner | None = None,
    ) -> None:
        self.context = self.ctx = context
        self.partitioner = partitioner
        self._origin = origin
        self._partitions: int = (
            origin.partitions if isinstance(origin, Source) else origin[0]._partitions
        )
        self._id = next(_ids)
        self._name: str | None = None
        self._site = jobs.call_site()
        self._level = StorageLevel.NONE
        # The node that caches or checkpoints its rows, if one does.
        self._kept: Node | None = None
        # As in Spark, its own rows come from its functions as they were when it was first computed.
        self._frozen: tuple[Source, list[Step]] | None = None
        self._checkpoint: str | None = None
        self._is_local_checkpoint = False

    def __reduce__(self) -> tuple[Any, ...]:
        raise Error("A function of a task uses an RDD. Join the two, or broadcast what it needs.")

    def __repr__(self) -> str:
        return f"{self._name + ' ' if self._name else ''}RDD[{self._id}] from {self._site}"

    def _derive(
        self, origin: "Source | tuple[Base[Any], Step]", partitioner: Partitioner | None = None
    ) -> "RDD[Any]":
        return cast("RDD[Any]", type(self)(self.context, origin, partitioner))

    def _pipeline(self) -> tuple[Source, list[Step]]:
        steps: list[Step] = []
        rdd: Base[Any] = self
        while rdd._kept is None:
            if isinstance(rdd._origin, Source):
                return rdd._origin, steps[::-1]
            rdd, step = rdd._origin
            steps.append(step)
        return Source([rdd._kept]), steps[::-1]

    def _written(self, write: Writer, accumulates: bool = True) -> Node:
        """A node that runs the pipeline, and gives what `write` makes of its rows."""
        return self._applied(*self._pipeline(), write, accumulates)

    def _applied(self, source: Source, steps: list[Step], write: Writer, accumulates: bool) -> Node:
        surroundings = self.context._surroundings()
        pipeline = Pipeline(len(source.nodes), source.read, steps, write, surroundings)
        return Node(
            self.context._driver,
            "apply",
            [frames.dumps(pipeline)],
            nodes=[node.id for node in source.nodes],
            product=source.product,
            name=self._site,
            version=PYTHON_VERSION,
            accumulates=accumulates,
        )

    def _pickled(self, accumulates: bool = True) -> Node:
        if self._kept is not None:
            return self._kept
        if self._frozen is None:
            source, steps = self._pipeline()
            self._frozen = source, [frozen(steps)] if steps else []
        source, steps = self._frozen
        if not steps and source.read is frames.read_pickles:
            return source.nodes[0]
        return self._applied(source, steps, frames.write_pickles, accumulates)

    def _collect(
        self, partitions: Iterable[int] | None = None, accumulates: bool = True
    ) -> list[T]:
        wanted = list(range(self._partitions) if partitions is None else partitions)
        if not all(0 <= partition < self._partitions for partition in wanted):
            raise ValueError(f"The RDD has only the partitions 0 to {self._partitions - 1}.")
        return self._fetch(self._pickled(accumulates), wanted)

    def _fetch(self, node: Node, partitions: list[int]) -> list[T]:
        with self.context._jobs.action() as group:
            result = self.context._driver.fetch(
                "collect", node=node.id, partitions=partitions, name=jobs.call_site(), group=group
            )
        return list(frames.read_pickles(result))

    def mapPartitionsWithIndex(
        self, f: Callable[[int, Iterator[T]], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        return self._derive((self, f), self.partitioner if preservesPartitioning else None)

    mapPartitionsWithSplit = mapPartitionsWithIndex

    def mapPartitions(
        self, f: Callable[[Iterator[T]], Iterable[U]], preservesPartitioning: bool = False
    ) -> "RDD[U]":
        return self.mapPartitionsWithIndex(lambda _, rows: f(rows), preservesPartitioning)

    def id(self) -> int:
        return self._id

    def name(self) -> str | None:
        return self._name

    def setName(self, name: str) -> Self:
        self._name = name
        return self

    def getNumPartitions(self) -> int:
        return self._partitions

    def toDebugString(self) -> bytes:
        node = self._pickled()
        return str(self.context._driver.call("describe", node=node.id)).encode()

    @property
    def is_cached(self) -> bool:
        return self._level != StorageLevel.NONE

    def getStorageLevel(self) -> StorageLevel:
        return self._level

    def _keep(self) -> Node:
        """Another RDD may have the same frames, and must not share its level."""
        if self._kept is None:
            node = self._pickled()
            self._kept = Node(self.context._driver, "union", nodes=[node.id])
            if self._frozen and self._frozen[1]:
                source, [step] = self._frozen
                self._origin = self._derive(source), step
        return self._kept

    def persist(self, storageLevel: StorageLevel = StorageLevel.MEMORY_ONLY) -> Self:
        if self.is_cached and self._level != storageLevel:
            raise Error(f"The RDD is already persisted as {self._level}. Unpersist it first.")
        if not self.is_cached:
            memory, disk = storageLevel.useMemory, storageLevel.useDisk
            self.context._driver.call("persist", node=self._keep().id, memory=memory, disk=disk)
            self._level = storageLevel
        return self

    def cache(self) -> Self:
        return self.persist()

    def unpersist(self, blocking: bool = False) -> Self:
        if self._kept is not None:
            self.context._driver.call("persist", node=self._kept.id, memory=False, disk=False)
            self._kept = self._kept if self._checkpoint else None
        self._level = StorageLevel.NONE
        return self

    def checkpoint(self) -> None:
        """Computes it now into the checkpoint folder, and cuts its lineage."""
        if self.context.getCheckpointDir() is None:
            raise Error("A checkpoint needs a folder. Call setCheckpointDir first.")
        node = self._keep()
        with self.context._jobs.action() as group:
            self._checkpoint = self.context._driver.call("checkpoint", node=node.id, group=group)
        self._origin, self._frozen = Source([node]), None

    def localCheckpoint(self) -> None:
        """Keeps its rows on the executors. Unlike Spark, it can compute again what is lost."""
        self._is_local_checkpoint = True
        if not self._level.useDisk:
            self.unpersist().persist(StorageLevel.MEMORY_AND_DISK)

    def isCheckpointed(self) -> bool:
        return self._checkpoint is not None

    def isLocallyCheckpointed(self) -> bool:
        return self._is_local_checkpoint

    def getCheckpointFile(self) -> str | None:
        return self._checkpoint
