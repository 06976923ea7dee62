#!/bin/bash
# Installs a build, moves the installation, and uses it with the checkout hidden: prefix_test.sh BUILD
set -euo pipefail
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../../deploy/common.sh"
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

cmake --install "$1" --prefix "$scratch/first" >/dev/null
mv "$scratch/first" "$scratch/moved here"
cp "$ROOT/tests/packages/use.sh" "$scratch"
mkdir "$scratch/venv"
# Of the checkout, only Python's environment stays, in another place.
# shellcheck disable=SC2016
PATH="$scratch/moved here/bin:$scratch/venv/bin:$PATH" unshare --user --map-root-user --mount sh -ec '
  mount --bind "$2/venv" "$3/venv"
  mount -t tmpfs none "$2"
  mount -t tmpfs none "$1"
  cd "$3"
  ./use.sh manual starter sql python ui' - "$ROOT" "$1" "$scratch"
