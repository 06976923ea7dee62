#include "driver/event_log.h"

#include <absl/time/clock.h>
#include <google/protobuf/io/coded_stream.h>

#include "common/status.h"

namespace minispark {
namespace {

constexpr std::string_view kMagic = "minispark events ";
constexpr std::string_view kHeader = "minispark events 1\n";
constexpr size_t kStepBytes = 1 << 20;

}  // namespace

absl::StatusOr<EventLogWriter> EventLogWriter::Create(const std::string& path) {
  EventLogWriter writer;
  MS_ASSIGN_OR_RETURN(writer.file_, File::Create(path));
  if (!writer.file_.TryLock()) return ErrnoError("lock", path);
  writer.buffer_.Append(kHeader);
  return writer;
}

void EventLogWriter::Append(proto::Event& event) {
  event.set_unix_micros(absl::GetCurrentTimeNanos() / 1000);
  if (observer_) observer_(event);
  const size_t size = event.ByteSizeLong();
  buffer_.PutVarint(size);
  event.SerializeWithCachedSizesToArray(reinterpret_cast<uint8_t*>(buffer_.Reserve(size)));
  buffer_.Advance(size);
  if (buffer_.size() > kStepBytes / 8) Flush();
}

void EventLogWriter::Flush() {
  if (!broken_) {
    const absl::Status status = file_.Write(buffer_.view());
    broken_ = !status.ok();
    if (broken_) absl::FPrintF(stderr, "minispark: %s. The log ends here.\n", status.message());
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
