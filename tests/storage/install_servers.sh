#!/bin/bash
# Installs MinIO and Hadoop's mini cluster in the cache: install_servers.sh
# MinIO needs micromamba. Without that, it is left out.
set -euo pipefail
# Before PATH is reset.
micromamba=$(command -v micromamba || true)
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../../deploy/common.sh"

[[ -z $micromamba ]] || install_conda "$micromamba" minio minio-server=2025.01.20.14.49.07

here=$ROOT/tests/storage
sources=$(cat "$here/pom.xml" "$here/MiniHdfs.java" | sha256sum)
if ! grep -qsxF "$sources" "$CACHE/hadoop/installed"; then
  install_packages default-jdk-headless maven
  echo "Installing Hadoop's mini cluster in $CACHE/hadoop" >&2
  rm -rf "$CACHE/hadoop"
  mvn --quiet --batch-mode --file "$here/pom.xml" -DoutputDirectory="$CACHE/hadoop" \
    dependency:copy-dependencies >&2
  javac -proc:none -cp "$CACHE/hadoop/*" -d "$CACHE/hadoop" "$here/MiniHdfs.java"
  echo "$sources" >"$CACHE/hadoop/installed"
fi
