"""k_means.py POINTS K ITERATIONS: clusters points, one on each line, starting from the first K."""

import math
import sys

from pyspark import SparkContext

Point = list[float]


def nearest(point: Point, centres: list[Point]) -> int:
    return min(range(len(centres)), key=lambda k: math.dist(point, centres[k]))


def add(a: tuple[Point, int], b: tuple[Point, int]) -> tuple[Point, int]:
    return [x + y for x, y in zip(a[0], b[0], strict=True)], a[1] + b[1]


path, count, iterations = sys.argv[1:]
lines = SparkContext.getOrCreate().textFile(path)
points = lines.map(lambda line: [float(word) for word in line.split()]).filter(len).cache()
centres = points.take(int(count))
for _ in range(int(iterations)):
    clusters = points.map(lambda point: (nearest(point, centres), (point, 1))).reduceByKey(add)
    for k, (total, size) in clusters.collect():
        centres[k] = [x / size for x in total]
for centre in centres:
    print(*(f"{x:.6f}" for x in centre))
