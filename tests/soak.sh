#!/bin/bash
# Runs random jobs on a local cluster under random kills, and checks each answer:
#   tests/soak.sh [JOBS [FIRST_SEED]]
# A job that hangs for 30 seconds fails the run, and so does a process or file that is left.
set -euo pipefail
cd "$(dirname "$0")/.."

deploy/build.sh fault_tests
MINISPARK_SOAK_JOBS=${1:-1000} MINISPARK_SOAK_SEED=${2:-$RANDOM} \
  build/tests/fault_tests --gtest_filter='Soak.*'
