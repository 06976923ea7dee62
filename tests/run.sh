#!/bin/bash
# Installs what is missing, builds everything and runs the tests: tests/run.sh [CTEST_ARG...]
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../deploy/common.sh"
cd "$ROOT"

install_packages iproute2 nftables chromium chromium-driver python3-selenium
install_venv build/duckdb-venv duckdb==1.5.5
install_venv build/delta-venv deltalake==1.8.0 pyarrow==27.0.0
deploy/build.sh all tests
ctest --test-dir build --output-on-failure --no-tests=error "$@"
