"""Files, modules and archives that a program hands to its tasks."""

import importlib
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from minispark.task import Task


class SparkFiles:
    _root = Path()

    @classmethod
    def get(cls, filename: str) -> str:
        """Where a file of `addFile` or `addArchive` is, in the driver and in tasks alike."""
        return str(cls._root / filename)

    @classmethod
    def getRootDirectory(cls) -> str:
        return str(cls._root)


def place(name: str, kind: str, content: bytes) -> None:
    """Other workers may do the same at the same time. An archive's name may end in #FOLDER."""
    file, _, folder = name.partition("#") if kind == "archives" else (name, "", "")
    target = target_of(name, kind)
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=SparkFiles._root, prefix=".") as staging:
        staged = Path(staging, Path(file).name)
        staged.write_bytes(content)
        staged.chmod(0o700)
        if kind == "archives":
            archive, staged = staged, Path(staging, ".unpacked")
            shutil.unpack_archive(archive, staged, "zip" if file.endswith(".jar") else None)
        # A folder that another has put there stays.
        with suppress(OSError):
            staged.rename(target)
    if not target.exists():
        raise OSError(f"Cannot write {folder or file} to {target.parent}.")


def target_of(name: str, kind: str) -> Path:
    return SparkFiles._root / (Path(name.rpartition("#")[2]).name if kind == "archives" else name)


def make_importable(name: str) -> None:
    is_bundle = name.endswith((".zip", ".egg", ".whl", ".jar"))
    path = str(SparkFiles._root / name if is_bundle else SparkFiles._root)
    if path not in sys.path:
        sys.path.insert(0, path)
    importlib.invalidate_caches()


_prepared: set[int] = set()


def prepare(task: Task) -> None:
    """In a worker, before a function is unpickled."""
    scratch = os.fsdecode(bytes.fromhex(task.facts["scratch"]))
    SparkFiles._root = Path(scratch, "python-files", task.description["owner"] or "all")
    sys.path += [path for path in task.description["import_paths"] if path not in sys.path]
    for name, kind, number, size in task.description["files"]:
        if number in _prepared:
            continue
        if not target_of(name, kind).exists():
            place(name, kind, task.broadcast(number, size))
        if kind == "pyfiles":
            make_importable(name)
        _prepared.add(number)
