#!/bin/bash
# Runs the fault tests over and over while every core is kept busy:
#   tests/faults/repeat.sh [TIMES [GTEST_FILTER]]
set -euo pipefail
cd "$(dirname "$0")/../.."

deploy/build.sh fault_tests
spinners=()
trap 'kill "${spinners[@]}"' EXIT
for _ in $(seq "$(nproc)"); do
  yes >/dev/null &
  spinners+=($!)
done
build/tests/fault_tests --gtest_brief=1 --gtest_repeat="${1:-20}" --gtest_filter="${2:-*}"
