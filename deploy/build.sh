#!/bin/bash
# Installs what is missing, then makes a release build in build/: deploy/build.sh [TARGET...]
# With no TARGET: build/bin/minispark and build/examples/NAME.
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"
cd "$ROOT"

install_packages g++ cmake ninja-build ccache mold pkg-config \
  libgrpc++-dev protobuf-compiler-grpc protobuf-compiler libprotobuf-dev libabsl-dev \
  libspdlog-dev libgtest-dev libgmock-dev liblz4-dev libzstd-dev zlib1g-dev libxxhash-dev \
  libmimalloc-dev libhwy-dev libfast-float-dev libcli11-dev libboost1.81-dev libssl-dev \
  nlohmann-json3-dev libcpp-httplib-dev

# Checkouts in different folders share ccache's entries.
export CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1

[[ -f build/build.ninja ]] || cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release
cmake --build build --parallel "$(nproc)" --target "${@:-all}"
