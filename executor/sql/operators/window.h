#pragma once

#include "executor/sql/expr.h"
#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

struct WindowSpec {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  std::vector<WindowCall> calls;
};

// Gives its input's rows in their order, with one more column for each call. The rows of a window
// partition must come together, sorted by `order_by`.
class WindowOperator final : public UnaryOperator {
 public:
  explicit WindowOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const WindowSpec spec_;
};

}  // namespace minispark::sql
