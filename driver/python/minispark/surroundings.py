import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from minispark.files import SparkFiles
from minispark.task import TaskContext


@dataclass
class Surroundings:
    """What the driver's program has set for its functions."""

    properties: dict[str, str]
    environment: dict[str, str]
    # On a cluster, added files are in the working folder.
    works_among_files: bool

    def enter(self) -> None:
        TaskContext.properties = self.properties
        os.environ.update(self.environment)
        if self.works_among_files:
            os.chdir(SparkFiles._root)


def in_surroundings(surroundings: Surroundings, make: Callable[..., Any], args: tuple[Any]) -> Any:
    surroundings.enter()
    return make(*args)
