"""Runs programs in a folder that is the test's own."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

from waiting import PATIENCE_SECONDS

BUILD = Path(os.environ["MINISPARK_BINARY_DIR"])
MINISPARK = BUILD / "bin/minispark"
ROOT = Path(__file__).resolve().parents[2]


class ProcessCase(unittest.TestCase):
    """A process sees only `environment`, and is killed when the test ends."""

    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.environment = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "MINISPARK_STATE_DIR": str(self.folder / "state"),
        }

    def launch(
        self, *arguments: str | Path, program: str | Path = MINISPARK, **options: Any
    ) -> subprocess.Popen[str]:
        """The options are those of Popen."""
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        options = {"env": self.environment, **pipes, **options}
        process = subprocess.Popen([program, *arguments], cwd=self.folder, text=True, **options)
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def finish(self, process: subprocess.Popen[str], given: str = "") -> str:
        out, err = process.communicate(given, PATIENCE_SECONDS)
        self.assertEqual(process.returncode, 0, err)
        return out

    def assert_failed(self, process: subprocess.Popen[str], *parts: str, code: int = 1) -> str:
        err = process.communicate(timeout=PATIENCE_SECONDS)[1]
        self.assertEqual(process.returncode, code, err)
        for part in parts:
            self.assertIn(part, err)
        return err

    def command(self, *arguments: str | Path, given: str = "") -> str:
        return self.finish(self.launch(*arguments), given)

    def outcome(self, *arguments: str | Path, given: str = "") -> tuple[int, str, str]:
        """The exit code, the output and the errors."""
        process = self.launch(*arguments)
        out, err = process.communicate(given, PATIENCE_SECONDS)
        return process.returncode, out, err

    def start_cluster(self) -> None:
        self.environment.pop("MINISPARK_MASTER", None)
        self.addCleanup(self.command, "cluster", "stop")
        self.command("cluster", "start", "--workers=2", "--cores=1", "--port=0")
