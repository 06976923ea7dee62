// Aggregation by key: partly before a shuffle, and wholly after it.
#pragma once

#include "executor/rdd/combine_table.h"
#include "executor/rdd/combiners.h"
#include "executor/rdd/shuffle_kernels.h"
#include "executor/shuffle/sorted_runs.h"

namespace minispark::internal {

// Adds rows to a table, calling `make_room()` to empty it whenever memory is refused.
template <class K, class C, class V, class Create, class Merge, class MakeRoom>
void CombineRows(CombineTable<K, C>& table, std::span<const std::pair<K, V>> rows, Create& create,
                 Merge& merge, MakeRoom&& make_room) {
  while (!rows.empty()) {
    const auto step = rows.first(std::min(rows.size(), table.step_rows()));
    while (!table.MakeRoom(step)) make_room();
    table.Add(
        step, [&](const auto& row) { return StartCombiner<C>(table.text(), create, row.second); },
        [&](C& combiner, const auto& row) {
          MergeInto(table.text(), merge, combiner, row.second);
        });
    rows = rows.subspan(step.size());
  }
}

// Whether a table that has made `entries` out of `rows` is worth growing. Among d equally common
// keys, about entries / 2d of the rows so far were repeats; the bar is set for d of 4 million.
inline bool CombiningPays(size_t rows, size_t entries) {
  constexpr size_t kTrialEntries = 1 << 17;
  constexpr double kTwiceDistinct = 8e6;
  return entries < kTrialEntries ||
         static_cast<double>(rows - entries) / rows >= std::min(0.4, entries / kTwiceDistinct);
}

// Writes a shuffle of (key, combiner), combining what it can on the way.
template <class K, class V, class C, class Create, class Merge>
class CombiningWriter : public TaskKernel {
 public:
  explicit CombiningWriter(KernelArgs& args)
      : TaskKernel(args),
        parent_(args.Parent<Source<std::pair<K, V>>>()),
        partitioner_(args),
        create_(args),
        merge_(args) {}

  void Run(TaskContext& task, int partition) const override {
    Create create = create_.For(task);
    Merge merge = merge_.For(task);
    const ComputeScope scope = task.NewScope(node(), partition);
    KeyedWriter<K> writer(task, partitioner_);
    CombineTable<K, C> table(task, node());
    size_t rows_in_table = 0;
    bool combining = true;
    const auto write_table = [&] {
      table.ForEach(
          [&](const K& key, const C& value, uint64_t hash) { writer.Add(key, value, hash); });
    };

    parent_.ForEachBatch(task, partition, [&](std::span<const std::pair<K, V>> rows) {
      task.scope = scope;
      if (!combining) {
        for (const auto& [key, value] : rows) {
          writer.Add(key, StartCombiner<C>(table.text(), create, value));
        }
        table.text().Clear();
        return;
      }
      CombineRows(table, rows, create, merge, [&] {
        // A table that memory keeps small must earn its cost within that size.
        combining = rows_in_table > table.size() + table.size() / 4;
        write_table();
        table.Clear();
        rows_in_table = 0;
      });
      rows_in_table += rows.size();
      combining = combining && CombiningPays(rows_in_table, table.size());
      if (!combining) {
        write_table();
        table.Clear(/*free_slots=*/true);
      }
    });
    write_table();
    writer.Commit();
  }

 private:
  const Source<std::pair<K, V>>& parent_;
  const PartitionerSpec<K> partitioner_;
  const Shipped<Create> create_;
  const Shipped<Merge> merge_;
};

// Combines all rows of each key. Whenever memory is refused, it empties its table into an external
// sort, and in the end merges the combiners that come out side by side.
template <class K, class C>
class Aggregator {
 public:
  Aggregator(TaskContext& task, uint64_t seed) : task_(task), table_(task, seed) {}

  template <class V, class Create, class Merge>
  void Add(std::span<const std::pair<K, V>> rows, Create& create, Merge& merge) {
    CombineRows(table_, rows, create, merge, [this] { Spill(); });
  }

  template <class MergeCombiners>
  void Finish(MergeCombiners& merge, Batcher<std::pair<K, C>>& out) {
    if (spill_) {
      Spill();
      table_.Clear(/*free_slots=*/true);
      MergeSpill(merge, out);
    } else {
      table_.ForEachInOrder([&](K&& key, C& value) { out.Add(std::move(key), std::move(value)); });
    }
    out.Flush();
  }

 private:
  void Spill() {
    if (!spill_) spill_.emplace(task_, KeyOrder(), SortedRunWriter::kSpill);
    SpillKeys<K> keys;
    ByteWriter bytes;
    table_.ForEach([&](const K& key, const C& value, uint64_t) {
      bytes.Clear();
      Write(bytes, value);
      spill_->Add(keys.Encode(key), bytes.view());
    });
    table_.Clear();
  }

  template <class MergeCombiners>
  void MergeSpill(MergeCombiners& merge, Batcher<std::pair<K, C>>& out) {
    const Emit<std::pair<K, C>> emit(out);
    std::identity keep;
    Arena text;
    std::string_view key;
    std::optional<C> combiner;
    const auto end_key = [&] {
      if (combiner) emit({SpillKeys<K>::Decode(key), *std::exchange(combiner, std::nullopt)});
      text.Clear();
    };
    spill_->Merge([&](std::span<const SortRecord> records, std::span<const uint64_t> order) {
      ForEachInOrder(records, order, [&](const SortRecord& record) {
        const C part = Deserialize<C>(record.row());
        if (combiner && record.key() == key) return MergeInto(text, merge, *combiner, part);
        end_key();
        key = text.Copy(record.key());
        combiner.emplace(StartCombiner<C>(text, keep, part));
      });
    });
    end_key();
  }

  TaskContext& task_;
  CombineTable<K, C> table_;
  std::optional<SortedRunWriter> spill_;
};

// Aggregates a partition that holds all rows of its keys.
template <class K, class V, class C, class Create, class Merge, class MergeCombiners>
class AggregateKernel : public Source<std::pair<K, C>> {
 public:
  explicit AggregateKernel(KernelArgs& args)
      : Source<std::pair<K, C>>(args),
        parent_(args.Parent<Source<std::pair<K, V>>>()),
        create_(args),
        merge_(args),
        merge_combiners_(args) {}

  void Compute(TaskContext& task, int partition, Sink<std::pair<K, C>>& sink) const override {
    Create create = create_.For(task);
    Merge merge = merge_.For(task);
    MergeCombiners merge_combiners = merge_combiners_.For(task);
    const ComputeScope scope = task.NewScope(this->node(), partition);
    Aggregator<K, C> aggregator(task, this->node());
    parent_.ForEachBatch(task, partition, [&](std::span<const std::pair<K, V>> rows) {
      task.scope = scope;
      aggregator.Add(rows, create, merge);
    });
    task.scope = scope;
    Batcher<std::pair<K, C>> out(task, sink);
    aggregator.Finish(merge_combiners, out);
  }

 private:
  const Source<std::pair<K, V>>& parent_;
  const Shipped<Create> create_;
  const Shipped<Merge> merge_;
  const Shipped<MergeCombiners> merge_combiners_;
};

}  // namespace minispark::internal
