#pragma once

#include "executor/rdd/batcher.h"

namespace minispark::internal {

// The serialized rows of a parallelized collection. Small ones ride in the plan. Large ones stay on
// the driver as a blob, of which each task reads its own slice.
struct CollectionSlices {
  // `storage` may be used to hold the result.
  std::string_view BytesOf(TaskContext& task, int partition, std::string& storage) const;
  uint64_t RowsBefore(int partition) const {
    return static_cast<__uint128_t>(rows) * partition / (offsets.size() - 1);
  }

  uint64_t rows = 0;
  // Where each partition starts, and the end.
  std::vector<uint64_t> offsets;
  std::optional<int64_t> blob;
  std::string_view inline_bytes;
};

template <class T>
class CollectionSource : public Source<T> {
 public:
  explicit CollectionSource(KernelArgs& args)
      : Source<T>(args), slices_(args.Next<CollectionSlices>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    const uint64_t rows = slices_.RowsBefore(partition + 1) - slices_.RowsBefore(partition);
    std::string storage;
    task.metrics.input_rows += rows;
    RowDecoder<T>().Decode(slices_.BytesOf(task, partition, storage), rows, [&](auto batch) {
      task.StopIfKilled();
      sink.Push(batch);
    });
  }

 private:
  const CollectionSlices slices_;
};

}  // namespace minispark::internal
