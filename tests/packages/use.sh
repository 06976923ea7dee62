#!/bin/bash
# Uses the `minispark` on the PATH as its user would, on a cluster: use.sh CHECK...
# It needs nothing of the checkout. Each CHECK is a function below.
set -euo pipefail
shopt -s inherit_errexit

text=/usr/share/common-licenses/Apache-2.0
expected=$(tr -s '[:space:]' '\n' <"$text" | grep -cx the)
runs=0
scratch=$(mktemp -d)
cd "$scratch"
unset MINISPARK_MASTER MINISPARK_CONF
export MINISPARK_STATE_DIR=$scratch/state
trap 'minispark cluster stop >/dev/null; rm -r "$scratch"' EXIT

# gives LINE COMMAND...
gives() {
  local out
  out=$("${@:2}" 2>&1) || true
  grep -qxE -- "$1" <<<"$out" && return
  printf '%s\nprinted no line "%s", but:\n%s\n' "${*:2}" "$1" "$out" >&2
  return 1
}

counts_words() {
  gives "the.$expected" minispark submit "$@" "$text" "counts-$((++runs))"
  gives '.*"executor": *[12],.*' minispark tasks last --json
}

job() { counts_words "$JOB"; }

starter() {
  minispark new starter >/dev/null
  gives '.*starter is not empty.*' minispark new starter
  cat >starter/frames.cc <<'EOF'
#include <minispark/sql.h>

int main(int argc, char** argv) {
  return minispark::Run(argc, argv, [](minispark::Context& sc, minispark::Args args) {
    minispark::sql::Session session(sc);
    session.Sql(args[0]).Show();
  });
}
EOF
  cat >>starter/CMakeLists.txt <<'EOF'
add_executable(frames frames.cc)
target_link_libraries(frames PRIVATE minispark::sql)
EOF
  cmake -S starter -B starter/build -DCMAKE_BUILD_TYPE=Debug >/dev/null
  cmake --build starter/build --parallel 2 >/dev/null
  counts_words starter/build/word_count
  gives '\| *4950\|' minispark submit starter/build/frames 'SELECT sum(id) FROM range(100)'
  # Run directly, it finds the plug-in too, which then lacks a name node.
  gives '.*fs.defaultFS.*' env -u HADOOP_CONF_DIR starter/build/word_count hdfs:///text out
}

sql() {
  gives "$expected" minispark sql --format csv -e "
    CREATE TABLE words USING parquet AS SELECT explode(split(value, '\\\\s+')) word FROM text.\`$text\`;
    SELECT count(*) FROM words WHERE word = 'the'"
  gives '.*fs.defaultFS.*' env -u HADOOP_CONF_DIR minispark sql -e "SELECT * FROM text.\`hdfs:///text\`"
  gives '.*127.0.0.1:1.*' env AWS_EC2_METADATA_DISABLED=true minispark sql \
    -c spark.hadoop.fs.s3a.endpoint=http://127.0.0.1:1 -c spark.hadoop.fs.s3a.retry.limit=0 \
    -c spark.hadoop.fs.s3a.access.key=a -c spark.hadoop.fs.s3a.secret.key=b \
    -e "SELECT * FROM text.\`s3a://bucket/text\`"
}

python() {
  cat >job.py <<'EOF'
import os, sys
from pyspark.sql import SparkSession, functions

spark = SparkSession.builder.getOrCreate()
sc = spark.sparkContext
assert sc.range(1).map(lambda _: os.getenv("LD_LIBRARY_PATH")).first() is None
words = sc.textFile(sys.argv[1]).flatMap(str.split).map(lambda word: (word, 1))
counts = words.reduceByKey(lambda a, b: a + b).toDF(["word", "n"])
print(*counts.where(functions.udf(lambda word: word == "the", "boolean")("word")).first())
EOF
  counts_words job.py
  gives '.*45' env SPARK_REMOTE=unused minispark shell <<<'sc.range(10).sum()'
}

# The package in the `python3` on the PATH.
interpreter() {
  gives 45 python3 -c 'from minispark import SparkContext; print(SparkContext().range(10).sum())'
}

ui() {
  local line
  coproc server { exec minispark ui --port 0; }
  read -r line <&"${server[0]}"
  # shellcheck disable=SC2154  # coproc sets it.
  kill "$server_PID"
  gives '.*http://127.0.0.1:.*' echo "$line"
}

manual() {
  local share COMP_WORDS COMP_CWORD=2 COMPREPLY
  share=$(dirname "$(command -v minispark)")/../share
  gives '.SS "minispark cluster start"' zcat "$share/man/man1/minispark.1.gz"
  # shellcheck source=deploy/packaging/completion.bash
  source "$share/bash-completion/completions/minispark"
  COMP_WORDS=(minispark cluster sta)
  _minispark minispark
  gives 'start status' echo "${COMPREPLY[@]}"
  COMP_WORDS=(minispark submit --con)
  _minispark minispark
  gives --conf echo "${COMPREPLY[@]}"
}

minispark cluster start --workers 2 --cores 1 --memory 1g --port 0 >/dev/null
for check; do
  "$check"
  echo "Passed: $check"
done
