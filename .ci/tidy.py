#!/usr/bin/python3
"""Runs clang-tidy over the cores, skipping each source that has passed with the same inputs."""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
BUILD = ROOT / "build"
CONFIG = ROOT / ".clang-tidy"
# The compile commands are GCC's.
IGNORE_GCC_WARNINGS = "-Wno-unknown-warning-option"
TIDY = [
    "clang-tidy-22",
    "--quiet",
    f"-p={BUILD}",
    f"--config-file={CONFIG}",
    f"--extra-arg={IGNORE_GCC_WARNINGS}",
]


@dataclass(frozen=True)
class Compilation:
    """One entry of the compile database, without its compiler and output file."""

    directory: Path
    arguments: list[str]

    def inputs(self) -> list[Path]:
        """The source and every header that it reads, the system's too."""
        rule = subprocess.check_output(
            ["clang++-22", *self.arguments, "-M", "-w"], cwd=self.directory, text=True
        )
        _target, *names = re.findall(r"(?:\\ |[^\s\\])+", rule)
        return [self.directory / name.replace("\\ ", " ") for name in names]


def generate_headers() -> None:
    """Brings the compile database and the generated headers up to date, and compiles nothing."""
    build = ROOT / "deploy/build.sh"
    subprocess.run([build, "build.ninja"], check=True)
    targets = subprocess.check_output(["ninja", "-C", BUILD, "-t", "targets", "all"], text=True)
    if headers := re.findall(r"^(.*\.h): CUSTOM_COMMAND$", targets, re.MULTILINE):
        subprocess.run([build, *headers], check=True)


def read_database() -> dict[Path, list[Compilation]]:
    database: dict[Path, list[Compilation]] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        arguments = shlex.split(entry["command"])[1:]
        output = arguments.index("-o")
        del arguments[output : output + 2]
        compilation = Compilation(Path(entry["directory"]), arguments)
        database.setdefault(Path(entry["file"]).resolve(), []).append(compilation)
    return database


@functools.cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def cache_key(version: str, compilations: list[Compilation]) -> str:
    """Covers all that decides the verdict, and not the folder of the checkout."""
    parts = [version, file_digest(CONFIG), *TIDY]
    for compilation in compilations:
        parts += compilation.arguments
        parts += (f"{path} {file_digest(path)}" for path in compilation.inputs())
    return hashlib.sha256("\n".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def check(source: Path, compilations: list[Compilation], version: str, cache: Path) -> bool:
    """Whether `source` is clean. Only a pass is cached, so findings are printed on every run."""
    try:
        passed = cache / cache_key(version, compilations)
    except subprocess.CalledProcessError:
        return False  # The preprocessor has said why.
    if passed.exists():
        return True
    result = subprocess.run(
        [*TIDY, source], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, check=False
    )
    if result.returncode != 0:
        print(f"{source}: failed\n{result.stdout}", flush=True)
        return False
    print(f"{source}: clean", flush=True)
    passed.touch()
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, required=True, help="folder that records passes")
    parser.add_argument("sources", type=Path, nargs="+")
    args = parser.parse_args()
    args.cache.mkdir(parents=True, exist_ok=True)

    generate_headers()
    database = read_database()
    version = subprocess.check_output(["dpkg-query", "--show", TIDY[0]], text=True)

    def is_clean(source: Path) -> bool:
        if compilations := database.get(source.resolve()):
            return check(source, compilations, version, args.cache)
        print(f"{source}: not in build/compile_commands.json; add it to a CMake target", flush=True)
        return False

    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(is_clean, args.sources))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
