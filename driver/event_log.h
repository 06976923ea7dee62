// An application's event log: the line "minispark events 1", then proto::Event records, each after
// its length as a varint. The driver holds the file's lock for as long as it lives.
#pragma once

#include <absl/status/statusor.h>

#include <functional>
#include <string>

#include "common/file.h"
#include "common/serialization/bytes.h"
#include "proto/events.pb.h"

namespace minispark {

// Not thread-safe.
class EventLogWriter {
 public:
  static absl::StatusOr<EventLogWriter> Create(const std::string& path);

  // Stamps the event with the time, and buffers it.
  void Append(proto::Event& event);
  // Has `Append` show each event to `observer`, which must be quick.
  void Observe(std::function<void(const proto::Event&)> observer) {
    observer_ = std::move(observer);
  }
  // If the log cannot be written, that is said once and the application goes on without it.
  void Flush();
  bool has_unwritten() const { return !buffer_.empty(); }

 private:
  File file_;
  ByteWriter buffer_;
  std::function<void(const proto::Event&)> observer_;
  bool broken_ = false;
};

// Reads the events from `offset` on, and gives the offset after the last whole one. A record that
// is cut short, by a crash or because it is being written, ends the log.
absl::StatusOr<uint64_t> ReadEventLog(const std::string& path, uint64_t offset,
                                      const std::function<void(const proto::Event&)>& consume);

}  // namespace minispark
