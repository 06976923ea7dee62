// A file by which a daemon says that it is up. It counts only while the daemon holds its lock, so
// a stale one never leads to another process.
#pragma once

#include <absl/status/statusor.h>

#include <optional>
#include <string>

#include "common/file.h"

namespace minispark {

struct DaemonInfo {
  int pid = 0;
  std::string address;
};

// Keep the result for as long as the daemon runs.
absl::StatusOr<File> WriteDaemonFile(const std::string& path, const std::string& address);

// Nothing unless the daemon is running.
std::optional<DaemonInfo> ReadDaemonFile(const std::string& path);

}  // namespace minispark
