#!/bin/bash
# Installs what is missing, builds, and runs the tests of Slurm and Kubernetes, or one kind:
# tests/schedulers/run.sh [slurm|kubernetes] [UNITTEST_ARG...]
# It needs root's rights, and for Kubernetes micromamba.
set -euo pipefail
# Before PATH is reset.
micromamba=$(command -v micromamba || true)
# shellcheck source=deploy/common.sh
source "$(dirname "$0")/../../deploy/common.sh"
cd "$ROOT"

kind='*'
if [[ ${1:-} == @(slurm|kubernetes) ]]; then
  kind=$1
  shift
fi
if ((EUID != 0)); then
  echo "These tests make namespaces, so run them as root." >&2
  exit 1
fi

install_packages iproute2 nftables bubblewrap openssl procps
[[ $kind == kubernetes ]] || install_packages slurmctld slurmd slurm-client munge
if [[ $kind != slurm ]]; then
  install_conda "$micromamba" kubernetes kubernetes-server=1.34.3 kubernetes-client=1.34.3 etcd=3.4.16
fi
deploy/build.sh minispark_cli minispark_sql_shell minispark_connect_server minispark_python_driver \
  word_count

# In these namespaces no server can reach the machine's network, or outlive the tests. The shell
# stays, to reap orphans.
export MINISPARK_OWN_NAMESPACES=1 PYTHONPATH=$ROOT/tests/support
exec unshare --net --mount --uts --pid --kill-child --mount-proc bash -c '"$@"; exit' - \
  build/venv/bin/python -B -m unittest discover --start-directory tests/schedulers \
  --pattern "${kind}_test.py" "$@"
