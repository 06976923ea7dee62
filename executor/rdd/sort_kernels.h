// The typed ends of a sort: rows and keys become bytes, and bytes rows again.
#pragma once

#include "common/serialization/order.h"
#include "executor/rdd/row_kernels.h"
#include "executor/rdd/shuffle_kernels.h"
#include "executor/shuffle/sorted_runs.h"

namespace minispark::internal {

// A key as bytes, and the order of those bytes.
template <class K>
struct SortKeys {
  static constexpr bool kSelfOrdered = AnyWithin<IsSelfOrdered, K>();

  static KeyOrder Order(bool descending) {
    if constexpr (kSelfOrdered) {
      return {descending, [](std::string_view a, std::string_view b) {
                return Compare(Deserialize<K>(a), Deserialize<K>(b));
              }};
    } else {
      return {descending};
    }
  }

  // The result views the key or `scratch`.
  static std::string_view Encode(const K& key, ByteWriter& scratch) {
    if constexpr (Text<K>) {
      return key;
    } else {
      scratch.Clear();
      if constexpr (kSelfOrdered) {
        Write(scratch, key);
      } else {
        WriteSortKey(scratch, key);
      }
      return scratch.view();
    }
  }
};

// A record knows its length, so a text needs none of its own.
template <class T>
std::string_view EncodeRecord(const T& row, ByteWriter& scratch) {
  if constexpr (Text<T>) {
    return row;
  } else {
    scratch.Clear();
    Write(scratch, row);
    return scratch.view();
  }
}

template <class T>
T DecodeRecord(std::string_view bytes) {
  if constexpr (Text<T>) {
    return T(bytes);
  } else {
    return Deserialize<T>(bytes);
  }
}

struct SortShape {
  int maps = 0;
  int reducers = 0;
  bool descending = false;
};

// Calls `add(key bytes, row)` for each row of a partition.
template <class T, class KeyOf, class Add>
void ForEachKeyed(TaskContext& task, int node, const Source<T>& source, int partition,
                  const Shipped<KeyOf>& shipped, Add add) {
  KeyOf key_of = shipped.For(task);
  const ComputeScope scope = task.NewScope(node, partition);
  ViewGuard<T> guard(task);
  ByteWriter key_bytes;
  source.ForEachBatch(task, partition, [&](std::span<const T> rows) {
    task.scope = scope;
    for (const T& row : rows) {
      const auto& result = std::invoke(key_of, row);
      const auto& key = ToRow(result);
      guard.StartRow();
      guard.Check(row, key);
      add(SortKeys<ResultOf<KeyOf, T>>::Encode(key, key_bytes), row);
    }
  });
}

template <class T>
SortedBatchHandler DecodeInto(Batcher<T>& out) {
  return [&out](std::span<const SortRecord> records, std::span<const uint64_t> order) {
    for (const uint64_t index : order) out.Add(DecodeRecord<T>(records[index].row()));
    out.Flush();
  };
}

template <class T, class KeyOf>
class SortWriter : public TaskKernel {
 public:
  explicit SortWriter(KernelArgs& args)
      : TaskKernel(args),
        parent_(args.Parent<Source<T>>()),
        shape_(args.Next<SortShape>()),
        key_of_(args) {}

  void Run(TaskContext& task, int partition) const override {
    SortedRunWriter writer(task, SortKeys<ResultOf<KeyOf, T>>::Order(shape_.descending),
                           shape_.maps, shape_.reducers);
    ByteWriter scratch;
    ForEachKeyed(
        task, node(), parent_, partition, key_of_,
        [&](std::string_view key, const T& row) { writer.Add(key, EncodeRecord(row, scratch)); });
    writer.Commit();
  }

 private:
  const Source<T>& parent_;
  const SortShape shape_;
  const Shipped<KeyOf> key_of_;
};

// Sorts each partition alone.
template <class T, class KeyOf>
class LocalSortKernel : public Source<T> {
 public:
  explicit LocalSortKernel(KernelArgs& args)
      : Source<T>(args),
        parent_(args.Parent<Source<T>>()),
        order_(SortKeys<ResultOf<KeyOf, T>>::Order(args.Next<bool>())),
        key_of_(args) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    SortedRunWriter sorter(task, order_);
    ByteWriter scratch;
    ForEachKeyed(
        task, this->node(), parent_, partition, key_of_,
        [&](std::string_view key, const T& row) { sorter.Add(key, EncodeRecord(row, scratch)); });
    Batcher<T> out(task, sink);
    sorter.Merge(DecodeInto(out));
  }

 private:
  const Source<T>& parent_;
  const KeyOrder order_;
  const Shipped<KeyOf> key_of_;
};

// The payload is the direction, and the bounds that the driver chose.
template <class T, class K>
class SortedSource : public Source<T> {
 public:
  explicit SortedSource(KernelArgs& args)
      : Source<T>(args),
        stage_(args.shuffles.at(0)),
        order_(SortKeys<K>::Order(args.Next<bool>())),
        bounds_(args.Next<std::vector<std::string>>()) {}

  void Compute(TaskContext& task, int partition, Sink<T>& sink) const override {
    Batcher<T> out(task, sink);
    MergeSortedRuns(task, stage_, order_, bounds_, partition, DecodeInto(out));
  }

 private:
  const int stage_;
  const KeyOrder order_;
  const std::vector<std::string> bounds_;
};

// The partitioner of a sorted RDD. It has the payload of its SortedSource.
template <class K>
class RangePartitionFunction : public PartitionFunction<K> {
 public:
  explicit RangePartitionFunction(KernelArgs& args)
      : PartitionFunction<K>(args),
        order_(SortKeys<K>::Order(args.Next<bool>())),
        bounds_(args.Next<std::vector<std::string>>()) {}

  std::function<int64_t(const K&)> For(TaskContext& /*task*/) const override {
    return [this, scratch = std::make_shared<ByteWriter>()](const K& key) {
      const auto before = [this](std::string_view a, std::string_view b) {
        return order_.Compare(a, b) < 0;
      };
      return std::upper_bound(bounds_.begin(), bounds_.end(), SortKeys<K>::Encode(key, *scratch),
                              before) -
             bounds_.begin();
    };
  }

 private:
  const KeyOrder order_;
  const std::vector<std::string> bounds_;
};

}  // namespace minispark::internal
