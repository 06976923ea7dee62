"""job.py FOLDER: writes and reads RDDs and tables there, and fails if a result is wrong."""

import sys
import unittest

from pyspark.sql import SparkSession

folder = sys.argv[1]
check = unittest.TestCase()
spark = SparkSession.builder.getOrCreate()
sc = spark.sparkContext

sc.parallelize(["a", "c"], 2).saveAsTextFile(f"{folder}/lines")
check.assertEqual(sc.textFile(f"{folder}/lines").collect(), ["a", "c"])
check.assertEqual(sc.wholeTextFiles(f"{folder}/lines").values().collect(), ["a\n", "c\n"])
sc.setCheckpointDir(f"{folder}/checkpoints")
pairs = sc.parallelize([(1, "a"), (2, None)])
pairs.checkpoint()
pairs.saveAsPickleFile(f"{folder}/pickles")
check.assertEqual(sc.pickleFile(f"{folder}/pickles").collect(), [(1, "a"), (2, None)])

for kind in ("parquet", "csv"):
    path = f"{folder}/{kind}"
    for mode, rows, expected in [
        ("error", [(1, "a"), (2, "b")], [1, 2]),
        ("ignore", [(3, "a")], [1, 2]),
        ("append", [(4, "a")], [1, 2, 4]),
        ("overwrite", [(5, "b")], [5]),
    ]:
        writer = spark.createDataFrame(rows, "id int, p string").write.partitionBy("p")
        writer.save(path, kind, mode)
        table = spark.read.load(path, kind, "id int, p string")
        check.assertEqual(sorted(row.id for row in table.collect()), expected)
    with check.assertRaisesRegex(Exception, "PATH_ALREADY_EXISTS"):
        writer.save(path, kind, "error")
    check.assertEqual(table.where("p = 'b'").count(), 1)
