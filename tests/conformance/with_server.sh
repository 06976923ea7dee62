#!/bin/bash
# Runs a script of this folder against a Spark Connect server of its own, which is embedded if
# WORKERS is 0: with_server.sh BUILD_DIR WORKERS SCRIPT [ARG...]
set -euo pipefail
build=$(realpath "$1")
minispark=$build/bin/minispark
workers=$2
script=$(dirname "$0")/$3
shift 3

unset MINISPARK_MASTER MINISPARK_CONF
MINISPARK_STATE_DIR=$(mktemp -d)
export MINISPARK_STATE_DIR
stop() {
  "$minispark" connect stop >/dev/null
  "$minispark" cluster stop >/dev/null
  rm -rf "$MINISPARK_STATE_DIR"
}
trap stop EXIT

master="local[2]"
if ((workers > 0)); then
  master=$("$minispark" cluster start --workers "$workers" --cores 1 --memory 1g --port 0 | tail -1)
fi
url=$("$minispark" connect start --port 0 --master "$master" | tail -1)
"$build/venv/bin/python" -B -W ignore "$script" --remote "$url" "$@"
