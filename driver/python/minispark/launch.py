"""What `minispark submit` and `minispark shell` run: python -m minispark.launch SCRIPT [ARG...]"""

import runpy
import sys
from pathlib import Path
from typing import Any

from minispark import SparkConf, pyspark_names


def open_shell(names: dict[str, Any]) -> None:
    from minispark.sql import SparkSession

    builder = SparkSession.builder.appName(SparkConf().get("spark.app.name", "Python shell"))
    spark = builder.getOrCreate()
    names.update(spark=spark, sc=spark.sparkContext, sql=spark.sql)
    print(f"minispark, on {spark.sparkContext.master}: `sc` and `spark` are ready.")


def main() -> None:
    del sys.argv[0]
    script = Path(sys.argv[0])
    if not script.is_file():
        sys.exit(f"minispark: Cannot run the job {script}: there is no such file.")
    sys.path[0] = str(script.resolve().parent)
    for name in filter(None, (SparkConf().get("spark.submit.pyFiles") or "").split(",")):
        module = Path(name).resolve()
        sys.path.append(str(module.parent if module.suffix == ".py" else module))
    pyspark_names.install()
    try:
        runpy.run_path(sys.argv[0], run_name="__main__")
    except SystemExit as exit_:
        # A context that is still open ends as failed, unless the code is 0.
        sys.last_value = exit_
        raise
    except Exception as error:
        trace = error.__traceback__
        while trace is not None and trace.tb_frame.f_code.co_filename != sys.argv[0]:
            trace = trace.tb_next
        sys.last_value = error
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)


if __name__ == "__main__":
    main()
