"""A table that both `minispark sql` and deltalake work on."""

import json
import os
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder

BUILD = Path(os.environ["MINISPARK_BINARY_DIR"])
PATIENCE_SECONDS = 60
UNGUARDED = "SET spark.databricks.delta.retentionDurationCheck.enabled=false"


def in_order(table):
    return sorted(table.to_pylist(), key=lambda row: row["id"])


class DeltaCase(unittest.TestCase):
    """In statements, $t is the table by its path."""

    maxDiff = None

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory())).resolve()
        self.path = self.folder / "table"
        self.storage_options = None
        self.flags = ["--master=local[2]"]
        self.environment = {k: v for k, v in os.environ.items() if not k.startswith("MINISPARK_")}
        self.environment |= {"MINISPARK_STATE_DIR": str(self.folder / "state"), "TZ": "UTC"}

    def launch(self, *command, **variables):
        process = subprocess.Popen(
            command,
            env=self.environment | variables,
            cwd=self.folder,
            text=True,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self.enterContext(process)
        self.addCleanup(process.kill)
        return process

    def start(self, *statements, **steps):
        """The keyword arguments are those of steps.cc."""
        if steps:
            steps["LD_PRELOAD"] = str(next(BUILD.glob("**/libdelta_steps.so")))
        text = ";\n".join(statements).replace("$t", f"delta.`{self.path}`")
        command = [BUILD / "bin/minispark", "sql", *self.flags, "--format=json", "-e", text]
        return self.launch(*command, **steps)

    def finish(self, process):
        out, err = process.communicate(timeout=PATIENCE_SECONDS)
        self.assertEqual(process.returncode, 0, err)
        return out

    def records(self, *statements):
        """The rows of all results."""
        return [json.loads(line) for line in self.finish(self.start(*statements)).splitlines()]

    def sql(self, *statements):
        return [tuple(record.values()) for record in self.records(*statements)]

    def assert_failed(self, process, *parts):
        err = process.communicate(timeout=PATIENCE_SECONDS)[1]
        self.assertEqual(process.returncode, 1, err)
        for part in parts:
            self.assertIn(part, err)

    def assert_fails(self, statement, *parts):
        self.assert_failed(self.start(statement), *parts)

    def paused(self, statement):
        """Runs it up to its commit. Gives a function that lets it go on, and gives its process."""
        marker = self.folder / "paused"
        process = self.start(statement, STEPS_PAUSE=str(marker))
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not marker.exists():
            self.assertLess(time.monotonic(), deadline)
            if process.poll() is not None:
                self.fail(process.communicate())
            time.sleep(0.002)
        return lambda: marker.unlink() or process

    def theirs(self, version=None):
        return DeltaTable(self.path, version=version, storage_options=self.storage_options)

    def their_rows(self, version=None, where="true"):
        tables = QueryBuilder().register("t", self.theirs(version))
        return in_order(pa.table(tables.execute(f"SELECT * FROM t WHERE {where}").read_all()))

    def our_rows(self, versions):
        """For each version. They pass through Parquet, which keeps every type."""
        out = Path(tempfile.mkdtemp(dir=self.folder))
        self.sql(
            *(
                f"INSERT OVERWRITE DIRECTORY '{out}/{version}' USING parquet "
                f"SELECT * FROM $t VERSION AS OF {version}"
                for version in versions
            )
        )
        return [in_order(pq.read_table(out / str(version))) for version in versions]

    def agreed_rows(self, first=0):
        """The rows of each version, which both must read alike."""
        versions = range(first, self.theirs().version() + 1)
        ours = self.our_rows(versions)
        for version, rows in zip(versions, ours, strict=True):
            self.assertEqual(rows, self.their_rows(version), f"version {version}")
        return ours

    def agreed_tuples(self):
        return [[tuple(row.values()) for row in rows] for rows in self.agreed_rows()]

    def commit_file(self, version):
        return self.path / f"_delta_log/{version:020}.json"

    def actions(self, version, kind):
        lines = self.commit_file(version).read_text().splitlines()
        return [action[kind] for action in map(json.loads, lines) if kind in action]

    def commit(self, version, *actions):
        self.commit_file(version).write_text("".join(json.dumps(each) + "\n" for each in actions))

    def data_files(self):
        return {path for path in self.path.rglob("*.parquet") if "_delta_log" not in path.parts}
