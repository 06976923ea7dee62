#include "common/daemon_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <sstream>

#include "common/status.h"

namespace minispark {

absl::StatusOr<File> WriteDaemonFile(const std::string& path, const std::string& address) {
  if (IsLocked(path)) return absl::AlreadyExistsError("A running daemon holds " + path);
  MS_RETURN_IF_ERROR(WriteFileAtomically(path, absl::StrFormat("%d %s\n", getpid(), address)));
  MS_ASSIGN_OR_RETURN(File file, File::OpenForRead(path));
  if (!file.TryLock()) return ErrnoError("lock", path);
  return file;
}

std::optional<DaemonInfo> ReadDaemonFile(const std::string& path) {
  if (!IsLocked(path)) return std::nullopt;
  DaemonInfo info;
  if (!(std::istringstream(ReadFile(path).value_or("")) >> info.pid >> info.address)) {
    return std::nullopt;
  }
  return info;
}

}  // namespace minispark
