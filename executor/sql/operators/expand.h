#pragma once

#include "executor/sql/expr.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

struct ExpandSpec {
  std::vector<Exprs> projections;
};

// Gives each batch of its input once for each projection.
class ExpandOperator final : public Operator {
 public:
  explicit ExpandOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const BatchSource& input_;
  const ExpandSpec spec_;
};

}  // namespace minispark::sql
