#!/bin/bash
# Installs what is missing, then builds and runs a preset of CMakePresets.json in build-PRESET/:
# tests/sanitize.sh asan|tsan|fuzz [CTEST_ARG...]
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../deploy/common.sh"
cd "$ROOT"
preset=${1:?Name a preset: asan, tsan or fuzz}
shift

# The smallest target, for the sake of the libraries that this installs.
deploy/build.sh minispark_proto
install_packages clang-19 libclang-rt-19-dev llvm-19

# With relative paths, fuzz finds most of what asan compiled in ccache.
export CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1
cmake --preset "$preset"
cmake --build --preset "$preset" --parallel "$(nproc)"
ctest --preset "$preset" "$@"
