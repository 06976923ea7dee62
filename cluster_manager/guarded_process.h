#pragma once

#include <absl/time/time.h>

#include <memory>
#include <optional>

#include "common/process.h"

namespace minispark {

// A process that cannot outlive this one, and whose descendants cannot outlive it, even those that
// leave its session. A guard process stands in between: it adopts the orphans, and kills them all
// when the process ends or its own socket to this one closes.
class GuardedProcess {
 public:
  static absl::StatusOr<std::unique_ptr<GuardedProcess>> Start(const SpawnOptions& options);
  GuardedProcess(const GuardedProcess&) = delete;
  GuardedProcess& operator=(const GuardedProcess&) = delete;
  // Kills them all, and waits.
  ~GuardedProcess();

  pid_t pid() const { return pid_; }

  // Its wait status, once it and all its descendants are gone. Nothing if that takes longer.
  std::optional<int> Wait(absl::Duration patience) const;
  // Thread-safe.
  void Kill() const;

 private:
  GuardedProcess(pid_t guard, int socket) : guard_(guard), socket_(socket) {}

  const pid_t guard_;
  const int socket_;
  pid_t pid_ = 0;
};

}  // namespace minispark
