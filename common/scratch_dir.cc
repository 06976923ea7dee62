#include "common/scratch_dir.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/ids.h"
#include "common/status.h"

namespace minispark {
namespace {

constexpr size_t kSuffixLength = 16;

}  // namespace

absl::StatusOr<ScratchDir> ScratchDir::Create(const std::filesystem::path& parent,
                                              const std::string& prefix, int mode) {
  Sweep(parent, prefix);
  // A sweep may take a folder that is not yet locked. It holds off the lock until it has done so.
  while (true) {
    ScratchDir dir;
    dir.path_ = parent / absl::StrFormat("%s%0*x", prefix, kSuffixLength, RandomId());
    if (mkdir(dir.path_.c_str(), mode) != 0) return ErrnoError("create a folder in", parent);
    absl::StatusOr<File> lock = File::OpenForRead(dir.path_);
    if (absl::IsNotFound(lock.status())) continue;
    MS_ASSIGN_OR_RETURN(dir.lock_, std::move(lock));
    if (!dir.lock_.TryLock()) return ErrnoError("lock", dir.path_);
    if (access(dir.path_.c_str(), F_OK) == 0) return dir;
  }
}

void ScratchDir::Sweep(const std::filesystem::path& parent, const std::string& prefix) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with(prefix) || name.size() != prefix.size() + kSuffixLength ||
        name.find_first_not_of("0123456789abcdef", prefix.size()) != std::string::npos) {
      continue;
    }
    const absl::StatusOr<File> folder = File::Open(entry.path(), O_RDONLY | O_DIRECTORY);
    if (folder.ok() && flock(folder->fd(), LOCK_SH | LOCK_NB) == 0) RemoveTree(entry.path());
  }
}

ScratchDir::~ScratchDir() {
  if (lock_.is_open()) RemoveTree(path_);
}

}  // namespace minispark
