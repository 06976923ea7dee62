"""The generated inputs, and the right answers for them according to coreutils."""

import os
import subprocess
from collections.abc import Iterable
from pathlib import Path

from answers import BenchError, chunks, digest
from paths import BENCH

DEFAULT_SEED = 7321


def generate(data: Path, seed: int | None) -> None:
    """Fills `data` unless it has content, which must then be that of `seed`, if one is given."""
    if any(data.glob("*")):
        recorded = data / "seed"
        if seed is not None and not (recorded.exists() and int(recorded.read_text()) == seed):
            raise BenchError(f"{data} was not made with seed {seed}; name a new folder")
        return
    seed = DEFAULT_SEED if seed is None else seed
    partial = data.with_name(data.name + ".partial")
    subprocess.run([BENCH / "bench_generate", partial, str(seed)], check=True)
    (partial / "seed").write_text(f"{seed}\n")
    partial.rename(data)


def input_files(data: Path, folders: Iterable[str]) -> list[Path]:
    return [path for folder in folders for path in sorted((data / folder).iterdir())]


def load_into_page_cache(files: Iterable[Path]) -> None:
    for _ in chunks(files):
        pass


def reference_digest(data: Path, files: list[Path], pipeline: str) -> str:
    """The SHA-256 of what `pipeline` makes of `files`, kept in `data` until either changes."""
    stamps = [f"{path.name} {path.stat().st_size} {path.stat().st_mtime_ns}" for path in files]
    key = digest(part.encode() for part in [pipeline, *stamps])
    cached = data / f"reference-{key[:16]}.sha256"
    if not cached.exists():
        command = ["bash", "-o", "pipefail", "-c", f'cat "$@" | {pipeline} | sha256sum', "-"]
        env = os.environ | {"LC_ALL": "C"}
        cached.write_bytes(subprocess.check_output([*command, *files], env=env))
    return cached.read_text().split()[0]
