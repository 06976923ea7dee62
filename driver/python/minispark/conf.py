"""SparkConf and StorageLevel."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from typing import ClassVar, Self

ENVIRONMENT_PREFIX = "spark.executorEnv."


class SparkConf:
    def __init__(self, loadDefaults: bool = True) -> None:
        """The defaults are the flags of `minispark submit`."""
        lines = os.environ.get("MINISPARK_CONF", "").splitlines() if loadDefaults else []
        self._values = {key: value for key, _, value in (line.partition("=") for line in lines)}

    def set(self, key: str, value: object) -> Self:
        self._values[key] = str(value).lower() if isinstance(value, bool) else str(value)
        return self

    def setIfMissing(self, key: str, value: object) -> Self:
        return self if key in self._values else self.set(key, value)

    def setAll(self, pairs: Iterable[tuple[str, object]]) -> Self:
        for key, value in pairs:
            self.set(key, value)
        return self

    def setMaster(self, value: str) -> Self:
        return self.set("spark.master", value)

    def setAppName(self, value: str) -> Self:
        return self.set("spark.app.name", value)

    def setExecutorEnv(
        self, key: str | None = None, value: str = "", pairs: Iterable[tuple[str, str]] = ()
    ) -> Self:
        """Sets a variable for the functions of RDDs."""
        given = [*pairs, *([(key, value)] if key else [])]
        return self.setAll((ENVIRONMENT_PREFIX + name, text) for name, text in given)

    def get(self, key: str, defaultValue: str | None = None) -> str | None:
        return self._values.get(key, defaultValue)

    def getAll(self) -> list[tuple[str, str]]:
        return list(self._values.items())

    def contains(self, key: str) -> bool:
        return key in self._values

    def toDebugString(self) -> str:
        return "\n".join(f"{key}={value}" for key, value in sorted(self._values.items()))


@dataclass(frozen=True, repr=False)
class StorageLevel:
    """Python's rows are always kept serialized, and once: what is lost is computed again."""

    useDisk: bool
    useMemory: bool
    useOffHeap: bool
    deserialized: bool
    replication: int = 1

    NONE: ClassVar["StorageLevel"]
    DISK_ONLY: ClassVar["StorageLevel"]
    DISK_ONLY_2: ClassVar["StorageLevel"]
    DISK_ONLY_3: ClassVar["StorageLevel"]
    MEMORY_ONLY: ClassVar["StorageLevel"]
    MEMORY_ONLY_2: ClassVar["StorageLevel"]
    MEMORY_AND_DISK: ClassVar["StorageLevel"]
    MEMORY_AND_DISK_2: ClassVar["StorageLevel"]
    MEMORY_AND_DISK_DESER: ClassVar["StorageLevel"]
    OFF_HEAP: ClassVar["StorageLevel"]

    def __eq__(self, other: object) -> bool:
        """PySpark's own levels compare too."""
        return repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def __repr__(self) -> str:
        flags = (self.useDisk, self.useMemory, self.useOffHeap, self.deserialized)
        return f"StorageLevel{(*flags, self.replication)}"

    def __str__(self) -> str:
        places = {"Disk": self.useDisk, "Memory": self.useMemory, "OffHeap": self.useOffHeap}
        form = "Deserialized" if self.deserialized else "Serialized"
        words = [place for place, used in places.items() if used]
        return " ".join([*words, form, f"{self.replication}x Replicated"])


StorageLevel.NONE = StorageLevel(False, False, False, False)
StorageLevel.DISK_ONLY = StorageLevel(True, False, False, False)
StorageLevel.DISK_ONLY_2 = StorageLevel(True, False, False, False, 2)
StorageLevel.DISK_ONLY_3 = StorageLevel(True, False, False, False, 3)
StorageLevel.MEMORY_ONLY = StorageLevel(False, True, False, False)
StorageLevel.MEMORY_ONLY_2 = StorageLevel(False, True, False, False, 2)
StorageLevel.MEMORY_AND_DISK = StorageLevel(True, True, False, False)
StorageLevel.MEMORY_AND_DISK_2 = StorageLevel(True, True, False, False, 2)
StorageLevel.MEMORY_AND_DISK_DESER = StorageLevel(True, True, False, True)
StorageLevel.OFF_HEAP = StorageLevel(True, True, True, False)
