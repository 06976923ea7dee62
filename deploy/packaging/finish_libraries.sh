#!/bin/bash
# Readies Debian's libraries that were copied into a wheel: finish_libraries.sh HOME
set -euo pipefail
cd "$1/lib"
for name in *; do
  [[ -e $name && $name != lib@(arrow|minispark|parquet)* ]] || continue
  file=$(basename "$(realpath "$name")")
  # A wheel cannot hold a link, and only the link's name is looked for.
  [[ ! -L $name ]] || mv "$file" "$name"
  package=$(dpkg-query --search "*-linux-gnu/$file" | sed -n '1s/:.*//p')
  install -D -m 644 "/usr/share/doc/$package/copyright" "../licenses/$package/copyright"
done
