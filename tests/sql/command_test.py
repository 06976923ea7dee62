"""Tests `minispark sql`, the SQL examples and the manual's SQL."""

import fcntl
import json
import os
import pty
import re
import select
import shutil
import termios
import time

from process_case import BUILD, MINISPARK, ROOT, ProcessCase
from waiting import PATIENCE_SECONDS


class SqlCase(ProcessCase):
    def sql(self, *arguments, given=""):
        code, out, err = self.outcome("sql", *arguments, given=given)
        self.assertEqual((code, err), (0, ""))
        return out

    def csv(self, text, *arguments):
        return self.sql("--format", "csv", "-e", text, *arguments)


class Scripts(SqlCase):
    def test_formats(self):
        query = """SELECT 'a,"b"' AS t, '' AS e, NULL AS n, map(1, array(1.5, NULL)) AS m"""
        self.assertEqual(self.csv(query), 't,e,n,m\n"a,""b""","",,"{1 -> [1.5, NULL]}"\n')
        self.assertEqual(
            json.loads(self.sql("--format", "json", "-e", query + ", double('NaN') AS x")),
            {"t": 'a,"b"', "e": "", "n": None, "m": {"1": [1.5, None]}, "x": "NaN"},
        )
        self.assertEqual(self.sql(given="SELECT 1 a;"), "+---+\n|a  |\n+---+\n|1  |\n+---+\n")

    def test_text_cannot_steer_a_terminal(self):
        text = "\x1b[2J\x9b"
        self.assertIn("|\\u001B[2J\\u009B|", self.sql("-e", f"SELECT '{text}' AS `{text}`"))
        _, _, err = self.outcome("sql", "-e", f"SELECT `{text}`")
        self.assertIn("\\u001B", err)
        self.assertNotIn("\x1b", err)

    def test_a_script_stops_at_its_first_error(self):
        (self.folder / "a.sql").write_text("\ufeffSELECT ';' a -- b;\n;\nSELECT b;\nSELECT 3")
        code, out, err = self.outcome("sql", "--format", "csv", "-f", "a.sql")
        self.assertEqual((code, out), (1, "a\n;\n"))
        self.assertRegex(err, r"^minispark: a.sql:3: \[UNRESOLVED_COLUMN")

    def test_wrong_command_lines(self):
        self.assertEqual(self.outcome("sql", "--format", "xml")[0], 2)
        self.assertEqual(self.outcome("sql", "-e", "SET", "-f", "a")[0], 2)
        code, _, err = self.outcome("sql", "-f", "absent.sql")
        self.assertEqual(code, 1)
        self.assertIn("Cannot read absent.sql: No such file", err)

    def test_says_that_sql_was_not_built(self):
        alone = self.launch("sql", "-e", "SET", program=shutil.copy(MINISPARK, self.folder))
        self.assert_failed(alone, "minispark-sql, which was not built")

    def test_timing_and_settings(self):
        flags = ["--timing", "--master", "local[1]", "-c", "spark.sql.ansi.enabled=false"]
        code, out, err = self.outcome("sql", *flags, "-e", "SELECT 1 / 0")
        self.assertEqual(code, 0)
        self.assertIn("|NULL ", out)
        self.assertRegex(err, r"^Time: \d+\.\d{3} s, 1 row\n$")

    def test_the_manual(self):
        manual = (ROOT / "docs/sql.md").read_text()
        blocks = re.findall(r"```sql\n(.*?)```\n(?:\n```text\n(.*?)```)?", manual, re.DOTALL)
        self.assertTrue(blocks)
        for statements, stated in blocks:
            self.assertEqual(self.sql(given=statements), stated)


class Catalog(SqlCase):
    def test_two_processes_change_one_warehouse(self):
        self.csv("CREATE TABLE log (who INT)")
        step = "CREATE VIEW IF NOT EXISTS v{0} AS SELECT {1} n; INSERT INTO log SELECT n FROM v{0};"
        writers = [
            self.launch("sql", "-e", "".join(step.format(i, who) for i in range(20)))
            for who in (1, 2)
        ]
        self.assertEqual([writer.communicate()[1] for writer in writers], ["", ""])
        # Each view was made once, so both read the same number from it.
        total = " + ".join(f"(SELECT n FROM v{i})" for i in range(20))
        check = f"SELECT count(*) AS n, sum(who) = 2 * ({total}) AS agree FROM log"
        self.assertEqual(self.csv(check), "n,agree\n40,true\n")

    def test_a_killed_writer_leaves_a_whole_entry(self):
        replace = f"CREATE OR REPLACE VIEW v AS SELECT length('{'x' * 20000}') AS n;"
        (self.folder / "a.sql").write_text(replace * 500)
        self.csv(replace)
        for _ in range(5):
            writer = self.launch("sql", "--timing", "-f", "a.sql")
            writer.stderr.readline()
            writer.kill()
            self.assertEqual(self.csv("SELECT * FROM v;" + replace), "n\n20000\n")


class Shell(SqlCase):
    def start(self):
        self.environment["TERM"] = "xterm"
        self.terminal, theirs = pty.openpty()
        self.addCleanup(os.close, self.terminal)
        self.unread = b""
        self.shell = self.launch(
            "sql",
            **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY),
        )
        os.close(theirs)
        self.type("", "(default)> ")

    def type(self, keys, *expected):
        os.write(self.terminal, keys.encode())
        for text in expected:
            while text.encode() not in self.unread:
                ready = select.select([self.terminal], [], [], PATIENCE_SECONDS)[0]
                self.assertTrue(ready, f"No {text!r} in {self.unread!r}")
                self.unread += os.read(self.terminal, 4096)
            self.unread = self.unread.partition(text.encode())[2]

    def test_lines_completion_errors_and_history(self):
        self.start()
        self.type("CREATE TABLE planets\n", " > ")
        self.type("AS SELECT 6 * 7 AS diameter;\n", "(default)> ")
        self.type("SELECT nothing;\n", "UNRESOLVED_COLUMN", "(default)> ")
        self.type("SELE\t 1 FROM plane\t WHERE coalesc\t(diam\t) = 42;\n", "|1  |", "(default)> ")
        self.type("exit\n")
        self.assertEqual(self.shell.wait(PATIENCE_SECONDS), 0)
        self.start()
        self.type("\x1b[A", "SELECT 1 FROM planets WHERE coalesce(diameter) = 42;")

    def test_ctrl_c_ends_only_the_query_or_the_line(self):
        self.start()
        self.type("SELECT 'begun'; SELECT max(id % 7) FROM range(1e15);\n", "|begun|")
        self.type("\x03", "Cancelled.", "(default)> ")
        self.type("SELECT 'unfinished\n", " > ")
        time.sleep(0.2)  # A signal cannot end a read that has not begun.
        self.type("\x03", "(default)> ")
        self.type("SELECT 6 * 7 AS n;\n", "|42 |", "(default)> ")
        self.type("\x04")
        self.assertEqual(self.shell.wait(PATIENCE_SECONDS), 0)

    def test_a_kill_leaves_the_terminal_usable(self):
        self.start()
        time.sleep(0.2)
        self.shell.terminate()
        self.assertEqual(self.shell.wait(PATIENCE_SECONDS), 143)
        self.assertTrue(termios.tcgetattr(self.terminal)[3] & termios.ECHO)


class Examples(SqlCase):
    """The rows are those that Spark 4.1.2 gives."""

    def rows_of(self, example):
        code, out, err = self.outcome("submit", BUILD / "examples" / example)
        self.assertEqual((code, err), (0, ""))
        return [re.sub(r"\| *", "|", line) for line in out.splitlines() if line.startswith("|")]

    def test_join_strategy(self):
        self.assertEqual(
            self.rows_of("join_strategy"),
            [
                "|join_id|strategy|",
                "|1|broadcast right|",
                "|2|sort-merge|",
                "|3|sort-merge|",
                "|4|broadcast left|",
                "|5|sort-merge|",
                "|6|broadcast left|",
            ],
        )

    def test_version_diff(self):
        self.assertEqual(
            self.rows_of("version_diff"),
            [
                "|id|change|changed_cols|",
                "|2|changed|email,tier|",
                "|3|changed|email|",
                "|4|removed|NULL|",
                "|5|added|NULL|",
            ],
        )
