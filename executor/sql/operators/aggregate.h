#pragma once

#include "executor/sql/operators/row_operators.h"

namespace minispark::sql {

struct AggregateSpec {
  enum class Phase : uint8_t {
    // From rows to keys and states. A key may come out several times.
    kPartial,
    // From those to keys and results.
    kFinal,
    // From rows to keys and results, where a partition has all rows of its keys.
    kWhole,
  };

  Phase phase = Phase::kWhole;
  // In the final phase, only the types of these expressions count.
  Exprs keys;
  std::vector<AggregateCall> calls;
};

// When its table outgrows memory, the partial phase passes it on, and the others spill it in parts.
class AggregateOperator final : public UnaryOperator {
 public:
  explicit AggregateOperator(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const AggregateSpec spec_;
};

}  // namespace minispark::sql
