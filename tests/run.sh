#!/bin/bash
# Installs what is missing, builds everything and runs the tests: tests/run.sh [CTEST_ARG...]
# With MINISPARK_ALL_TESTS=1, it fails if it had to leave a test out.
set -euo pipefail
# It looks for micromamba, so it runs before PATH is reset.
"$(dirname "$0")/storage/install_servers.sh"
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../deploy/common.sh"
cd "$ROOT"

install_packages make time iproute2 nftables chromium chromium-driver python3-selenium
install_venv build/duckdb-venv duckdb==1.5.5
install_venv build/delta-venv deltalake==1.8.0 pyarrow==27.0.0
deploy/build.sh all tests
ctest --test-dir build --output-on-failure --no-tests=error "$@"

if [[ ! -e $CACHE/minio/installed ]]; then
  echo "Left out storage_s3: its server, MinIO, needs micromamba to be installed." >&2
  [[ ! ${MINISPARK_ALL_TESTS:-} ]]
fi
