"""The `minispark` command of a wheel: the real one, with this environment's Python for jobs."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    # Python ignores these, and that would outlast the exec.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = str(Path(__file__).parents[1] / "bin/minispark")
    os.execv(program, [program, *sys.argv[1:]])
