#!/bin/bash
# Submits a job with a state folder and, unless WORKERS is 0, a cluster of its own:
# submit.sh MINISPARK WORKERS SUBMIT_ARG...
set -euo pipefail
minispark=$1
workers=$2
shift 2

unset MINISPARK_MASTER MINISPARK_CONF
MINISPARK_STATE_DIR=$(mktemp -d)
export MINISPARK_STATE_DIR
trap '"$minispark" cluster stop >/dev/null; rm -rf "$MINISPARK_STATE_DIR"' EXIT

if ((workers > 0)); then
  "$minispark" cluster start --workers "$workers" --cores 1 --memory 1g --port 0
fi
"$minispark" submit "$@"
