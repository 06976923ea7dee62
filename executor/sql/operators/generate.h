#pragma once

#include "executor/sql/expr.h"
#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

// As node::Generate.
struct GenerateSpec {
  ExprPtr collection;
  bool with_position = false;
  bool inlines = false;
  bool outer = false;
  // The places of the input's columns that come before the generated ones.
  std::vector<int> kept;
};

// A row for each element of an array or entry of a map, in batches of bounded size.
class GenerateOperator final : public UnaryOperator {
 public:
  explicit GenerateOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const GenerateSpec spec_;
};

}  // namespace minispark::sql
