"""log_report.py LOGS: sums an access log in the Common Log Format by kind of response.

It looks status codes up in a broadcast table, counts bad lines in an accumulator, and then goes on
with a DataFrame.
"""

import re
import sys
from collections.abc import Iterator

from pyspark.sql import SparkSession, functions

REQUEST = re.compile(r'[^"]*".*?" ([1-5])\d\d (\d+|-)')

spark = SparkSession.builder.appName("log report").getOrCreate()
sc = spark.sparkContext
kinds = sc.broadcast(
    {1: "informational", 2: "success", 3: "redirect", 4: "client error", 5: "server error"}
)
bad_lines = sc.accumulator(0)


def parse(lines: Iterator[str]) -> Iterator[tuple[str, int]]:
    for line in lines:
        if request := REQUEST.match(line):
            yield kinds.value[int(request[1])], 0 if request[2] == "-" else int(request[2])
        elif line:
            bad_lines.add(1)


requests = sc.textFile(sys.argv[1]).mapPartitions(parse).toDF("kind string, size long")
totals = requests.groupBy("kind").agg(functions.count("*"), functions.sum("size"))
for kind, count, size in totals.orderBy("kind").collect():
    print(f"{kind}\t{count} requests\t{size} bytes")
print(f"bad lines\t{bad_lines.value}")
