#!/bin/bash
# Installs Spark in the virtual environment VENV and compiles its jobs: install_spark.sh VENV JAR
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../../deploy/common.sh"
venv=$1 jar=$2

command -v javac >/dev/null || install_packages default-jdk-headless
install_venv "$venv" pyspark==4.1.2

classes=${jar%.jar}
spark_home=$(env -u SPARK_HOME "$venv/bin/python" "$venv/bin/find_spark_home.py")
javac -proc:none -encoding UTF-8 -cp "$spark_home/jars/*" -d "$classes" \
  "$ROOT"/tests/bench/{SparkJobs,operations/SparkOperations}.java
jar --create --file "$jar" -C "$classes" .
