#pragma once

#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

struct RankFilterSpec {
  Exprs partition_by;
  std::vector<SortKey> order_by;
  int most_rank = 1;
  // Whether equal rows take up one rank, as for dense_rank.
  bool is_dense = false;
};

// Goes before the shuffle and the sort of a window of which only the first ranks are wanted. It
// drops many of the rows that rank later, and never one of the others.
class RankFilterOperator final : public UnaryOperator {
 public:
  explicit RankFilterOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const RankFilterSpec spec_;
};

}  // namespace minispark::sql
