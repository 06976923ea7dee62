# shellcheck shell=bash
# Sourced by the project's scripts: where things are, and how missing tools get installed.

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
CACHE=${XDG_CACHE_HOME:-$HOME/.cache}/minispark
export ROOT CACHE

# Debian's tools only: a protoc or cmake from elsewhere would not match Debian's libraries.
export PATH=/usr/sbin:/usr/bin:/sbin:/bin

# install_packages PACKAGE...: runs apt only if one of them is missing.
install_packages() {
  local missing sudo=()
  mapfile -t missing < <(printf '%s\n' "$@" | grep -vxFf <(
    dpkg-query --show --showformat '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p'
  ))
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || sudo=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${sudo[@]}" apt-get -qq update >&2
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get -qq install --yes --no-install-recommends "${missing[@]}" >&2
}

# install_venv DIR NAME==VERSION...: makes DIR a virtual environment with those packages.
install_venv() {
  local venv=$1
  shift
  # The list is written last, so an interrupted installation is redone.
  grep -qsxF "$*" "$venv/installed" && return
  install_packages python3-venv
  echo "Installing $* in $venv" >&2
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check "$@" >&2
  echo "$*" >"$venv/installed"
}

# install_conda MICROMAMBA NAME PACKAGE=VERSION...: puts those packages of conda-forge in $CACHE/NAME.
install_conda() {
  local micromamba=$1 prefix=$CACHE/$2
  shift 2
  grep -qsxF "$*" "$prefix/installed" && return
  echo "Installing $* in $prefix" >&2
  rm -rf "$prefix"
  "${micromamba:?is not on PATH}" create --quiet --yes --prefix "$prefix" --override-channels \
    --channel conda-forge "$@" >&2
  echo "$*" >"$prefix/installed"
}
