"""Runs minispark and its jobs in a folder that is the test's own."""

import json
import os
import subprocess
import tempfile
import unittest
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

BUILD = Path(os.environ["MINISPARK_BINARY_DIR"])
MINISPARK = BUILD / "bin/minispark"
PATIENCE_SECONDS = 60


class CommandCase(unittest.TestCase, ABC):
    """A process sees only `environment`, and is killed when the test ends."""

    maxDiff = None

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MINISPARK_STATE_DIR": str(self.folder / "state"),
            "MINISPARK_MASTER": "local[2]",
        }
        self.settings: dict[str, object] = {}

    @abstractmethod
    def filled_in(self, statements: str) -> str:
        """With the test's own paths in place of their placeholders."""

    def launch(
        self, *arguments: str | Path, program: Path = MINISPARK, **variables: str
    ) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            [program, *arguments],
            env=self.environment | variables,
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str]) -> str:
        out, err = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(process.returncode, 0, err)
        return out

    def assert_failed(self, process: subprocess.Popen[str], *parts: str) -> str:
        err = process.communicate(timeout=PATIENCE_SECONDS)[1]
        self.assertEqual(process.returncode, 1, err)
        for part in parts:
            self.assertIn(part, err)
        return err

    def command(self, *arguments: str | Path) -> str:
        return self.finish(self.launch(*arguments))

    def start_cluster(self) -> None:
        self.environment.pop("MINISPARK_MASTER", None)
        self.addCleanup(self.command, "cluster", "stop")
        self.command("cluster", "start", "--workers=2", "--cores=1", "--port=0")

    def flags(self) -> list[str]:
        return [f"--conf={key}={value}" for key, value in self.settings.items()]

    def submit(self, *arguments: str | Path) -> str:
        return self.command("submit", *self.flags(), *arguments)

    def start(self, *statements: str, **variables: str) -> subprocess.Popen[str]:
        text = self.filled_in(";\n".join(statements))
        arguments = ["sql", *self.flags(), "--format=json", "-e", text]
        return self.launch(*arguments, program=MINISPARK, **variables)

    def records(self, *statements: str) -> list[dict[str, Any]]:
        """The rows of all results."""
        return [json.loads(line) for line in self.finish(self.start(*statements)).splitlines()]

    def sql(self, *statements: str) -> list[tuple[Any, ...]]:
        return [tuple(record.values()) for record in self.records(*statements)]

    def assert_fails(self, statement: str, *parts: str) -> str:
        return self.assert_failed(self.start(statement), *parts)
