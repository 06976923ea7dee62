// An application's event log: the line "minispark events 1", then proto::Event records, each after
// its length as a varint. The driver holds the file's lock for as long as it lives.
#pragma once

#include <absl/status/statusor.h>

#include <array>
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
  // The same for the two events of each task, in a sixth of the time. They are stamped with the
  // time of the event before, unless `EndMoment` came between.
  void AppendTaskStarted(const proto::TaskLaunch& launch, int executor);
  void AppendTaskEnded(const proto::TaskReport& report);
  void EndMoment() { stamp_size_ = 0; }

  // Shows each event that is appended to `observer`, which must be quick.
  void Observe(std::function<void(const proto::Event&)> observer) {
    observer_ = std::move(observer);
  }

  // If the log cannot be written, that is said once and the application goes on without it.
  void Flush();
  // Does nothing during a storm of tiny jobs, which a write for each would slow.
  void FlushUnlessBusy();
  bool has_unwritten() const { return !buffer_.empty(); }

 private:
  void Stamp();
  void ShowToObserver(const uint8_t* record, int size);
  // Buffers a record whose fields after the stamp `encode` writes: less than 512 bytes.
  template <class Encode>
  void AppendEncoded(Encode encode);

  File file_;
  ByteWriter buffer_;
  std::function<void(const proto::Event&)> observer_;
  bool broken_ = false;
  int64_t now_micros_ = 0;
  // That time, as an encoded field.
  std::array<uint8_t, 16> stamp_ = {};
  size_t stamp_size_ = 0;
  // Each write moves it on, and while it is in the future, the log is busy.
  int64_t busy_until_micros_ = 0;
};

// Reads the events from `offset` on, and gives the offset after the last whole one. A record that
// is cut short, by a crash or because it is being written, ends the log.
absl::StatusOr<uint64_t> ReadEventLog(const std::string& path, uint64_t offset,
                                      const std::function<void(const proto::Event&)>& consume);

}  // namespace minispark
