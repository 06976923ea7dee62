// Kernels that boil a partition down to little.
#pragma once

#include "executor/rdd/action_kernels.h"
#include "executor/rdd/combiners.h"
#include "executor/rdd/sort_kernels.h"

namespace minispark::internal {

// Gives one row for each partition: the payload's zero with every row merged in. Without
// `kHasZero` the first row takes its place, and an empty partition gives nothing.
template <class T, class A, class Merge, bool kHasZero>
class FoldKernel : public Source<A> {
 public:
  explicit FoldKernel(KernelArgs& args)
      : Source<A>(args),
        parent_(args.Parent<Source<T>>()),
        merge_(args),
        zero_(kHasZero ? std::optional(args.Next<A>()) : std::nullopt) {}

  void Compute(TaskContext& task, int partition, Sink<A>& sink) const override {
    Merge merge = merge_.For(task);
    const ComputeScope scope = task.NewScope(this->node(), partition);
    Arena text;
    std::optional<A> total = zero_;
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
      task.scope = scope;
      if constexpr (!kHasZero) {
        if (!total && !rows.empty()) {
          std::identity keep;
          total.emplace(StartCombiner<A>(text, keep, rows[0]));
          rows = rows.subspan(1);
        }
        if (!total) return;
      }
      // A local, so that the compiler can keep it in registers.
      A running = std::move(*total);
      for (const T& row : rows) MergeInto(text, merge, running, row);
      *total = std::move(running);
      if constexpr (HasViews<A>) Compact(text, *total);
    });
    if (total) sink.Push({&*total, 1});
  }

 private:
  // Frees the text of earlier totals.
  static void Compact(Arena& text, A& total) {
    if (text.used() < PageBuffer::kHugePage) return;
    Arena fresh;
    ForEachView(total, [&](std::string_view& view) { view = fresh.Copy(view); });
    text = std::move(fresh);
  }

  const Source<T>& parent_;
  const Shipped<Merge> merge_;
  const std::optional<A> zero_;
};

// The first `count` of any number of records. Of equal keys, the earlier wins.
class FirstRecords {
 public:
  struct Record {
    std::string key;
    std::string row;
  };

  FirstRecords(KeyOrder order, uint64_t count) : order_(order), count_(count) {}

  bool Wants(std::string_view key) const {
    return !has_cutoff_ || order_.Compare(key, records_[count_ - 1].key) < 0;
  }
  void Add(Record record);
  // In order.
  std::vector<Record> Take();

 private:
  void Trim();

  const KeyOrder order_;
  const uint64_t count_;
  std::vector<Record> records_;
  // The first `count_` records are in order.
  bool has_cutoff_ = false;
};

// The payload is the count, which is at least 1, and the direction. The result is the records.
template <class T, class KeyOf>
class TopKernel : public TaskKernel {
 public:
  explicit TopKernel(KernelArgs& args)
      : TaskKernel(args),
        parent_(args.Parent<Source<T>>()),
        count_(args.Next<uint64_t>()),
        order_(SortKeys<ResultOf<KeyOf, T>>::Order(args.Next<bool>())),
        key_of_(args) {}

  void Run(TaskContext& task, int partition) const override {
    FirstRecords first(order_, count_);
    ForEachKeyed(task, node(), parent_, partition, key_of_,
                 [&](std::string_view key, const T& row) {
                   if (first.Wants(key)) first.Add({std::string(key), Serialize(row)});
                 });
    Write(task.result, first.Take());
    CheckResultSize(task);
  }

 private:
  const Source<T>& parent_;
  const uint64_t count_;
  const KeyOrder order_;
  const Shipped<KeyOf> key_of_;
};

}  // namespace minispark::internal
