#include "executor/sql/operators/sort.h"

#include <numeric>

#include "executor/sql/operators/key_maker.h"
#include "executor/sql/operators/sorter.h"

namespace minispark::sql {
namespace {

void Feed(const BatchSource& input, TaskContext& task, int partition, const SortSpec& spec,
          SortedRunWriter& sorter) {
  KeyMaker maker(spec.keys);
  Pull(input, task, partition,
       [&](const Batch& batch) { AddRecords(batch, maker.KeysOf(batch), sorter); });
}

// The first `count` rows by the last column.
Batch Least(const Batch& rows, int count) {
  const Text* keys = rows.columns.back().data<Text>();
  std::vector<uint32_t> order(rows.rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](uint32_t a, uint32_t b) { return keys[a] < keys[b]; });
  return rows.Take(Indexes(order).first(std::min(count, rows.rows)));
}

}  // namespace

SortOperator::SortOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<SortSpec>()) {}

void SortOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  SortedRunWriter sorter(task, {});
  Feed(input(), task, partition, spec_, sorter);
  RecordDecoder decoder(task, spec_.types, /*keeps_keys=*/false, emit);
  sorter.Merge(decoder.handler());
  decoder.Flush();
}

TopOperator::TopOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<SortSpec>()), rows_(args.Next<int>()) {}

void TopOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  KeyMaker maker(spec_.keys);
  Reservation reservation(task.memory);
  // With their keys as a last column.
  BatchBuilder candidates;
  std::optional<std::string> last_key;
  std::vector<uint32_t> better;
  Pull(input(), task, partition, [&](Batch batch) {
    const Vector& keys = batch.columns.emplace_back(maker.KeysOf(batch));
    better.clear();
    for (int row = 0; row < batch.rows; ++row) {
      if (!last_key || keys.data<Text>()[row].view() < *last_key) better.push_back(row);
    }
    candidates.Append(batch.Take(better));
    reservation.Resize(std::max(reservation.bytes(), 2 * candidates.bytes()));
    if (candidates.rows() < 2 * rows_) return;
    const Batch least = Least(candidates.Finish(), rows_);
    last_key = least.columns.back().At<Text>(rows_ - 1).view();
    candidates.Append(least);
  });
  if (candidates.rows() == 0) return;
  Batch least = Least(candidates.Finish(), rows_);
  least.columns.pop_back();
  EmitInSlices(least, BatchRows(task), emit);
}

SortWriter::SortWriter(internal::KernelArgs& args)
    : TaskKernel(args),
      input_(args.Parent<BatchSource>()),
      spec_(args.Next<SortSpec>()),
      maps_(args.Next<int>()),
      reducers_(args.Next<int>()) {}

void SortWriter::Run(TaskContext& task, int partition) const {
  SortedRunWriter sorter(task, {}, maps_, reducers_);
  Feed(input_, task, partition, spec_, sorter);
  sorter.Commit();
}

SortReader::SortReader(internal::KernelArgs& args)
    : Operator(args),
      stage_(args.shuffles.at(0)),
      types_(args.Next<std::vector<Type>>()),
      bounds_(args.Next<std::vector<std::string>>()) {}

void SortReader::Produce(TaskContext& task, int partition, const Emit& emit) const {
  RecordDecoder decoder(task, types_, /*keeps_keys=*/false, emit);
  MergeSortedRuns(task, stage_, {}, bounds_, partition, decoder.handler());
  decoder.Flush();
}

}  // namespace minispark::sql
