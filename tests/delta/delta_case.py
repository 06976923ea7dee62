"""A table that both `minispark sql` and deltalake work on."""

import json
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder

from command_case import CommandCase
from process_case import BUILD
from waiting import wait_until

UNGUARDED = "SET spark.databricks.delta.retentionDurationCheck.enabled=false"


def in_order(table):
    return sorted(table.to_pylist(), key=lambda row: row["id"])


class DeltaCase(CommandCase):
    """In statements, $t is the table by its path."""

    def setUp(self):
        super().setUp()
        self.path = self.folder / "table"
        self.storage_options = None
        self.environment["TZ"] = "UTC"

    def filled_in(self, statements):
        return statements.replace("$t", f"delta.`{self.path}`")

    def start(self, *statements, **steps):
        """The keyword arguments are those of steps.cc."""
        if steps:
            steps["LD_PRELOAD"] = str(next(BUILD.glob("**/libdelta_steps.so")))
        return super().start(*statements, **steps)

    def paused(self, statement):
        """Runs it up to its commit. Gives a function that lets it go on, and gives its process."""
        marker = self.folder / "paused"
        process = self.start(statement, STEPS_PAUSE=str(marker))
        wait_until(lambda: marker.exists() or process.poll() is not None)
        if not marker.exists():
            self.fail(process.communicate())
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
