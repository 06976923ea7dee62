#pragma once

#include "executor/sql/expr.h"
#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

struct ExpandSpec {
  std::vector<Exprs> projections;
};

// Gives each batch of its input once for each projection.
class ExpandOperator final : public UnaryOperator {
 public:
  explicit ExpandOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const ExpandSpec spec_;
};

}  // namespace minispark::sql
