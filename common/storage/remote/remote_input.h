#pragma once

#include <functional>
#include <memory>
#include <span>

#include "common/storage/file_system.h"

namespace minispark::remote {

// The requests behind a remote file.
struct RangeSource {
  // Fills `buffer` from `offset` on. Called from several threads at once.
  std::function<absl::Status(uint64_t offset, std::span<char> buffer)> fetch;
  // Fails if the file is gone or has changed. Unset for one that never changes.
  std::function<absl::Status()> check;
};

// Serves reads from few, large requests. Ranges that were announced are joined and fetched ahead,
// and other reads fetch more the longer they follow each other. Holds at most about 64 MiB. No byte
// is given out before a `check` that started after its arrival.
std::unique_ptr<InputFile> ReadingAhead(const FileInfo& file, RangeSource source);

}  // namespace minispark::remote
