"""Forks an executor's workers, with a module imported: python -m minispark.parent MODULE

Its standard input is the executor's socket. When that closes, it kills them all.
"""

import faulthandler
import gc
import importlib
import os
import signal
import socket
import sys
from contextlib import suppress

import _minispark
from minispark import pyspark_names, worker
from minispark.channel import HEADER, Channel, Kind


def _fork(control: socket.socket, descriptor: int, run: worker.Runner) -> int:
    if pid := os.fork():
        os.close(descriptor)
        with suppress(OSError):
            os.setpgid(pid, pid)
        return pid
    try:
        control.close()
        if numpy_random := sys.modules.get("numpy.random"):
            numpy_random.seed()
        worker.serve(Channel(socket.socket(fileno=descriptor)), run)
    finally:
        os._exit(1)


def _kill(pid: int) -> int:
    """Gives its wait status. It is reaped only here, so its id is still its own."""
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError):
            kill(pid, signal.SIGKILL)
    return os.waitpid(pid, 0)[1]


def _serve(control: socket.socket, run: worker.Runner) -> None:
    workers = set()
    try:
        while True:
            header, descriptors, _, _ = socket.recv_fds(control, HEADER.size, 1)
            if not header:
                return
            if descriptors:
                os.set_inheritable(descriptors[0], False)
                workers.add(answer := _fork(control, descriptors[0], run))
            else:
                workers.remove(pid := HEADER.unpack(header)[1])
                answer = _kill(pid)
            control.sendall(HEADER.pack(Kind.DATA, answer, 0))
    finally:
        for pid in workers:
            _kill(pid)


def main() -> None:
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    faulthandler.enable()
    pyspark_names.install()
    try:
        run = importlib.import_module(sys.argv[1]).run
    except ImportError as error:
        control.recv(HEADER.size)
        Channel(control).send(Kind.ERROR, 0, str(error).encode())
        return
    # Rows make few cycles, and collecting often would cost more than the user's code.
    gc.freeze()
    gc.set_threshold(200_000, 20, 50)
    _minispark.keep_freed_memory()
    # Each step of a pipeline is a level.
    sys.setrecursionlimit(12_000)
    _serve(control, run)


if __name__ == "__main__":
    main()
