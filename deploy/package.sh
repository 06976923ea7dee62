#!/bin/bash
# Builds packages into build/packages: deploy/package.sh deb|wheel
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"
cd "$ROOT"

case ${1:-} in
deb)
  install_packages dpkg-dev file
  deploy/build.sh
  cpack --config build/CPackConfig.cmake
  ;;
wheel)
  deploy/build.sh build.ninja
  # With the compiler and flags of build/ and a folder as deep, it finds that build's objects in ccache.
  CXX=c++ CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1 build/venv/bin/pip wheel --no-deps \
    --config-settings build-dir=build-wheel --config-settings cmake.define.MINISPARK_WERROR=ON \
    --wheel-dir build/packages .
  ;;
*)
  echo "Usage: deploy/package.sh deb|wheel" >&2
  exit 2
  ;;
esac
