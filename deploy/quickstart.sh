#!/bin/bash
# Builds minispark, counts the words of Debian's licence texts on a local cluster, shows the job's
# stages and a task's log, and stops the cluster.
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"
cd "$ROOT"

run() {
  printf '\n$ %s\n' "$*"
  "$@"
}

run deploy/build.sh minispark_cli word_count
PATH=$ROOT/build/bin:$PATH

# A state folder of its own keeps this run away from any cluster that the user has.
scratch=$(mktemp -d)
export MINISPARK_STATE_DIR=$scratch/state
unset MINISPARK_MASTER

(
  trap 'run minispark cluster stop' EXIT
  run minispark cluster start --workers 2 --cores 1 --port 0
  run minispark submit build/examples/word_count /usr/share/common-licenses "$scratch/counts"
  run minispark stages last
  run minispark tasks last --stage 0
  run minispark logs last --stage 0 --task 0
)
# Not reached after a failure, whose messages may point at logs in there.
rm -r "$scratch"

cat <<EOF

The cluster has stopped. To count your own text, from $ROOT:

  export PATH="\$PWD/build/bin:\$PATH"
  minispark cluster start --workers 2 --cores 1
  minispark submit build/examples/word_count YOUR_TEXT NEW_FOLDER
  minispark cluster stop
  minispark ui

The job's source is examples/word_count.cc; deploy/build.sh builds the other examples.
EOF
