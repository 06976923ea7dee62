// Moves rows to other partitions: those that their keys belong to, or any.
#pragma once

#include "common/error.h"
#include "common/serialization/hash.h"
#include "executor/rdd/batcher.h"
#include "executor/rdd/function.h"
#include "executor/shuffle/bucket_writer.h"
#include "executor/shuffle/shuffle_reader.h"

namespace minispark::internal {

// A partitioner other than the hash. It is a node of its own in the plan.
template <class K>
class PartitionFunction : public Kernel {
 public:
  using Kernel::Kernel;
  virtual std::function<int64_t(const K&)> For(TaskContext& task) const = 0;
};

template <class K, class F>
class CustomPartitionFunction : public PartitionFunction<K> {
 public:
  explicit CustomPartitionFunction(KernelArgs& args)
      : PartitionFunction<K>(args), function_(args) {}
  std::function<int64_t(const K&)> For(TaskContext& task) const override {
    return function_.For(task);
  }

 private:
  const Shipped<F> function_;
};

// The partitioner of a shuffle's writer: the payload's next number, and the node's second parent if
// it has one.
template <class K>
struct PartitionerSpec {
  explicit PartitionerSpec(KernelArgs& args)
      : partitions(args.Next<int>()),
        function(args.parents.size() > 1 ? &args.Parent<PartitionFunction<K>>(1) : nullptr) {}

  const int partitions;
  const PartitionFunction<K>* const function;
};

// One task's map output, by key.
template <class K>
class KeyedWriter {
 public:
  KeyedWriter(TaskContext& task, const PartitionerSpec<K>& spec)
      : partitions_(spec.partitions),
        custom_(spec.function != nullptr ? spec.function->For(task) : nullptr),
        buckets_(task, spec.partitions) {}

  template <class V>
  [[gnu::always_inline]] void Add(const K& key, const V& value, uint64_t hash) {
    buckets_.Add(custom_ ? CustomPartition(key) : PartitionOf(hash, partitions_),
                 [&](ByteWriter& out) {
                   Write(out, key);
                   Write(out, value);
                 });
  }

  template <class V>
  [[gnu::always_inline]] void Add(const K& key, const V& value) {
    Add(key, value, HashKey(key, scratch_));
  }

  void Commit() { buckets_.Commit(); }

 private:
  uint32_t CustomPartition(const K& key) {
    const int64_t partition = custom_(key);
    if (partition >= 0 && partition < partitions_) return partition;
    throw PermanentError("A partitioner gave " + std::to_string(partition) +
                         ", but the partitions are 0 to " + std::to_string(partitions_ - 1) + ".");
  }

  const uint32_t partitions_;
  const std::function<int64_t(const K&)> custom_;
  BucketWriter buckets_;
  ByteWriter scratch_;
};

template <class K, class V>
class KeyedShuffleWriter : public TaskKernel {
 public:
  explicit KeyedShuffleWriter(KernelArgs& args)
      : TaskKernel(args), parent_(args.Parent<Source<std::pair<K, V>>>()), partitioner_(args) {}

  void Run(TaskContext& task, int partition) const override {
    KeyedWriter<K> writer(task, partitioner_);
    parent_.ForEachBatch(task, partition, [&](std::span<const std::pair<K, V>> rows) {
      for (const auto& [key, value] : rows) writer.Add(key, value);
    });
    writer.Commit();
  }

 private:
  const Source<std::pair<K, V>>& parent_;
  const PartitionerSpec<K> partitioner_;
};

// Gives the rows of the partition that the payload's key belongs to, and computes no other. The
// second parent is the partitioner.
template <class K, class V>
class PartitionOfKeyKernel : public Source<std::pair<K, V>> {
 public:
  explicit PartitionOfKeyKernel(KernelArgs& args)
      : Source<std::pair<K, V>>(args),
        parent_(args.Parent<Source<std::pair<K, V>>>()),
        function_(args.Parent<PartitionFunction<K>>(1)),
        key_(args.Next<K>()) {}

  void Compute(TaskContext& task, int partition, Sink<std::pair<K, V>>& sink) const override {
    if (function_.For(task)(key_) == partition) parent_.Compute(task, partition, sink);
  }

 private:
  const Source<std::pair<K, V>>& parent_;
  const PartitionFunction<K>& function_;
  const K key_;
};

// Deals rows out in turn. Each map task starts at another reducer.
template <class T>
class RoundRobinWriter : public TaskKernel {
 public:
  explicit RoundRobinWriter(KernelArgs& args)
      : TaskKernel(args), parent_(args.Parent<Source<T>>()), partitions_(args.Next<int>()) {}

  void Run(TaskContext& task, int partition) const override {
    BucketWriter buckets(task, partitions_);
    uint32_t next = PartitionOf(HashWord(partition), partitions_);
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      for (const T& row : rows) {
        buckets.Add(next, [&](ByteWriter& out) { Write(out, row); });
        if (++next == partitions_) next = 0;
      }
    });
    buckets.Commit();
  }

 private:
  const Source<T>& parent_;
  const uint32_t partitions_;
};

// The rows that the map tasks wrote for a partition, in map order.
template <class T>
class ShuffleSource : public Source<T> {
 public:
  explicit ShuffleSource(KernelArgs& args) : Source<T>(args), stage_(args.shuffles.at(0)) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    RowDecoder<T> decoder;
    ShuffleReader(task, ShuffleRange::Reducer(stage_, partition))
        .ForEachFrame([&](const Frame& frame) {
          decoder.Decode(frame.payload(), frame.rows(), [&](auto rows) { sink.Push(rows); });
        });
  }

 private:
  const int stage_;
};

}  // namespace minispark::internal
