#include "common/host.h"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "common/cgroup.h"

namespace minispark {
namespace {

// Files of /proc tell no size.
std::string TextOf(const char* path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

const CgroupLimits& OwnLimits() {
  static const CgroupLimits limits =
      ReadCgroupLimits(TextOf("/proc/self/cgroup"), TextOf("/proc/self/mountinfo"));
  return limits;
}

}  // namespace

int HostCores() {
  cpu_set_t allowed;
  const int64_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                            ? CPU_COUNT(&allowed)
                            : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::min(cores, OwnLimits().cores));
}

int64_t HostMemory() {
  return std::min(int64_t{sysconf(_SC_PHYS_PAGES)} * sysconf(_SC_PAGESIZE), OwnLimits().memory);
}

std::string HostName() {
  utsname names = {};
  uname(&names);
  return names.nodename;
}

std::optional<std::string> GetEnv(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  return value;
}

}  // namespace minispark
