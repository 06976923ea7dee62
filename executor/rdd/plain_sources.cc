#include "executor/rdd/plain_sources.h"

#include "common/status.h"
#include "common/storage/compression.h"

namespace minispark::internal {

void RangeSource::Compute(TaskContext& task, int partition, Sink<int64_t>& sink) const {
  constexpr uint64_t kBatchRows = 1024;
  const auto start_of = [&](int part) -> uint64_t {
    return static_cast<__uint128_t>(spec_.count) * part / spec_.partitions;
  };
  const uint64_t end = start_of(partition + 1);
  std::vector<int64_t> rows;
  for (uint64_t at = start_of(partition); at < end; at += rows.size()) {
    rows.resize(std::min(kBatchRows, end - at));
    // Unsigned, since the step after the last row may overflow.
    uint64_t value = spec_.start + at * spec_.step;
    for (int64_t& row : rows) row = std::exchange(value, value + spec_.step);
    task.StopIfKilled();
    task.metrics.input_rows += std::ssize(rows);
    sink.Push(rows);
  }
}

void WholeFileSource::Compute(TaskContext& task, int partition, Sink<Row>& sink) const {
  constexpr size_t kReadBytes = 1 << 20;
  ByteWriter content;
  for (const TextPiece& piece : splits_[partition]) {
    const FileInfo file{piece.path, piece.file_size, piece.file_version};
    const auto stream =
        InputOrThrow(as_text_ ? OpenContent(file, 0, file.size) : OpenStored(file, 0, file.size));
    content.Clear();
    content.Reserve(std::min<uint64_t>(file.size, kMaxRowBytes) + kReadBytes);
    while (const size_t count =
               InputOrThrow(stream->Read(content.Reserve(kReadBytes), kReadBytes))) {
      task.StopIfKilled();
      content.Advance(count);
      if (std::max<uint64_t>(content.size(), file.size) > kMaxRowBytes) {
        throw PermanentError(file.path + " is larger than the limit of 1 GiB for one row.");
      }
    }
    const Row row(file.path,
                  content.view().substr(as_text_ ? StartOfText(content.view(), file.path) : 0));
    ++task.metrics.input_rows;
    task.metrics.input_bytes += file.size;
    sink.Push({&row, 1});
  }
}

}  // namespace minispark::internal
