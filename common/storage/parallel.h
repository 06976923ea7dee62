#pragma once

#include <absl/status/status.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <future>
#include <vector>

#include "common/storage/file_system.h"

namespace minispark {

// Calls `request(i)`, which gives a Status, for each i below `count`, several at a time, so that
// their round trips overlap. Starts no more once one has failed.
template <class Request>
absl::Status RequestInParallel(size_t count, const Request& request) {
  constexpr size_t kMostAtOnce = 16;
  std::atomic<size_t> next = 0;
  const auto work = [&] {
    absl::Status status;
    for (size_t i = 0; status.ok() && (i = next++) < count;) status = request(i);
    if (!status.ok()) next = count;
    return status;
  };
  std::vector<std::future<absl::Status>> others;
  for (size_t i = 1; i < std::min(count, kMostAtOnce); ++i) {
    others.push_back(std::async(std::launch::async, work));
  }
  absl::Status status = work();
  for (std::future<absl::Status>& other : others) status.Update(other.get());
  return status;
}

// Calls `read(i)`, which may throw, for each i below `count`: several at a time if `path` is
// remote.
template <class Read>
void ReadEach(std::string_view path, size_t count, const Read& read) {
  if (!IsRemote(path)) {
    for (size_t i = 0; i < count; ++i) read(i);
    return;
  }
  std::vector<std::exception_ptr> errors(count);
  const absl::Status status = RequestInParallel(count, [&](size_t i) {
    try {
      read(i);
      return absl::OkStatus();
    } catch (...) {
      errors[i] = std::current_exception();
      return absl::UnknownError("");
    }
  });
  for (size_t i = 0; !status.ok() && i < count; ++i) {
    if (errors[i]) std::rethrow_exception(errors[i]);
  }
}

}  // namespace minispark
