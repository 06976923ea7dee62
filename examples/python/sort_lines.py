"""sort_lines.py IN OUT: sorts lines, across the part files."""

import sys

from pyspark import SparkContext

source, target = sys.argv[1:]
SparkContext.getOrCreate().textFile(source).sortBy(lambda line: line).saveAsTextFile(target)
