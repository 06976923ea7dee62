#!/bin/bash
# Prints the sanitizers' reports in a folder, and fails if there is one: show_reports.sh DIR
set -euo pipefail
shopt -s nullglob
reports=("$1"/*)
((${#reports[@]})) || exit 0
head --verbose --lines 80 "${reports[@]:0:10}"
echo "Processes with a sanitizer's report: ${#reports[@]}. See $1" >&2
exit 1
