#include "common/cgroup.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace minispark {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

// Zero unless the file starts with a number. "No limit" is written as "max" or -1.
int64_t NumberIn(const fs::path& file) {
  int64_t number = 0;
  std::ifstream(file) >> number;
  return number;
}

void Tighten(int64_t& limit, int64_t value) {
  if (value > 0) limit = std::min(limit, value);
}

int64_t CoresOf(int64_t quota, int64_t period) {
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : 0;
}

void ApplyVersion2(const fs::path& group, CgroupLimits& limits) {
  int64_t quota = 0;
  int64_t period = 0;
  std::ifstream(group / "cpu.max") >> quota >> period;
  Tighten(limits.cores, CoresOf(quota, period));
  Tighten(limits.memory, NumberIn(group / "memory.max"));
  // Past this one a process lives, but is slowed to a crawl.
  Tighten(limits.memory, NumberIn(group / "memory.high"));
}

void ApplyVersion1(const fs::path& group, CgroupLimits& limits) {
  Tighten(limits.cores,
          CoresOf(NumberIn(group / "cpu.cfs_quota_us"), NumberIn(group / "cpu.cfs_period_us")));
  Tighten(limits.memory, NumberIn(group / "memory.limit_in_bytes"));
  // This also covers the groups above the mount, which a container cannot see.
  std::ifstream statistics(group / "memory.stat");
  std::string name;
  for (int64_t value = 0; statistics >> name >> value;) {
    if (name == "hierarchical_memory_limit") Tighten(limits.memory, value);
  }
}

struct Mount {
  // The group that shows at `folder`.
  std::string root;
  std::string folder;
  // Version 2 has none.
  Words controllers;
};

// A line is "ID PARENT DEVICE ROOT FOLDER OPTIONS [TAG...] - TYPE SOURCE OPTIONS", with odd
// characters in octal.
std::vector<Mount> CgroupMounts(std::string_view text) {
  std::vector<Mount> mounts;
  for (const std::string& line : Words(absl::StrSplit(std::string(text), '\n'))) {
    const Words words = absl::StrSplit(line, ' ');
    if (words.size() < 10) continue;
    const std::string& type = words[words.size() - 3];
    Mount mount;
    if (type == "cgroup") mount.controllers = absl::StrSplit(words.back(), ',');
    if ((type == "cgroup" || type == "cgroup2") && absl::CUnescape(words[3], &mount.root) &&
        absl::CUnescape(words[4], &mount.folder)) {
      mounts.push_back(mount);
    }
  }
  return mounts;
}

// `controllers` is empty for version 2.
bool Serves(const Mount& mount, const std::string& controllers) {
  if (controllers.empty()) return mount.controllers.empty();
  return std::ranges::count(mount.controllers, controllers.substr(0, controllers.find(','))) > 0;
}

// From the mount's top down to `group`.
void ApplyAlong(const Mount& mount, const fs::path& group, CgroupLimits& limits) {
  const fs::path below = group.lexically_relative(mount.root);
  if (below.empty() || *below.begin() == "..") return;
  const auto apply = mount.controllers.empty() ? ApplyVersion2 : ApplyVersion1;
  fs::path folder = mount.folder;
  apply(folder, limits);
  for (const fs::path& name : below) apply(folder /= name, limits);
}

}  // namespace

CgroupLimits ReadCgroupLimits(std::string_view groups, std::string_view mounts) {
  const std::vector<Mount> known = CgroupMounts(mounts);
  CgroupLimits limits;
  // A line is "ID:CONTROLLERS:GROUP".
  for (const std::string& line : Words(absl::StrSplit(std::string(groups), '\n'))) {
    const Words parts = absl::StrSplit(line, absl::MaxSplits(':', 2));
    for (const Mount& mount : known) {
      if (parts.size() == 3 && Serves(mount, parts[1])) ApplyAlong(mount, parts[2], limits);
    }
  }
  return limits;
}

}  // namespace minispark
