// Operators whose partitions are made of several of their parents'.
#pragma once

#include "common/error.h"
#include "executor/rdd/group.h"
#include "executor/rdd/overflow_buffer.h"
#include "executor/rdd/partition_kernels.h"

namespace minispark::internal {

// Which partitions follow one another in a partition of a union or a coalesced RDD.
struct ConcatShape {
  std::vector<ParentPartition> Reads(int partition) const {
    std::vector<ParentPartition> reads;
    if (aligned) {
      for (int parent = 0; parent < parent_partitions.size(); ++parent)
        reads.push_back({parent, partition});
      return reads;
    }
    int64_t total = 0;
    for (const int count : parent_partitions) total += count;
    int64_t begin = total * partition / partitions;
    int64_t end = total * (partition + 1) / partitions;
    for (int parent = 0; end > 0; ++parent) {
      const int64_t count = parent_partitions[parent];
      for (int at = std::max<int64_t>(begin, 0); at < std::min(end, count); ++at)
        reads.push_back({parent, at});
      begin -= count;
      end -= count;
    }
    return reads;
  }

  std::vector<int> parent_partitions;
  int partitions = 0;
  // Partition i is that of each parent. Otherwise the parents' partitions are laid end to end and
  // dealt out evenly.
  bool aligned = false;
};

template <class T>
class ConcatKernel : public Source<T> {
 public:
  explicit ConcatKernel(KernelArgs& args)
      : Source<T>(args), parents_(args.parents), shape_(args.Next<ConcatShape>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    for (const ParentPartition read : shape_.Reads(partition)) {
      static_cast<const Source<T>*>(parents_[read.parent])->Compute(task, read.partition, sink);
    }
  }

 private:
  const std::vector<const Kernel*> parents_;
  const ConcatShape shape_;
};

template <class T, class U>
class ZipKernel : public Source<std::pair<T, U>> {
 public:
  explicit ZipKernel(KernelArgs& args)
      : Source<std::pair<T, U>>(args),
        left_(args.Parent<Source<T>>(0)),
        right_(args.Parent<Source<U>>(1)) {}

  void Compute(TaskContext& task, int partition, Sink<std::pair<T, U>>& sink) const override {
    const auto mismatch = [&] {
      return PermanentError("Zip needs equally many rows on both sides, but partition " +
                            std::to_string(partition) + " has not.");
    };
    BatchPuller<U> puller(task, right_, partition);
    std::span<const U> rights;
    Batcher<std::pair<T, U>> out(task, sink);
    left_.ForEachBatch(task, partition, [&](std::span<const T> lefts) {
      while (!lefts.empty()) {
        if (rights.empty()) rights = puller.Next();
        if (rights.empty()) throw mismatch();
        const size_t count = std::min(lefts.size(), rights.size());
        for (size_t i = 0; i < count; ++i) out.Add(lefts[i], rights[i]);
        out.Flush();
        lefts = lefts.subspan(count);
        rights = rights.subspan(count);
      }
    });
    if (!rights.empty() || !puller.Next().empty()) throw mismatch();
  }

 private:
  const Source<T>& left_;
  const Source<U>& right_;
};

// The payload is the number of the right parent's partitions. A task computes each side once.
template <class T, class U>
class CartesianKernel : public Source<std::pair<T, U>> {
 public:
  explicit CartesianKernel(KernelArgs& args)
      : Source<std::pair<T, U>>(args),
        left_(args.Parent<Source<T>>(0)),
        right_(args.Parent<Source<U>>(1)),
        right_partitions_(args.Next<int>()) {}

  void Compute(TaskContext& task, int partition, Sink<std::pair<T, U>>& sink) const override {
    OverflowBuffer buffer(task);
    ByteWriter bytes;
    size_t count = 0;
    right_.ForEachBatch(task, partition % right_partitions_, [&](std::span<const U> rows) {
      bytes.Clear();
      for (const U& row : rows) Write(bytes, row);
      buffer.Append(bytes.view());
      count += rows.size();
    });
    const Group<U> rights(count, buffer.Seal());
    Batcher<std::pair<T, U>> out(task, sink);
    left_.ForEachBatch(task, partition / right_partitions_, [&](std::span<const T> lefts) {
      for (const T& left : lefts) {
        for (U right : rights) out.Add(left, std::move(right));
      }
      out.Flush();
    });
  }

 private:
  const Source<T>& left_;
  const Source<U>& right_;
  const int right_partitions_;
};

}  // namespace minispark::internal
