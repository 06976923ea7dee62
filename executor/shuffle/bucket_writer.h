#pragma once

#include <vector>

#include "executor/shuffle/frame.h"

namespace minispark {

// Deals a map task's rows into a bucket for each reducer, within one file. Each bucket gathers a
// frame in memory and appends it when it is full, so memory is bounded and no row is written twice.
class BucketWriter {
 public:
  BucketWriter(TaskContext& task, uint32_t buckets);

  // `write(ByteWriter&)` appends one row.
  template <class Write>
  void Add(uint32_t bucket, Write&& write) {
    Pending& pending = pending_[bucket];
    write(pending.bytes);
    if (++pending.rows >= frame_bytes_ || pending.bytes.size() >= frame_bytes_) [[unlikely]] {
      Flush(bucket);
    }
  }

  // Makes the buckets the blocks of the task's map output.
  void Commit();

 private:
  struct Pending {
    ByteWriter bytes;
    uint32_t rows = 0;
  };

  void Flush(uint32_t bucket);

  TaskContext& task_;
  FrameWriter file_;
  Reservation reservation_;
  const size_t frame_bytes_;
  std::vector<Pending> pending_;
  std::vector<std::vector<Extent>> frames_;
};

}  // namespace minispark
