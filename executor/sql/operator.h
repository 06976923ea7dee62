// A SQL operator is a kernel of the RDD runtime whose rows are batches.
#pragma once

#include <functional>

#include "common/columnar/vector.h"
#include "executor/kernel.h"

namespace minispark::sql {

using BatchSource = internal::Source<Batch>;
// It may keep the batch.
using Emit = std::function<void(const Batch&)>;

// Where an operator's rows and time are added up. Every operator's payload starts with one.
struct OperatorTag {
  // Negative for nowhere.
  int64_t accumulator = -1;
  int32_t index = 0;
};

// What one run of an operator reports.
struct OperatorCost {
  int32_t index = 0;
  int64_t rows = 0;
  // With its inputs in the same stage, and without what takes its rows.
  int64_t nanos = 0;
};

class Operator : public BatchSource {
 public:
  explicit Operator(internal::KernelArgs& args) : Source(args), tag_(args.Next<OperatorTag>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<Batch>& sink) const final;

 protected:
  // `emit` drops empty batches, and throws StopCompute when no more are wanted.
  virtual void Produce(TaskContext& task, int partition, const Emit& emit) const = 0;

 private:
  const OperatorTag tag_;
};

void Pull(const BatchSource& input, TaskContext& task, int partition, const Emit& consume);

// How many rows a new batch should have at most: spark.sql.batchRows.
int BatchRows(const TaskContext& task);

}  // namespace minispark::sql
