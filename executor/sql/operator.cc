#include "executor/sql/operator.h"

#include <absl/cleanup/cleanup.h>

#include <chrono>

#include "common/sql_settings.h"
#include "executor/environment.h"
#include "executor/sql/partition_scope.h"
#include "executor/sql/stage_shared.h"

namespace minispark::sql {
namespace {

struct CostCell : AccumulatorCell {
  std::string Serialize() const override { return internal::Serialize(cost); }

  OperatorCost cost;
};

// Adds the time of its scope to a total, or takes it off.
auto Timing(int64_t& total, int sign) {
  return absl::Cleanup([&total, sign, start = std::chrono::steady_clock::now()] {
    total += sign * std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  });
}

}  // namespace

void Operator::Compute(TaskContext& task, int partition, internal::Sink<Batch>& sink) const {
  DropSharedOfOtherStages(task);
  auto cell = std::make_unique<CostCell>();
  cell->accumulator = tag_.accumulator;
  cell->scope = task.NewScope(node(), partition);
  OperatorCost& cost = cell->cost = {tag_.index};
  if (tag_.accumulator >= 0) task.accumulator_cells.push_back(std::move(cell));
  const auto whole = Timing(cost.nanos, +1);
  const PartitionScope scope(partition);
  Produce(task, partition, [&](const Batch& batch) {
    task.StopIfKilled();
    if (batch.rows == 0) return;
    cost.rows += batch.rows;
    const auto downstream = Timing(cost.nanos, -1);
    sink.Push({&batch, 1});
  });
}

void Pull(const BatchSource& input, TaskContext& task, int partition, const Emit& consume) {
  input.ForEachBatch(task, partition, [&](std::span<const Batch> batches) {
    for (const Batch& batch : batches) consume(batch);
  });
}

int BatchRows(const TaskContext& task) {
  return static_cast<int>(task.env.config.Number(settings::kBatchRows));
}

}  // namespace minispark::sql
