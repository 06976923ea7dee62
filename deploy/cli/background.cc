#include "deploy/cli/background.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <csignal>

#include "common/state_dir.h"
#include "common/status.h"

namespace minispark::cli {
namespace {

constexpr absl::Duration kPollInterval = absl::Microseconds(500);

// Leaves a child that has ended unreaped, so its id stays ours.
bool HasEnded(pid_t child) {
  siginfo_t info = {};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

absl::Status Daemon::Launch(SpawnOptions options) {
  MS_ASSIGN_OR_RETURN(const File file, File::Open(log(), O_WRONLY | O_CREAT | O_APPEND));
  options.environment[kStateDirVariable] = StateDir();
  options.output = options.error = file.fd();
  MS_ASSIGN_OR_RETURN(pid, Spawn(options));
  return absl::OkStatus();
}

absl::StatusOr<DaemonInfo> Daemon::AwaitStart(absl::Duration patience) const {
  const absl::Time deadline = absl::Now() + patience;
  for (; !HasEnded(pid) && absl::Now() < deadline; absl::SleepFor(kPollInterval)) {
    if (const auto info = ReadDaemonFile(pid_file())) return *info;
  }
  const std::string text = ReadFile(log()).value_or("");
  return absl::UnavailableError(
      absl::StrFormat("The %s did not start: %s", name,
                      absl::StripPrefix(absl::StripAsciiWhitespace(text), "minispark: ")));
}

void Daemon::Signal(int signal) const {
  if (IsLocked(pid_file())) kill(pid, signal);
}

void Daemon::AwaitEnd() const {
  const absl::Time deadline = absl::Now() + kDaemonPatience;
  while (IsLocked(pid_file())) {
    if (absl::Now() > deadline) Signal(SIGKILL);
    absl::SleepFor(kPollInterval);
  }
}

absl::StatusOr<File> LockDaemonFolder(const std::filesystem::path& folder) {
  MS_RETURN_IF_ERROR(MakePrivateDirs(folder));
  MS_ASSIGN_OR_RETURN(File dir, File::OpenForRead(folder));
  if (flock(dir.fd(), LOCK_EX) != 0) return ErrnoError("lock", dir.path());
  return dir;
}

}  // namespace minispark::cli
