// Daemons that a command starts in the background, known by their locked pid files.
#pragma once

#include <absl/time/time.h>
#include <sys/types.h>

#include <filesystem>

#include "common/daemon_file.h"
#include "common/process.h"

namespace minispark::cli {

inline constexpr absl::Duration kDaemonPatience = absl::Seconds(20);

struct Daemon {
  std::filesystem::path pid_file() const { return folder / (name + ".pid"); }
  std::filesystem::path log() const { return folder / (name + ".log"); }

  // It sets the output and the state folder.
  absl::Status Launch(SpawnOptions options);
  // Fails with its log if it ends first.
  absl::StatusOr<DaemonInfo> AwaitStart(absl::Duration patience = kDaemonPatience) const;
  void Signal(int signal) const;
  // Kills it if it takes too long.
  void AwaitEnd() const;

  std::filesystem::path folder;
  std::string name;
  pid_t pid = 0;
};

// Keeps two commands from starting or stopping that folder's daemons at once.
absl::StatusOr<File> LockDaemonFolder(const std::filesystem::path& folder);

}  // namespace minispark::cli
