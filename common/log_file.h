// A text log that rotates. It begins at its path and goes on in PATH.1, PATH.2 and so on. No file
// is ever renamed, so a reader keeps its place, and the first always stays.
#pragma once

#include <absl/status/statusor.h>

#include <string>
#include <string_view>

#include "common/config.h"
#include "common/file.h"
#include "proto/files.pb.h"

namespace minispark {

// Not thread-safe.
class LogFile {
 public:
  // With `takes_output`, standard output and error must lead to `path`, and follow the rotation.
  static absl::StatusOr<LogFile> Open(const std::string& path, const Config& config,
                                      bool takes_output = false);

  // In one write, so that a crash loses nothing. Failure is ignored: it must not stop the work.
  void Append(std::string_view lines);
  // Also counts what reached the file in other ways than `Append`.
  void RotateIfFull();

  // The same number across rotations.
  int fd() const { return file_.fd(); }

 private:
  File file_;
  int64_t max_bytes_ = 0;
  int64_t kept_files_ = 0;
  bool takes_output_ = false;
  int64_t number_ = 0;
  int64_t bytes_ = 0;
};

// Reads on from `position`, which is 0 or an earlier piece's `next_position`. The text is empty
// only at the log's present end. NotFound if there is no such log.
absl::StatusOr<proto::LogPiece> ReadLogPiece(const std::string& path, uint64_t position);

// The last whole lines that fit in `bytes`, or else the end of the last line.
std::string_view LastLines(std::string_view text, size_t bytes);
// The same of a log's newest file. Empty if that cannot be read.
std::string LogTail(const std::string& path, uint64_t bytes);

}  // namespace minispark
