"""page_rank.py EDGES ITERATIONS: ranks the pages of lines "from to", and prints the top one."""

import sys
from operator import add

from pyspark import SparkContext

path, iterations = sys.argv[1:]
lines = SparkContext.getOrCreate().textFile(path)
edges = lines.map(lambda line: tuple(map(int, line.partition("#")[0].split()))).filter(len)
links = edges.groupByKey().cache()
ranks = links.mapValues(lambda _: 1.0)
for _ in range(int(iterations)):
    ranks = (
        links.join(ranks)
        .values()
        .flatMap(lambda page: [(target, page[1] / len(page[0])) for target in page[0]])
        .reduceByKey(add, links.getNumPartitions())
        .mapValues(lambda shares: 0.15 + 0.85 * shares)
    )
for page, rank in ranks.top(1, key=lambda entry: entry[1]):
    print(f"{page} {rank:.6f}")
