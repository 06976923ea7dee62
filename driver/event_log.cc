#include "driver/event_log.h"

#include <absl/time/clock.h>
#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include <iostream>

#include "common/status.h"

namespace minispark {
namespace {

constexpr std::string_view kMagic = "minispark events ";
constexpr std::string_view kHeader = "minispark events 1\n";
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

[[gnu::noinline]] void AppendInFull(const proto::TaskReport& report, EventLogWriter& log) {
  proto::Event event;
  proto::Event::TaskEnded& ended = *event.mutable_task_ended();
  ended.set_task(report.task());
  ended.set_outcome(report.outcome());
  ended.set_error(report.error());
  *ended.mutable_metrics() = report.metrics();
  *ended.mutable_cache_updates() = report.cache_updates();
  log.Append(event);
}

}  // namespace

absl::StatusOr<EventLogWriter> EventLogWriter::Create(const std::string& path) {
  EventLogWriter writer;
  MS_ASSIGN_OR_RETURN(writer.file_, File::Create(path));
  if (!writer.file_.TryLock()) return ErrnoError("lock", path);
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

[[gnu::flatten]] void EventLogWriter::AppendTaskEnded(const proto::TaskReport& report) {
  using Ended = proto::Event::TaskEnded;
  if (report.outcome() != proto::TaskReport::SUCCEEDED || !report.cache_updates().empty()) {
    return AppendInFull(report, *this);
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
  if (!broken_) {
    const absl::Status status = file_.Write(buffer_.view());
    broken_ = !status.ok();
    // Not through `stderr`, a variable that an embedded task may be swapping.
    if (broken_) std::cerr << "minispark: " + MessageOf(status) + ". The log ends here.\n";
  }
  buffer_.Clear();
}

absl::StatusOr<uint64_t> ReadEventLog(const std::string& path, uint64_t offset,
                                      const std::function<void(const proto::Event&)>& consume) {
  MS_ASSIGN_OR_RETURN(const File file, File::OpenForRead(path));
  MS_ASSIGN_OR_RETURN(const uint64_t size, file.Size());
  std::string bytes(kHeader.size(), '\0');
  if (offset == 0) {
    if (size < kHeader.size()) return 0;
    MS_RETURN_IF_ERROR(file.Read(0, bytes.data(), bytes.size()));
    if (bytes != kHeader) {
      return absl::DataLossError(absl::StrFormat(
          "%s %s.", path,
          bytes.starts_with(kMagic) ? "is from a newer minispark" : "is not an event log"));
    }
    offset = kHeader.size();
  }
  proto::Event event;
  for (uint64_t step = kStepBytes; offset < size;) {
    bytes.resize(std::min(step, size - offset));
    MS_RETURN_IF_ERROR(file.Read(offset, bytes.data(), bytes.size()));
    google::protobuf::io::CodedInputStream in(reinterpret_cast<uint8_t*>(bytes.data()),
                                              bytes.size());
    size_t used = 0;
    for (uint32_t length = 0;
         in.ReadVarint32(&length) && length <= bytes.size() - in.CurrentPosition();) {
      if (!event.ParseFromArray(bytes.data() + in.CurrentPosition(), length)) return offset + used;
      consume(event);
      in.Skip(length);
      used = in.CurrentPosition();
    }
    if (used == 0 && (bytes.size() < step || step >= 256 * kStepBytes)) break;
    if (used == 0) step *= 2;
    offset += used;
  }
  return offset;
}

}  // namespace minispark
