#include "common/scratch_dir.h"

#include <sys/stat.h>

#include "common/ids.h"
#include "common/status.h"

namespace minispark {
namespace {

constexpr size_t kSuffixLength = 16;

}  // namespace

absl::StatusOr<ScratchDir> ScratchDir::Create(const std::filesystem::path& parent,
                                              const std::string& prefix, int mode) {
  Sweep(parent, prefix);
  // The folder gets a name that `Sweep` looks at only once it is locked.
  const std::string path = parent / absl::StrFormat("%s%0*x", prefix, kSuffixLength, RandomId());
  const std::string unlocked = path + ".new";
  if (mkdir(unlocked.c_str(), mode) != 0) return ErrnoError("create a folder in", parent);
  MS_ASSIGN_OR_RETURN(File lock, File::OpenForRead(unlocked));
  if (!lock.TryLock()) return ErrnoError("lock", unlocked);
  if (rename(unlocked.c_str(), path.c_str()) != 0) return ErrnoError("create", path);
  ScratchDir dir;
  dir.lock_ = std::move(lock);
  dir.path_ = path;
  return dir;
}

void ScratchDir::Sweep(const std::filesystem::path& parent, const std::string& prefix) {
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(prefix) && name.size() == prefix.size() + kSuffixLength &&
        name.find_first_not_of("0123456789abcdef", prefix.size()) == std::string::npos &&
        !IsLocked(entry.path())) {
      RemoveTree(entry.path());
    }
  }
}

ScratchDir::~ScratchDir() {
  if (lock_.is_open()) RemoveTree(path_);
}

}  // namespace minispark
