"""Runs SQL statements and jobs with a test's settings."""

import json
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from process_case import ProcessCase


class CommandCase(ProcessCase, ABC):
    maxDiff = None

    def setUp(self) -> None:
        super().setUp()
        self.environment["MINISPARK_MASTER"] = "local[2]"
        self.settings: dict[str, object] = {}

    @abstractmethod
    def filled_in(self, statements: str) -> str:
        """With the test's own paths in place of their placeholders."""

    def flags(self) -> list[str]:
        return [f"--conf={key}={value}" for key, value in self.settings.items()]

    def submit(self, *arguments: str | Path) -> str:
        return self.command("submit", *self.flags(), *arguments)

    def start(self, *statements: str, **variables: str) -> subprocess.Popen[str]:
        text = self.filled_in(";\n".join(statements))
        arguments = ["sql", *self.flags(), "--format=json", "-e", text]
        return self.launch(*arguments, env=self.environment | variables)

    def records(self, *statements: str) -> list[dict[str, Any]]:
        """The rows of all results."""
        return [json.loads(line) for line in self.finish(self.start(*statements)).splitlines()]

    def sql(self, *statements: str) -> list[tuple[Any, ...]]:
        return [tuple(record.values()) for record in self.records(*statements)]

    def assert_fails(self, statement: str, *parts: str) -> str:
        return self.assert_failed(self.start(statement), *parts)
