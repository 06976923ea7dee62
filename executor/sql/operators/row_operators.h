// The operators that keep nothing from one batch to the next. Each comment gives the payload after
// the tag.
#pragma once

#include "executor/sql/expr.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

// An operator with one parent.
class UnaryOperator : public Operator {
 public:
  explicit UnaryOperator(internal::KernelArgs& args)
      : Operator(args), input_(args.Parent<BatchSource>()) {}

 protected:
  const BatchSource& input() const { return input_; }

 private:
  const BatchSource& input_;
};

// A Batch.
class ValuesOperator final : public Operator {
 public:
  explicit ValuesOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const Batch rows_;
};

// Exprs.
class ProjectOperator final : public UnaryOperator {
 public:
  explicit ProjectOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const Exprs exprs_;
};

// The condition, and the places of the columns to pass on.
class FilterOperator final : public UnaryOperator {
 public:
  explicit FilterOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const ExprPtr condition_;
  const std::vector<int> kept_;
};

// How many rows of each partition to skip, and then to pass on, both as int64_t.
class LimitOperator final : public UnaryOperator {
 public:
  explicit LimitOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const int64_t offset_;
  const int64_t rows_;
};

// Cuts it into batches of at most `rows`.
void EmitInSlices(const Batch& batch, int rows, const Emit& emit);

}  // namespace minispark::sql
