// An application's event log: the line "minispark events 1", then proto::Event records, each after
// its length as a varint. A long log goes on in numbered files, each of which begins with a
// proto::EventRecap, and loses its oldest. The driver holds the first file's lock while it lives.
#pragma once

#include <absl/status/statusor.h>

#include <array>
#include <deque>
#include <functional>
#include <string>

#include "common/file.h"
#include "common/serialization/bytes.h"
#include "driver/event_recap.h"
#include "proto/events.pb.h"

namespace minispark {

struct EventLogLimits {
  // The bytes of events after which the log goes on in a new file.
  int64_t file_bytes = 16 << 20;
  // How many of the files after the first are kept. At least 2.
  uint64_t kept_files = 4;
};

// Not thread-safe.
class EventLogWriter {
 public:
  static absl::StatusOr<EventLogWriter> Create(const std::string& path, EventLogLimits limits = {});

  // Stamps the event with the time, and buffers it.
  void Append(proto::Event& event);
  // The same for the two events of each task, in a sixth of the time. They are stamped with the
  // time of the event before, unless `EndMoment` came between.
  void AppendTaskStarted(const proto::TaskLaunch& launch, int executor);
  void AppendTaskEnded(const proto::TaskReport& report, int executor);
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
  void WriteBuffer();
  void StartNextFile();
  void ShowToObserver(const uint8_t* record, int size);
  // Buffers a record whose fields after the stamp `encode` writes: less than 512 bytes.
  template <class Encode>
  void AppendEncoded(Encode encode);

  EventLogLimits limits_;
  File first_file_;
  // What stays of it once it is dropped: up to the end of `app_started`.
  int64_t first_file_stub_ = 0;
  // Open, and written to, if `file_number_` is above 0.
  File later_file_;
  uint64_t file_number_ = 0;
  int64_t file_bytes_ = 0;
  // When each of the later files that are kept began.
  std::deque<int64_t> file_times_;
  RecapKeeper recap_;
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

// Sees the start of each later file. `after_gap` if the events before it could not all be read.
using RecapConsumer = std::function<void(const proto::EventRecap& recap, bool after_gap)>;

// Reads the events from `position` on, which is 0 or an earlier result, and gives the position
// after the last whole one. A record that is cut short, by a crash or because it is being written,
// ends its file.
absl::StatusOr<uint64_t> ReadEventLog(const std::string& path, uint64_t position,
                                      const std::function<void(const proto::Event&)>& consume,
                                      const RecapConsumer& consume_recap = nullptr);

}  // namespace minispark
