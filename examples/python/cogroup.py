"""cogroup.py: cogroups two small lists and prints each group."""

from pyspark import SparkContext

sc = SparkContext.getOrCreate()
roles = sc.parallelize([("ada", "admin"), ("bob", "guest"), ("ada", "editor")])
scores = sc.parallelize([("ada", 90), ("cy", 72), ("ada", 85)])
for name, (its_roles, its_scores) in roles.cogroup(scores).sortByKey().collect():
    print(f"{name}: roles [{', '.join(its_roles)}], scores {list(its_scores)}")
