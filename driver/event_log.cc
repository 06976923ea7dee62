#include "driver/event_log.h"

#include <absl/time/clock.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <unistd.h>

#include <iostream>

#include "common/numbered_files.h"
#include "common/status.h"

namespace minispark {
namespace {

constexpr std::string_view kMagic = "minispark events ";
constexpr std::string_view kHeader = "minispark events 1\n";
constexpr std::string_view kLaterHeader = "minispark events 1 continued\n";
constexpr size_t kStepBytes = 1 << 20;
constexpr size_t kBufferBytes = 128 << 10;
// After a burst of this many writes, `FlushUnlessBusy` makes one in each interval.
constexpr int64_t kWriteBurst = 32;
constexpr int64_t kWriteIntervalMicros = 5000;

using google::protobuf::internal::WireFormatLite;
using Metrics = proto::TaskMetrics;

// Writes fields as the generated code does, but without its first pass for their sizes.
struct FieldWriter {
  [[gnu::always_inline]] void Number(int field, int64_t value) {
    if (value != 0) out = WireFormatLite::WriteInt64ToArray(field, value, out);
  }

  // Writes the size of what `write` adds, which must be less than 2^14 bytes, and then that.
  template <class Write>
  [[gnu::always_inline]] void Sized(Write write) {
    uint8_t* const start = ++out;
    write();
    const size_t size = out - start;
    start[-1] = size;
    if (size < 0x80) [[likely]]
      return;
    std::memmove(start + 1, start, size);
    ++out;
    google::protobuf::io::CodedOutputStream::WriteVarint32ToArray(size, start - 1);
  }

  template <class Write>
  [[gnu::always_inline]] void Message(int field, Write write) {
    out = WireFormatLite::WriteTagToArray(field, WireFormatLite::WIRETYPE_LENGTH_DELIMITED, out);
    Sized(write);
  }

  uint8_t* out;
};

[[gnu::always_inline]] inline void WriteMetrics(const Metrics& metrics, FieldWriter& writer) {
  writer.Number(Metrics::kRunMicrosFieldNumber, metrics.run_micros());
  writer.Number(Metrics::kInputRowsFieldNumber, metrics.input_rows());
  writer.Number(Metrics::kInputBytesFieldNumber, metrics.input_bytes());
  writer.Number(Metrics::kOutputRowsFieldNumber, metrics.output_rows());
  writer.Number(Metrics::kOutputBytesFieldNumber, metrics.output_bytes());
  writer.Number(Metrics::kShuffleLocalBytesFieldNumber, metrics.shuffle_local_bytes());
  writer.Number(Metrics::kShuffleRemoteBytesFieldNumber, metrics.shuffle_remote_bytes());
  writer.Number(Metrics::kShuffleWriteBytesFieldNumber, metrics.shuffle_write_bytes());
  writer.Number(Metrics::kSpillBytesFieldNumber, metrics.spill_bytes());
  writer.Number(Metrics::kPeakMemoryFieldNumber, metrics.peak_memory());
  writer.Number(Metrics::kBroadcastFetchesFieldNumber, metrics.broadcast_fetches());
  writer.Number(Metrics::kBroadcastDriverBytesFieldNumber, metrics.broadcast_driver_bytes());
  writer.Number(Metrics::kCacheMemoryBytesFieldNumber, metrics.cache_memory_bytes());
  writer.Number(Metrics::kCacheDiskBytesFieldNumber, metrics.cache_disk_bytes());
  writer.Number(Metrics::kCpuMicrosFieldNumber, metrics.cpu_micros());
  writer.Number(Metrics::kQueueMicrosFieldNumber, metrics.queue_micros());
  writer.Number(Metrics::kFetchWaitMicrosFieldNumber, metrics.fetch_wait_micros());
  writer.Number(Metrics::kShuffleReadRowsFieldNumber, metrics.shuffle_read_rows());
  writer.Number(Metrics::kShuffleWriteRowsFieldNumber, metrics.shuffle_write_rows());
}

[[gnu::noinline]] void AppendInFull(const proto::TaskReport& report, int executor,
                                    RecapKeeper& recap, EventLogWriter& log) {
  for (const proto::CacheUpdate& update : report.cache_updates()) recap.NoteBlock(executor, update);
  proto::Event event;
  proto::Event::TaskEnded& ended = *event.mutable_task_ended();
  ended.set_task(report.task());
  ended.set_outcome(report.outcome());
  ended.set_error(report.error());
  *ended.mutable_metrics() = report.metrics();
  *ended.mutable_cache_updates() = report.cache_updates();
  log.Append(event);
}

// Gives the records from `offset` on to `take`, until it refuses one, and the offset after the last
// that it took. The file may be growing, or be cut meanwhile.
template <class Take>
absl::StatusOr<uint64_t> ReadRecords(const File& file, uint64_t offset, Take take) {
  MS_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  std::string bytes;
  for (uint64_t step = kStepBytes; offset < size;) {
    bytes.resize(std::min(step, size - offset));
    MS_ASSIGN_OR_RETURN(const size_t read, file.ReadSome(offset, bytes.data(), bytes.size()));
    google::protobuf::io::CodedInputStream in(reinterpret_cast<uint8_t*>(bytes.data()), read);
    size_t used = 0;
    for (uint32_t length = 0; in.ReadVarint32(&length) && length <= read - in.CurrentPosition();) {
      if (!take(bytes.data() + in.CurrentPosition(), length)) return offset + used;
      in.Skip(length);
      used = in.CurrentPosition();
    }
    if (used == 0 && (read < step || step >= 256 * kStepBytes)) break;
    if (used == 0) step *= 2;
    offset += used;
  }
  return offset;
}

// Gives the offset after the last whole record, or 0 if a later file's recap is not whole yet.
absl::StatusOr<uint64_t> ReadOneFile(const File& file, bool is_first, uint64_t offset,
                                     const std::function<void(const proto::Event&)>& consume,
                                     const std::function<void(const proto::EventRecap&)>& begin) {
  bool recap_is_next = offset == 0 && !is_first;
  if (offset == 0) {
    const std::string_view header = is_first ? kHeader : kLaterHeader;
    std::string bytes(header.size(), '\0');
    MS_ASSIGN_OR_RETURN(offset, file.ReadSome(0, bytes.data(), bytes.size()));
    if (offset < header.size()) return 0;
    // A power failure can leave zeros in place of a new file, and those before it still count.
    if (bytes != header && !is_first) return 0;
    if (bytes != header) {
      return absl::DataLossError(absl::StrFormat(
          "%s %s.", file.path(),
          bytes.starts_with(kMagic) ? "is from a newer minispark" : "is not an event log"));
    }
  }
  proto::Event event;
  const auto take = [&](const char* record, int size) {
    if (recap_is_next) {
      proto::EventRecap recap;
      recap_is_next = !recap.ParseFromArray(record, size);
      if (!recap_is_next) begin(recap);
      return !recap_is_next;
    }
    if (!event.ParseFromArray(record, size)) return false;
    consume(event);
    return true;
  };
  MS_ASSIGN_OR_RETURN(offset, ReadRecords(file, offset, take));
  return recap_is_next ? 0 : offset;
}

}  // namespace

absl::StatusOr<EventLogWriter> EventLogWriter::Create(const std::string& path,
                                                      EventLogLimits limits) {
  EventLogWriter writer;
  writer.limits_ = limits;
  MS_ASSIGN_OR_RETURN(writer.first_file_, File::Create(path));
  if (!writer.first_file_.TryLock()) return ErrnoError("lock", path);
  writer.buffer_.Append(kHeader);
  return writer;
}

[[gnu::noinline]] void EventLogWriter::Stamp() {
  now_micros_ = absl::GetCurrentTimeNanos() / 1000;
  FieldWriter writer{stamp_.data()};
  writer.Number(proto::Event::kUnixMicrosFieldNumber, now_micros_);
  stamp_size_ = writer.out - stamp_.data();
}

void EventLogWriter::Append(proto::Event& event) {
  Stamp();
  event.set_unix_micros(now_micros_);
  if (observer_) observer_(event);
  const size_t size = event.ByteSizeLong();
  buffer_.PutVarint(size);
  event.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(buffer_.Reserve(size)));
  buffer_.Advance(size);
  if (event.has_app_started()) first_file_stub_ = std::ssize(buffer_.view());
  recap_.Note(event);
  if (buffer_.size() > kBufferBytes) Flush();
}

[[gnu::noinline]] void EventLogWriter::ShowToObserver(const uint8_t* record, int size) {
  google::protobuf::io::CodedInputStream in(record, size);
  uint32_t length = 0;
  proto::Event event;
  if (in.ReadVarint32(&length) && event.ParseFromCodedStream(&in)) observer_(event);
}

template <class Encode>
void EventLogWriter::AppendEncoded(Encode encode) {
  if (stamp_size_ == 0) Stamp();
  auto* const start = reinterpret_cast<uint8_t*>(buffer_.Reserve(1024));
  FieldWriter writer{start};
  writer.Sized([&] {
    std::memcpy(writer.out, stamp_.data(), stamp_.size());
    writer.out += stamp_size_;
    encode(writer);
  });
  buffer_.Advance(writer.out - start);
  if (observer_) ShowToObserver(start, writer.out - start);
  if (buffer_.size() > kBufferBytes) Flush();
}

[[gnu::flatten]] void EventLogWriter::AppendTaskStarted(const proto::TaskLaunch& launch,
                                                        int executor) {
  using Started = proto::Event::TaskStarted;
  AppendEncoded([&](FieldWriter& writer) {
    writer.Message(proto::Event::kTaskStartedFieldNumber, [&] {
      writer.Message(Started::kLaunchFieldNumber, [&] {
        writer.Number(proto::TaskLaunch::kTaskFieldNumber, launch.task());
        writer.Number(proto::TaskLaunch::kStageFieldNumber, launch.stage());
        writer.Number(proto::TaskLaunch::kPartitionFieldNumber, launch.partition());
        writer.Number(proto::TaskLaunch::kAttemptFieldNumber, launch.attempt());
      });
      writer.Number(Started::kExecutorFieldNumber, executor);
    });
  });
}

[[gnu::flatten]] void EventLogWriter::AppendTaskEnded(const proto::TaskReport& report,
                                                      int executor) {
  using Ended = proto::Event::TaskEnded;
  if (report.outcome() != proto::TaskReport::SUCCEEDED || !report.cache_updates().empty()) {
    return AppendInFull(report, executor, recap_, *this);
  }
  AppendEncoded([&](FieldWriter& writer) {
    writer.Message(proto::Event::kTaskEndedFieldNumber, [&] {
      writer.Number(Ended::kTaskFieldNumber, report.task());
      writer.Message(Ended::kMetricsFieldNumber, [&] { WriteMetrics(report.metrics(), writer); });
    });
  });
}

void EventLogWriter::FlushUnlessBusy() {
  if (busy_until_micros_ > now_micros_) return;
  busy_until_micros_ =
      std::max(busy_until_micros_, now_micros_ - kWriteBurst * kWriteIntervalMicros) +
      kWriteIntervalMicros;
  Flush();
}

[[gnu::noinline]] void EventLogWriter::Flush() {
  file_bytes_ += std::ssize(buffer_.view());
  WriteBuffer();
  if (file_bytes_ >= limits_.file_bytes && !broken_) StartNextFile();
}

void EventLogWriter::WriteBuffer() {
  if (!broken_) {
    const absl::Status status =
        (file_number_ == 0 ? first_file_ : later_file_).Write(buffer_.view());
    broken_ = !status.ok();
    // Not through `stderr`, a variable that an embedded task may be swapping.
    if (broken_) std::cerr << "minispark: " + MessageOf(status) + ". The log ends here.\n";
  }
  buffer_.Clear();
}

void EventLogWriter::StartNextFile() {
  const std::string& path = first_file_.path();
  absl::StatusOr<File> next = File::Create(NumberedPath(path, file_number_ + 1));
  // The next write tries again.
  if (!next.ok()) return;
  later_file_ = *std::move(next);
  ++file_number_;
  file_bytes_ = 0;
  file_times_.push_back(now_micros_);
  const bool drops = file_times_.size() > limits_.kept_files;
  if (drops) file_times_.pop_front();

  proto::EventRecap recap = recap_.Recap();
  recap.set_unix_micros(now_micros_);
  if (drops) recap.set_dropped_until_micros(file_times_.front());
  buffer_.Append(kLaterHeader);
  buffer_.PutText(recap.SerializeAsString());
  WriteBuffer();
  if (!drops) return;

  const uint64_t oldest = file_number_ - limits_.kept_files;
  unlink(NumberedPath(path, oldest).c_str());
  // In this order, so that a reader who finds the first file cut also finds the gap.
  if (oldest == 1) std::ignore = ftruncate(first_file_.fd(), first_file_stub_);
}

absl::StatusOr<uint64_t> ReadEventLog(const std::string& path, uint64_t position,
                                      const std::function<void(const proto::Event&)>& consume,
                                      const RecapConsumer& consume_recap) {
  bool after_gap = false;
  const auto begin = [&](const proto::EventRecap& recap) {
    if (consume_recap) consume_recap(recap, after_gap);
  };
  // Listed before reading: a file has its last record once the next one exists.
  const std::set<uint64_t> numbers = FileNumbers(path);
  uint64_t number = position >> kFileOffsetBits;
  uint64_t offset = position - (number << kFileOffsetBits);
  while (true) {
    const auto later = numbers.upper_bound(number);
    const absl::StatusOr<File> file = File::OpenForRead(NumberedPath(path, number));
    if (!file.ok() && (number == 0 || !absl::IsNotFound(file.status()))) return file.status();
    bool whole = false;
    if (file.ok()) {
      MS_ASSIGN_OR_RETURN(offset, ReadOneFile(*file, number == 0, offset, consume, begin));
      if (offset > 0) position = (number << kFileOffsetBits) + offset;
      whole = offset > 0 && offset == file->Size().value_or(0);
    }
    if (later == numbers.end()) return position;
    after_gap = !whole || *later != number + 1;
    number = *later;
    offset = 0;
  }
}

}  // namespace minispark
