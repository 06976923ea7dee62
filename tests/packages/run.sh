#!/bin/bash
# Tries the ways of installing on a bare Debian 12, which cannot see the checkout. It needs root.
#   tests/packages/run.sh [CASE...]
# Each CASE is a function below. With none, all run, which compiles minispark three times.
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../../deploy/common.sh"
cd "$ROOT"

install_packages ccache debootstrap git
compiled=$(ccache --get-config cache_dir)
bare=$CACHE/bookworm
if [[ ! -e $bare/made ]]; then
  rm -rf "$bare"
  debootstrap --variant=minbase --include=ca-certificates bookworm "$bare" >/dev/null
  touch "$bare/made"
fi
scratch=$(mktemp -d)
system=$scratch/system
trap 'rm -rf --one-file-system "$scratch"' EXIT

# on_debian FILE... <SCRIPT: runs the script in a new system, in a folder with copies of the files.
on_debian() {
  rm -rf --one-file-system "$system"
  cp -a "$bare" "$system"
  cp tests/packages/use.sh "$@" "$system/root"
  # It reaches packages as this host does.
  cp /etc/hosts /etc/resolv.conf "$system/etc"
  cp -r /usr/local/share/ca-certificates "$system/usr/local/share"
  cat >"$system/root/script"
  # It installs its own compiler and libraries. What those give is remembered in this host's ccache.
  mkdir -p "$system/root/.cache/ccache" "$compiled"
  # shellcheck disable=SC2016
  env -i PATH="$PATH" HOME=/root LANG=C.UTF-8 DEBIAN_FRONTEND=noninteractive \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt unshare --mount --pid --fork sh -ec '
    mount --bind "$1" "$1"
    mount --rbind /dev "$1/dev"
    mount --rbind /sys "$1/sys"
    mount -t proc none "$1/proc"
    mount --bind "$2" "$1/root/.cache/ccache"
    cd "$1"
    pivot_root . mnt
    umount --lazy /mnt
    cd /root
    update-ca-certificates >/dev/null
    apt-get -qq update
    add() { apt-get -qq install --yes --no-install-recommends "$@" >/dev/null; }
    . ./script' - "$system" "$compiled"
}

repository() {
  git bundle create --quiet "$scratch/minispark.bundle" HEAD
  echo "$scratch/minispark.bundle"
}

deb() {
  deploy/package.sh deb
  on_debian build/packages/*.deb <<'EOF'
add ./minispark_*.deb
./use.sh manual sql ui
add ./minispark-dev_*.deb
./use.sh starter
apt-get -qq purge --yes minispark-dev minispark >/dev/null
test ! -e /usr/lib/minispark
EOF
}

# Boots Debian on an emulated processor that has no more than x86-64-v2, and no network.
services() {
  install_packages qemu-system-x86 e2fsprogs
  deploy/package.sh deb
  on_debian build/packages/minispark_*.deb build/examples/word_count tests/packages/services.sh <<'EOF'
add linux-image-cloud-amd64 systemd-sysv dbus procps sudo acl man-db ./minispark_*.deb
systemd-analyze verify minispark-master.service minispark-worker.service
EOF
  mkfs.ext4 -q -d "$system" "$scratch/disk" 3G
  timeout 900 qemu-system-x86_64 -accel tcg -cpu Nehalem -smp 2 -m 2G -nic none -display none \
    -serial stdio -no-reboot -drive "file=$scratch/disk,format=raw,if=virtio,cache=unsafe" \
    -kernel "$system/vmlinuz" -initrd "$system/initrd.img" \
    -append 'root=/dev/vda rw quiet console=ttyS0 panic=-1 systemd.run=/root/services.sh' \
    </dev/null >"$scratch/console"
  grep -q ': The services work' "$scratch/console" && return
  tail -n 100 "$scratch/console" >&2
  return 1
}

# The shell commands of the Dockerfile's last stage.
image() {
  deploy/package.sh deb
  on_debian build/packages/*.deb build/venv/installed deploy/kubernetes/Dockerfile <<'EOF'
mkdir -p /build/packages /build/venv
mv ./*.deb /build/packages
mv installed /build/venv
export $(sed -n 's/^ENV //p' Dockerfile)
sh -c "$(sed -n '/^RUN --mount/,/[^\\]$/p' Dockerfile | tail -n +2)" >/dev/null
rm -r /build
mv use.sh /tmp
user=$(sed -n 's/^USER //p' Dockerfile)
cd "$(sed -n 's/^WORKDIR //p' Dockerfile)"
test "$(id -u minispark):$(id -g minispark)" = "$user"
HOME=$PWD setpriv --reuid minispark --regid minispark --clear-groups /tmp/use.sh sql python
EOF
}

wheel() {
  deploy/package.sh wheel
  on_debian build/packages/*.whl <<'EOF'
add python3-venv tzdata
python3 -m venv env
. env/bin/activate
pip install --quiet ./*.whl
./use.sh sql python interpreter ui
EOF
}

pip_from_git() {
  on_debian "$(repository)" <<'EOF'
add git
git clone --quiet minispark.bundle source
source/deploy/build.sh build.ninja
python3 -m venv env
. env/bin/activate
pip install --quiet git+file:///root/source
rm -r source
./use.sh sql python interpreter
EOF
}

fetch_content() {
  on_debian "$(repository)" examples/word_count.cc <<'EOF'
add git
git clone --quiet minispark.bundle source
MINISPARK_CORE_ONLY=1 source/deploy/build.sh build.ninja
cat >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.25)
project(word_count LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(minispark GIT_REPOSITORY file:///root/source GIT_TAG HEAD)
FetchContent_MakeAvailable(minispark)
add_executable(word_count word_count.cc)
target_link_libraries(word_count PRIVATE minispark::minispark)
END
cmake -G Ninja -B build -DCMAKE_BUILD_TYPE=Release >/dev/null
rm -r source
cmake --build build >/dev/null
PATH=$PWD/build/_deps/minispark-build/bin:$PATH JOB=$PWD/build/word_count ./use.sh job
EOF
}

clang() {
  deploy/build.sh build.ninja
  install_packages clang-19
  CC=clang-19 CXX=clang++-19 cmake -G Ninja -B build-clang -DMINISPARK_PYTHON="$ROOT/build/venv/bin/python"
  cmake --build build-clang
  PATH=$ROOT/build-clang/bin:$ROOT/build/venv/bin:$PATH JOB=$ROOT/build-clang/examples/word_count \
    tests/packages/use.sh job sql python ui
}

# The two commands at the top of the README.
readme() {
  on_debian "$(repository)" <<'EOF'
add git
git clone --quiet minispark.bundle source
source/deploy/quickstart.sh
source/tests/run.sh
EOF
}

(($#)) || set -- deb services image wheel pip_from_git fetch_content clang readme
for case; do
  "$case"
  echo "Passed: $case"
done
