#include "executor/sql/operators/expand.h"

#include "executor/sql/evaluator.h"

namespace minispark::sql {

ExpandOperator::ExpandOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<ExpandSpec>()) {}

void ExpandOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  std::vector<Evaluator> projections(spec_.projections.begin(), spec_.projections.end());
  Pull(input(), task, partition, [&](const Batch& batch) {
    for (Evaluator& projection : projections) emit(projection.Evaluate(batch));
  });
}

}  // namespace minispark::sql
