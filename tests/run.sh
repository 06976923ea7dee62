#!/bin/bash
# Installs what is missing, builds everything and runs the tests: tests/run.sh [CTEST_ARG...]
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../deploy/common.sh"
cd "$ROOT"

install_packages iproute2 nftables chromium chromium-driver python3-selenium
deploy/build.sh all tests
ctest --test-dir build --output-on-failure --no-tests=error "$@"
