// The typed ends of a sort: rows and keys become bytes, and bytes rows again.
#pragma once

#include "common/serialization/order.h"
#include "executor/rdd/row_kernels.h"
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

template <class T, class KeyOf>
class SortWriter : public TaskKernel {
 public:
  explicit SortWriter(KernelArgs& args)
      : TaskKernel(args),
        parent_(args.Parent<Source<T>>()),
        shape_(args.Next<SortShape>()),
        key_of_(args) {}

  void Run(TaskContext& task, int partition) const override {
    using Keys = SortKeys<ResultOf<KeyOf, T>>;
    KeyOf key_of = key_of_.For(task);
    const ComputeScope scope = task.NewScope(node(), partition);
    SortedRunWriter writer(task, Keys::Order(shape_.descending), shape_.maps, shape_.reducers);
    ViewGuard<T> guard(task);
    ByteWriter key_bytes;
    ByteWriter row_bytes;
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      task.scope = scope;
      for (const T& row : rows) {
        const auto& result = std::invoke(key_of, row);
        const auto& key = ToRow(result);
        guard.StartRow();
        guard.Check(row, key);
        writer.Add(Keys::Encode(key, key_bytes), EncodeRecord(row, row_bytes));
      }
    });
    writer.Commit();
  }

 private:
  const Source<T>& parent_;
  const SortShape shape_;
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
    MergeSortedRuns(task, stage_, order_, bounds_, partition, [&](auto records, auto order) {
      for (const uint64_t index : order) out.Add(DecodeRecord<T>(records[index].row()));
      out.Flush();
    });
  }

 private:
  const int stage_;
  const KeyOrder order_;
  const std::vector<std::string> bounds_;
};

}  // namespace minispark::internal
