#!/bin/bash
# Times minispark beside its peers, checks the answers and prints a Markdown table. See --help.
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../../deploy/common.sh"

install_packages python3
exec python3 "$ROOT/tests/bench/main.py" --cache "$CACHE" "$@"
