#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace minispark {

// An open local file. Errors name its path. Child processes do not inherit it.
class File {
 public:
  // `flags` and `mode` are those of open(2).
  static absl::StatusOr<File> Open(const std::string& path, int flags, int mode = 0600);
  static absl::StatusOr<File> OpenForRead(const std::string& path);
  // Fails if the file exists.
  static absl::StatusOr<File> Create(const std::string& path, int mode = 0600);

  File() = default;
  File(File&& other) noexcept;
  File& operator=(File&& other) noexcept;
  ~File();

  // Reads fewer than `size` bytes only at the end of the file. Thread-safe.
  absl::StatusOr<size_t> ReadSome(uint64_t offset, char* buffer, size_t size) const;
  // Fails if the file ends first. Thread-safe.
  absl::Status Read(uint64_t offset, char* buffer, size_t size) const;
  absl::Status Write(std::string_view bytes);
  absl::StatusOr<uint64_t> Size() const;
  // Waits until the file, or the folder's entries, would survive a power failure.
  absl::Status Sync() const;
  // Call before publishing what was written: a full disk may show only here.
  absl::Status Close();

  // Marks the file or folder as in use until it is closed, or the process dies in any way. False
  // if another holds it.
  bool TryLock();

  bool is_open() const { return fd_ >= 0; }
  int fd() const { return fd_; }
  const std::string& path() const { return path_; }

 private:
  int fd_ = -1;
  std::string path_;
};

// Whether a living process holds `File::TryLock` on `path`.
bool IsLocked(const std::string& path);

// Fails if anything printed so far could not be written, as on a full disk.
absl::Status FlushStandardOutput();

absl::StatusOr<std::string> ReadFile(const std::string& path);
// Readers see the old content or the new, never a part.
absl::Status WriteFileAtomically(const std::string& path, std::string_view content);

// With its parents. Those that it creates are for the owner alone.
absl::Status MakePrivateDirs(const std::filesystem::path& path);
// Best effort, for scratch data.
void RemoveTree(const std::filesystem::path& path);

}  // namespace minispark
