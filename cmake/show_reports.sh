#!/bin/bash
# Prints the sanitizers' reports in a folder, and fails if there is one: show_reports.sh DIR
set -euo pipefail
# AddressSanitizer says this of every coroutine, even one that tells it of each switch.
notice="doesn't fully support makecontext/swapcontext"
mapfile -t reports < <(grep --recursive --files-with-matches --invert-match "$notice" "$1")
((${#reports[@]})) || exit 0
head --verbose --lines 80 "${reports[@]:0:10}"
echo "Processes with a sanitizer's report: ${#reports[@]}. See $1" >&2
exit 1
