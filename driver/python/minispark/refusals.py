"""What PySpark's SparkContext and RDD have, and ours lack."""

import re
from typing import NoReturn

_FEATURES = {
    "^_jsc$": "the JVM. For Hadoop's configuration, give settings that start with spark.hadoop.",
    "^_j[a-z]+$|^setSystemProperty$": "the JVM.",
    "[Hh]adoop|[Ss]equenceFile": "Hadoop's formats. Use a DataFrame's, or saveAsPickleFile.",
    "^barrier$": "barrier execution.",
    "^resources$|^withResources$|^getResourceProfile$": "resource profiles.",
    "^statusTracker$": "a status tracker. Use `minispark stages` or `minispark ui`.",
    "_profiles$": "profiling of Python workers.",
    "^cleanShuffleDependencies$": "it. A shuffle is removed once no RDD refers to it.",
    "^collectWithJobGroup$": "it. Call setJobGroup, and then collect.",
}


def refuse(owner: object, name: str) -> NoReturn:
    message = f"{type(owner).__name__!r} object has no attribute {name!r}"
    for pattern, feature in _FEATURES.items():
        if re.search(pattern, name):
            raise AttributeError(f"{message}: minispark does not support {feature}")
    raise AttributeError(message, name=name, obj=owner)
