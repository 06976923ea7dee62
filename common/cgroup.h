// The limits that control groups put on a process, as in a container or a systemd unit.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace minispark {

struct CgroupLimits {
  // The quota of CPU time, rounded up to whole cores.
  int64_t cores = std::numeric_limits<int64_t>::max();
  int64_t memory = std::numeric_limits<int64_t>::max();
};

// The tightest limits of a process's groups and of those above them, in versions 1 and 2. `groups`
// and `mounts` are the texts of its /proc/PID/cgroup and mountinfo. What cannot be read sets none.
CgroupLimits ReadCgroupLimits(std::string_view groups, std::string_view mounts);

}  // namespace minispark
