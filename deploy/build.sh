#!/bin/bash
# Installs what is missing, then makes a release build in build/: deploy/build.sh [TARGET...]
# With no TARGET: build/bin/minispark and build/examples/NAME. MINISPARK_CORE_ONLY=1 installs nothing
# for SQL, S3 and HDFS.
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/common.sh"
cd "$ROOT"

install_packages g++ cmake ninja-build ccache mold pkg-config \
  libgrpc++-dev protobuf-compiler-grpc protobuf-compiler libprotobuf-dev libabsl-dev \
  libspdlog-dev libgtest-dev libgmock-dev liblz4-dev libzstd-dev zlib1g-dev libxxhash-dev \
  libmimalloc-dev libhwy-dev libfast-float-dev libcli11-dev libboost1.81-dev libssl-dev \
  nlohmann-json3-dev libre2-dev libpcre2-dev libicu-dev tzdata libcpp-httplib-dev

# Debian has no Arrow, so SQL takes it from Arrow's own wheel.
[[ ${MINISPARK_CORE_ONLY:-} ]] || install_packages bison libedit-dev python3-dev libpugixml-dev \
  libmurmurhash-dev libcurl4-openssl-dev
[[ ${MINISPARK_CORE_ONLY:-} ]] || install_venv build/venv pyarrow==27.0.0 pyspark==4.1.2 \
  pandas==2.3.3 grpcio==1.86.1 grpcio-status==1.86.1 zstandard==0.26.0 cloudpickle==3.1.2

# Checkouts in different folders share ccache's entries.
export CCACHE_BASEDIR=$ROOT CCACHE_NOHASHDIR=1

[[ -f build/build.ninja ]] || cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release
cmake --build build --parallel "$(nproc)" --target "${@:-all}"
