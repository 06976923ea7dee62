"""word_count.py IN OUT: writes "word<TAB>count" by falling count, and prints the top ten."""

import sys

from pyspark import SparkContext

source, target = sys.argv[1:]
lines = (
    SparkContext.getOrCreate()
    .textFile(source)
    .flatMap(lambda line: line.split())
    .map(lambda word: (word, 1))
    .reduceByKey(lambda a, b: a + b)
    .sortBy(lambda entry: (-entry[1], entry[0]))
    .map(lambda entry: f"{entry[0]}\t{entry[1]}")
)
lines.saveAsTextFile(target)
for line in lines.take(10):
    print(line)
