#include "executor/shuffle/bucket_writer.h"

#include <algorithm>

#include "common/serialization/hash.h"
#include "common/units.h"

namespace minispark {
namespace {

// With few buckets, all their frames fit the cache. With many, frames stay worth a read.
size_t FrameBytes(int64_t memory, uint32_t buckets) {
  const int64_t in_cache = std::clamp<int64_t>(kMiB / buckets, 16 * kKiB, 128 * kKiB);
  return std::clamp<int64_t>(memory / 4 / buckets, 512, in_cache);
}

}  // namespace

BucketWriter::BucketWriter(TaskContext& task, uint32_t buckets)
    : task_(task),
      file_(FrameWriter::ForShuffle(task)),
      reservation_(task.memory),
      frame_bytes_(FrameBytes(reservation_.limit(), buckets)),
      pending_(buckets),
      frames_(buckets) {
  reservation_.Resize(frame_bytes_ * buckets);
}

void BucketWriter::Flush(uint32_t bucket) {
  Pending& pending = pending_[bucket];
  frames_[bucket].push_back(file_.Append(pending.bytes.view(), pending.rows));
  task_.map_output_digest += internal::HashWord(file_.digest() + bucket);
  task_.metrics.shuffle_write_rows += std::exchange(pending.rows, 0);
  pending.bytes.Clear();
  if (pending.bytes.capacity() > 4 * frame_bytes_) pending.bytes = ByteWriter();
}

void BucketWriter::Commit() {
  for (uint32_t bucket = 0; bucket < frames_.size(); ++bucket) {
    if (pending_[bucket].rows > 0) Flush(bucket);
    const std::vector<Extent>& frames = frames_[bucket];
    if (frames.empty()) continue;
    BlockEntry block{.reducer = bucket, .extent = frames.front()};
    for (const Extent frame : frames) block.bytes += frame.length;
    if (frames.size() > 1) {
      block.extent = file_.Append(
          {reinterpret_cast<const char*>(frames.data()), frames.size() * sizeof(Extent)},
          frames.size());
      block.bytes += block.extent.length;
    }
    task_.map_output.push_back(block);
  }
  file_.Close();
}

}  // namespace minispark
