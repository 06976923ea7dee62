#!/bin/bash
# Uses the services of the Debian package, as root on a machine that systemd has booted. Its folder
# also holds that package and word_count.
set -euxo pipefail
cd "$(dirname "$0")"

# Waits until the cluster has one worker, whose JSON matches the pattern.
await_worker() {
  for _ in {1..60}; do
    MINISPARK_STATE_DIR=/var/lib/minispark minispark cluster status --json \
      --master minispark://127.0.0.1 | tr -d ' \n' | grep -E "\"workers\":\[\{[^{]*$1[^{]*\}\]" &&
      return
    sleep 1
  done
  return 1
}

property() { systemctl show --value --property "$1" "minispark-$2"; }

systemctl enable --now minispark-master minispark-worker
await_worker alive

# Another account follows the manual, from the block after the one that installs.
useradd --create-home --shell /bin/bash ada
echo 'ada ALL=NOPASSWD: ALL' >/etc/sudoers.d/ada
install word_count ~ada
{
  awk '/^## / { here = /Debian packages/ } here && /^```/ { ++fences; next }
       here && fences > 2 && fences % 2' /usr/share/doc/minispark/docs/deployment.md
  echo 'minispark submit ./word_count /usr/share/common-licenses/Apache-2.0 /srv/minispark/counts'
  echo 'rm -r /srv/minispark/counts'
} >~ada/steps
runuser --login ada --command 'bash -e steps' | tee printed
grep -w 4950 printed
grep -w 285 printed
grep -w ^the printed

# The kernel enforces these limits, and the query has more distinct keys than the worker can hold.
systemctl set-property minispark-worker CPUQuota=100% MemoryMax=256M
systemctl restart minispark-worker
await_worker "\"cores\":1,.*\"memory\":$((192 << 20)),"
runuser --login ada --command "minispark sql --master minispark://127.0.0.1 \
  -e 'SELECT count(DISTINCT repeat(string(id), 40)) FROM range(800000)'" | grep -w 800000
runuser --login ada --command 'minispark stages last' | grep spilled
grep -x 'oom_kill 0' /sys/fs/cgroup/system.slice/minispark-worker.service/memory.events

worker=$(property MainPID worker)
kill -KILL "$(property MainPID master)"
await_worker "\"pid\":$worker,"

# An upgrade restarts both, and removal stops them.
dpkg --install ./minispark_*.deb
await_worker alive
test "$(property MainPID worker)" != "$worker"
dpkg --purge minispark
journalctl --unit minispark-worker | grep Draining
test -z "$(pgrep --uid minispark)"
echo 'The services work.'
