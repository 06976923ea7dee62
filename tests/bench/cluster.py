"""A private local cluster, driven through the `minispark` command."""

import contextlib
import json
import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from answers import BenchError
from paths import MINISPARK

Victim = Literal["executor", "worker"]
Arguments = Sequence[str | Path]

WORKERS = 2
SHAPE = ("--workers", str(WORKERS), "--cores", "1", "--memory", "6g")


class Cluster:
    def __init__(self, state: Path) -> None:
        self._env = os.environ | {"MINISPARK_STATE_DIR": str(state)}
        self._env.pop("MINISPARK_MASTER", None)

    def control(self, *args: str) -> None:
        command: Arguments = [MINISPARK, "cluster", *args]
        subprocess.run(command, env=self._env, stdout=subprocess.DEVNULL, check=True)

    def status(self) -> Any:
        command: Arguments = [MINISPARK, "cluster", "status", "--json"]
        return json.loads(subprocess.check_output(command, env=self._env))

    def submit(self, args: Arguments) -> str:
        """Runs a job and returns its standard output."""
        return subprocess.check_output([MINISPARK, "submit", *args], env=self._env, text=True)

    def submit_and_kill(self, args: Arguments, victim: Victim, delay: float, out: Path) -> str:
        """As `submit`, with SIGKILL for a process that works on the job after `delay` seconds."""
        command: Arguments = [MINISPARK, "submit", *args]
        with subprocess.Popen(command, env=self._env, stdout=subprocess.PIPE, text=True) as job:
            time.sleep(delay)
            pid = None
            while pid is None and job.poll() is None:
                pid = self._busy_pid(victim)
            if pid is not None:
                os.kill(pid, signal.SIGKILL)
            landed = job.poll() is None and not (out / "_SUCCESS").exists()
            printed, _ = job.communicate()
        if job.returncode != 0:
            raise subprocess.CalledProcessError(job.returncode, command)
        if not landed:
            raise BenchError(f"the job had finished before the {victim} was killed")
        return printed

    def _busy_pid(self, victim: Victim) -> int | None:
        for worker in self.status()["workers"]:
            for executor in worker["executors"]:
                # To kill(2), 0 would mean our own process group.
                if (pid := int((worker if victim == "worker" else executor)["pid"])) > 0:
                    return pid
        return None


@contextlib.contextmanager
def running_cluster() -> Iterator[Cluster]:
    with tempfile.TemporaryDirectory(prefix="minispark-") as state:
        cluster = Cluster(Path(state))
        try:
            cluster.control("start", *SHAPE, "--port", "0")
            yield cluster
        finally:
            cluster.control("stop")
