#include "common/file.h"

#include <absl/cleanup/cleanup.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

#include "common/status.h"

namespace minispark {
namespace {

// While an embedded task runs, `stdout` is a stand-in that its thread has put there.
FILE* const kStandardOutput = stdout;

}  // namespace

absl::StatusOr<File> File::Open(const std::string& path, int flags, int mode) {
  File file;
  file.fd_ = TEMP_FAILURE_RETRY(open(path.c_str(), flags | O_CLOEXEC, mode));
  if (file.fd_ < 0) return ErrnoError((flags & O_CREAT) != 0 ? "create" : "open", path);
  file.path_ = path;
  return file;
}

absl::StatusOr<File> File::OpenForRead(const std::string& path) { return Open(path, O_RDONLY); }

absl::StatusOr<File> File::Create(const std::string& path, int mode) {
  return Open(path, O_RDWR | O_CREAT | O_EXCL, mode);
}

File::File(File&& other) noexcept { *this = std::move(other); }

File& File::operator=(File&& other) noexcept {
  std::swap(fd_, other.fd_);
  std::swap(path_, other.path_);
  return *this;
}

File::~File() {
  if (is_open()) close(fd_);
}

absl::StatusOr<size_t> File::ReadSome(uint64_t offset, char* buffer, size_t size) const {
  size_t done = 0;
  while (done < size) {
    const ssize_t count = TEMP_FAILURE_RETRY(pread(fd_, buffer + done, size - done, offset + done));
    if (count < 0) return ErrnoError("read", path_);
    if (count == 0) break;
    done += count;
  }
  return done;
}

absl::Status File::Read(uint64_t offset, char* buffer, size_t size) const {
  MS_ASSIGN_OR_RETURN(const size_t count, ReadSome(offset, buffer, size));
  if (count == size) return absl::OkStatus();
  return absl::OutOfRangeError(absl::StrFormat("%s ends before byte %d", path_, offset + size));
}

absl::Status File::Write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = TEMP_FAILURE_RETRY(write(fd_, bytes.data(), bytes.size()));
    if (count < 0) return ErrnoError("write", path_);
    bytes.remove_prefix(count);
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> File::Size() const {
  struct stat info = {};
  if (fstat(fd_, &info) != 0) return ErrnoError("inspect", path_);
  return info.st_size;
}

absl::Status File::Sync() const {
  if (fsync(fd_) != 0) return ErrnoError("write", path_);
  return absl::OkStatus();
}

absl::Status File::Close() {
  if (close(std::exchange(fd_, -1)) != 0) return ErrnoError("write", path_);
  return absl::OkStatus();
}

bool File::TryLock() {
  // `IsLocked` holds a shared lock for a moment, which is worth waiting for. An owner is not.
  return flock(fd_, LOCK_SH | LOCK_NB) == 0 && TEMP_FAILURE_RETRY(flock(fd_, LOCK_EX)) == 0;
}

bool IsLocked(const std::string& path) {
  const absl::StatusOr<File> file = File::OpenForRead(path);
  return file.ok() && flock(file->fd(), LOCK_SH | LOCK_NB) != 0;
}

absl::Status FlushStandardOutput() {
  if (std::fflush(kStandardOutput) != 0) return ErrnoError("write", "the standard output");
  if (std::ferror(kStandardOutput) != 0)
    return absl::DataLossError("Cannot write the standard output");
  return absl::OkStatus();
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  MS_ASSIGN_OR_RETURN(const File file, File::OpenForRead(path));
  // Files under /proc report no size, so this reads until the end.
  constexpr size_t kStep = 64 << 10;
  std::string content;
  for (size_t count = kStep; count == kStep;) {
    const size_t size = content.size();
    content.resize(size + kStep);
    MS_ASSIGN_OR_RETURN(count, file.ReadSome(size, &content[size], kStep));
    content.resize(size + count);
  }
  return content;
}

absl::Status WriteFileAtomically(const std::string& path, std::string_view content) {
  const std::string temporary = absl::StrFormat("%s.%d.tmp", path, gettid());
  MS_ASSIGN_OR_RETURN(File file, File::Open(temporary, O_WRONLY | O_CREAT | O_TRUNC));
  absl::Cleanup discard = [&] { unlink(temporary.c_str()); };
  MS_RETURN_IF_ERROR(file.Write(content));
  MS_RETURN_IF_ERROR(file.Close());
  if (rename(temporary.c_str(), path.c_str()) != 0) return ErrnoError("create", path);
  std::move(discard).Cancel();
  return absl::OkStatus();
}

absl::Status MakePrivateDirs(const std::filesystem::path& path) {
  if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return absl::OkStatus();
  if (errno != ENOENT || !path.has_relative_path()) return ErrnoError("create the folder", path);
  MS_RETURN_IF_ERROR(MakePrivateDirs(path.parent_path()));
  if (mkdir(path.c_str(), 0700) == 0 || errno == EEXIST) return absl::OkStatus();
  return ErrnoError("create the folder", path);
}

void RemoveTree(const std::filesystem::path& path) {
  // Another process may be adding or removing files, which fails a pass.
  std::error_code error;
  for (int pass = 0; pass < 3; ++pass) {
    std::filesystem::remove_all(path, error);
    if (!error) return;
  }
}

}  // namespace minispark
