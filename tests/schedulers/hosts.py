"""Hosts as network namespaces, on a bridge in the namespace that run.sh has made."""

import itertools
import os
import subprocess
import tempfile
import unittest
from functools import cache
from pathlib import Path

from waiting import PATIENCE_SECONDS

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
# From a range that is set aside for tests.
GATEWAY = "198.18.0.254"
TEXT = "b a c\na b a\n"
COUNTS = "a\t3\nb\t2\nc\t1\n"

_numbers = itertools.count(1)


def run(*command, check=True, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, check=False, timeout=PATIENCE_SECONDS, **options
    )
    assert not check or done.returncode == 0, f"{command} failed:\n{done.stdout}{done.stderr}"
    return done


def processes(*pattern):
    return [int(pid) for pid in run("pgrep", *pattern, check=False).stdout.split()]


@cache
def make_bridge():
    assert "MINISPARK_OWN_NAMESPACES" in os.environ, "Start these tests with run.sh."
    run(
        "sh",
        "-ec",
        "ip link set lo up; ip link add name switch up type bridge; "
        f"ip address add {GATEWAY}/24 dev switch; sysctl net.ipv4.ip_forward=1",
    )


class Host:
    def __init__(self, name):
        make_bridge()
        number = next(_numbers)
        self.name, self.ip = name, f"198.18.0.{number}"
        self._holder = subprocess.Popen(
            ["unshare", "--net", "--mount", "--uts", "sh", "-c", "echo; exec sleep inf"],
            stdout=subprocess.PIPE,
        )
        with self._holder.stdout as made:
            made.readline()
        pid = self._holder.pid
        run(*f"ip link add port{number} up master switch type veth peer eth0 netns {pid}".split())
        self.enter = ["nsenter", "--net", "--mount", "--uts", f"--target={pid}"]
        self.shell(
            f"hostname {name}; ip link set lo up; ip address add {self.ip}/24 dev eth0; "
            f"ip link set eth0 up; ip route add default via {GATEWAY}"
        )

    def shell(self, script):
        return run(*self.enter, "sh", "-ec", script).stdout

    def close(self):
        self._holder.kill()
        self._holder.wait()


def end(process):
    process.kill()
    process.wait()


class ServersCase(unittest.TestCase):
    """Its servers have the folder `cls.base`, and last for the whole class."""

    @classmethod
    def setUpClass(cls):
        make_bridge()
        cls.base = Path(cls.enterClassContext(tempfile.TemporaryDirectory(prefix="schedulers-")))

    @classmethod
    def start_server(cls, name, *command, **options):
        with (cls.base / f"{name}.log").open("w") as log:
            server = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **options
            )
        cls.addClassCleanup(end, server)
