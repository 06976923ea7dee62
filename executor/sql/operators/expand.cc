#include "executor/sql/operators/expand.h"

#include "executor/sql/evaluator.h"

namespace minispark::sql {

ExpandOperator::ExpandOperator(internal::KernelArgs& args)
    : Operator(args), input_(args.Parent<BatchSource>()), spec_(args.Next<ExpandSpec>()) {}

void ExpandOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  std::vector<Evaluator> projections(spec_.projections.begin(), spec_.projections.end());
  Pull(input_, task, partition, [&](const Batch& batch) {
    for (Evaluator& projection : projections) emit(projection.Evaluate(batch));
  });
}

}  // namespace minispark::sql
