#include "executor/sql/operators/row_operators.h"

#include "executor/sql/batch_size.h"
#include "executor/sql/evaluator.h"

namespace minispark::sql {

void EmitInSlices(const Batch& batch, int rows, const Emit& emit) {
  for (int begin = 0; begin < batch.rows; begin += rows)
    emit(batch.Slice(begin, std::min(rows, batch.rows - begin)));
}

ValuesOperator::ValuesOperator(internal::KernelArgs& args)
    : Operator(args), rows_(args.Next<Batch>()) {}

void ValuesOperator::Produce(TaskContext& task, int /*partition*/, const Emit& emit) const {
  EmitInSlices(rows_, BatchRows(task), emit);
}

ProjectOperator::ProjectOperator(internal::KernelArgs& args)
    : UnaryOperator(args), exprs_(args.Next<Exprs>()) {}

void ProjectOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  Evaluator evaluator(exprs_);
  // Computed texts and collections may be of any size, so each slice tells how long the next may
  // be.
  constexpr int kFirstSliceRows = 16;
  std::vector<int> growing;
  for (int place = 0; place < std::ssize(exprs_); ++place) {
    const Expr& expr = *exprs_[place];
    if (expr.kind != Expr::Kind::kColumn && expr.type.layout() >= Layout::kText)
      growing.push_back(place);
  }
  int64_t most_rows = kFirstSliceRows;
  Pull(input(), task, partition, [&](const Batch& batch) {
    if (growing.empty()) return emit(evaluator.Evaluate(batch));
    for (int done = 0; done < batch.rows;) {
      const int rows = static_cast<int>(std::min<int64_t>(most_rows, batch.rows - done));
      const Batch out = evaluator.Evaluate(rows == batch.rows ? batch : batch.Slice(done, rows));
      most_rows = RowsThatFit(out.Select(growing));
      done += rows;
      emit(out);
    }
  });
}

FilterOperator::FilterOperator(internal::KernelArgs& args)
    : UnaryOperator(args), condition_(args.Next<ExprPtr>()), kept_(args.Next<std::vector<int>>()) {}

void FilterOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  Predicate predicate(condition_);
  Pull(input(), task, partition, [&](const Batch& batch) {
    const Indexes rows = predicate.Select(batch);
    if (!rows.empty())
      emit(rows.size() == batch.rows ? batch.Select(kept_) : batch.Select(kept_).Take(rows));
  });
}

LimitOperator::LimitOperator(internal::KernelArgs& args)
    : UnaryOperator(args), offset_(args.Next<int64_t>()), rows_(args.Next<int64_t>()) {}

void LimitOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  int64_t to_skip = offset_;
  int64_t wanted = rows_;
  bool is_satisfied = wanted == 0;
  try {
    if (is_satisfied) return;
    Pull(input(), task, partition, [&](const Batch& batch) {
      const int skipped = static_cast<int>(std::min<int64_t>(to_skip, batch.rows));
      const int taken = static_cast<int>(std::min<int64_t>(wanted, batch.rows - skipped));
      to_skip -= skipped;
      wanted -= taken;
      emit(batch.Slice(skipped, taken));
      is_satisfied = wanted == 0;
      if (is_satisfied) throw StopCompute();
    });
  } catch (const StopCompute&) {
    if (!is_satisfied) throw;
  }
}

}  // namespace minispark::sql
