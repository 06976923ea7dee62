"""HDFS, against Hadoop's mini cluster."""

import json
import re
import unittest
from urllib.parse import urlsplit

from any_storage import DeltaTables, Files, words
from proxy import Exchange, Proxy
from servers import Hdfs, free_port
from storage_case import StorageCase
from waiting import wait_until

READ = "SELECT * FROM text.`$d/file`"
# A worker's folder is named after its host.
HOSTS_OF_TASKS = r"""
import os, re, sys
from pyspark import SparkContext
def hosts(rdd):
    folders = rdd.mapPartitions(lambda _: [os.getcwd()]).collect()
    return sorted(set(re.findall(r"127\.0\.0\.\d", str(folders))))
sc = SparkContext()
while len(hosts(sc.range(4))) < 2:
    pass
print(*hosts(sc.textFile(sys.argv[1])))
"""


def setUpModule():
    HdfsCase.server = unittest.enterModuleContext(Hdfs())


class HdfsCase(StorageCase):
    def reach(self, *ports):
        """Describes a name service with these name nodes."""
        properties = {"dfs.ha.namenodes.mini": ",".join(f"n{port}" for port in ports)}
        for port in ports:
            properties[f"dfs.namenode.http-address.mini.n{port}"] = f"127.0.0.1:{port}"
        self.describe("core-site.xml", {"fs.defaultFS": "hdfs://mini"})
        self.describe("hdfs-site.xml", properties)
        self.environment |= {"HADOOP_CONF_DIR": str(self.folder), "HADOOP_USER_NAME": Hdfs.user}

    def describe(self, file, properties):
        lines = [
            f"<property>\n<name>{name}</name>\n<value>{value}</value>\n</property>\n"
            for name, value in properties.items()
        ]
        (self.folder / file).write_text(f"<configuration>\n{''.join(lines)}</configuration>\n")


class OnHdfs(Files, DeltaTables, HdfsCase):
    def test_tasks_run_where_their_blocks_are(self):
        self.put("file", words(0, 300_000))
        # The data node is at 127.0.0.1. Either worker has a slot for each task.
        port = free_port()
        self.launch("master", "--host=127.0.0.1", f"--port={port}")
        master = self.environment["MINISPARK_MASTER"] = f"minispark://127.0.0.1:{port}"

        def workers():
            out = self.launch("cluster", "status", f"--master={master}", "--json").communicate()[0]
            return json.loads(out)["workers"] if out else None

        wait_until(lambda: workers() == [])
        for host in ("127.0.0.2", "127.0.0.1"):
            self.launch("worker", master, f"--host={host}", "--cores=4", f"--work-dir={host}")
        wait_until(lambda: len(workers()) == 2)
        self.settings["spark.default.parallelism"] = 4
        (self.folder / "job.py").write_text(HOSTS_OF_TASKS)
        self.assertEqual(self.submit("job.py", f"{self.url}/file"), "127.0.0.1\n")

    def test_a_standby_or_dead_name_node_is_passed_over(self):
        self.reach(self.server.standby_port, free_port(), self.server.port)
        rows = self.sql("INSERT OVERWRITE DIRECTORY '$d/file' USING text SELECT 'line'", READ)
        self.assertEqual(rows, [("line",)])

    def test_paths_that_name_their_server(self):
        self.put("file", b"line")
        del self.environment["HADOOP_CONF_DIR"]
        self.assert_fails(READ, "HADOOP_CONF_DIR")
        self.url = f"webhdfs://127.0.0.1:{self.server.port}/{self.home}"
        self.assertEqual(self.sql(READ), [("line",)])
        self.url = f"hdfs://127.0.0.1:8020/{self.home}"
        self.settings["spark.hadoop.dfs.namenode.http-address"] = f"0.0.0.0:{self.server.port}"
        self.assertEqual(self.sql(READ), [("line",)])

    def test_errors_name_their_cause(self):
        self.put("file", b"line")
        self.environment["HADOOP_USER_NAME"] = "guest"
        write = "INSERT OVERWRITE DIRECTORY '$d/out' USING csv SELECT 1"
        self.assert_fails(write, "Permission denied", "guest", self.home)
        self.describe("hdfs-site.xml", {"hadoop.security.authentication": "kerberos"})
        self.assert_fails(READ, "Kerberos")

    def test_each_reply_of_the_name_node_is_first_lost(self):
        write = "INSERT OVERWRITE DIRECTORY '$d/file' USING text SELECT '{}'"
        self.sql(write.format("old"))
        spoiled = self.through_proxy().spoil_once(Exchange.lose_reply)
        rows = self.sql(
            write.format("new"),
            f"CREATE TABLE delta.`$d/t` USING delta AS {READ}",
            "SELECT * FROM delta.`$d/t`",
        )
        self.assertEqual(rows, [("new",)])
        self.assertEqual({path.split("/")[0] for path in self.files()}, {"file", "t"})
        self.assertTrue(any("op=RENAME" in line for line in spoiled))

    def test_a_data_node_cuts_each_body_short_at_first(self):
        self.put("file", words(0, 300_000))
        data_node = self.enterContext(Proxy(None))
        spoiled = data_node.spoil_once(Exchange.cut_short)

        def redirect(exchange):
            status, body, headers = exchange.forward()
            if status == 307:
                url = urlsplit(dict(headers)["Location"])
                data_node.target = url.port
                moved = url._replace(netloc=f"127.0.0.1:{data_node.server_port}")
                headers = [("Location", moved.geturl())]
            exchange.answer(status, body, headers)

        self.through_proxy().rule = redirect
        self.assertEqual(
            self.sql("SELECT sum(size(split(trim(value), ' '))) FROM text.`$d/file`"), [(300_000,)]
        )
        self.assertTrue(spoiled)

    def test_a_killed_overwrite_leaves_the_old_rows_or_the_new(self):
        write = "INSERT OVERWRITE DIRECTORY '$d/out' USING text SELECT '{}'"
        self.sql(write.format("old"))
        outcomes = []
        for _ in self.kill_at_each_step(write.format("new")):
            # Between the two renames, the old rows are set aside.
            (part,) = [f for f in self.files() if re.search("(^out|/old-0)/part", f)][-1:]
            outcomes.append((part.startswith("out/"), self.get(part)))
            if outcomes[-1] != (True, b"old\n"):
                self.sql(write.format("old"))
        self.assertEqual(set(outcomes), {(True, b"old\n"), (False, b"old\n"), (True, b"new\n")})
        self.assertEqual(outcomes.count((False, b"old\n")), 1)

    def test_a_file_that_changes_while_it_is_read(self):
        self.put("file", b"old")

        def change(exchange):
            self.put("file", b"new")
            exchange.relay()

        self.through_proxy().spoil_once(change, lambda exchange: "op=OPEN" in exchange.path)
        self.assert_fails(READ, f"{self.home}/file", "changed")
