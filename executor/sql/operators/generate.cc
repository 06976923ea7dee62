#include "executor/sql/operators/generate.h"

#include <algorithm>

#include "executor/sql/evaluator.h"

namespace minispark::sql {
namespace {

// The rows of the next batch.
struct Picks {
  // For each: the input's row, the element, and its place in the collection.
  std::vector<uint32_t> rows;
  std::vector<uint32_t> elements;
  std::vector<int32_t> positions;
  // Those that stand in for an empty collection.
  std::vector<uint32_t> blanks;
};

Vector TakeElements(const Vector& elements, const Picks& picks) {
  if (elements.size() == 0) return Vector::Nulls(elements.type(), std::ssize(picks.rows));
  Vector taken = elements.Take(picks.elements);
  if (picks.blanks.empty()) return taken;
  taken = taken.Flatten();
  for (const uint32_t row : picks.blanks) taken.mutable_nulls()[row] = 1;
  return taken;
}

void AppendFields(const Vector& structs, std::vector<Vector>& columns) {
  Picks all;
  for (int row = 0; row < structs.size(); ++row) {
    all.elements.push_back(structs.EntryOf(row));
    if (structs.IsNull(row)) all.blanks.push_back(row);
  }
  for (size_t i = 0; i < structs.type().children().size(); ++i)
    columns.push_back(TakeElements(structs.child(i), all));
}

Batch Assemble(const GenerateSpec& spec, const Batch& kept, const Vector& collections,
               const Picks& picks) {
  Batch out = kept.Take(picks.rows);
  if (spec.with_position) {
    Vector& positions = out.columns.emplace_back(Vector::Flat(TypeId::kInt, out.rows));
    std::ranges::copy(picks.positions, positions.mutable_data<int32_t>());
    for (const uint32_t row : picks.blanks) positions.mutable_nulls()[row] = 1;
  }
  for (size_t i = 0; i < collections.type().children().size(); ++i) {
    Vector elements = TakeElements(collections.child(i), picks);
    if (spec.inlines) {
      AppendFields(elements, out.columns);
    } else {
      out.columns.push_back(std::move(elements));
    }
  }
  return out;
}

}  // namespace

GenerateOperator::GenerateOperator(internal::KernelArgs& args)
    : UnaryOperator(args), spec_(args.Next<GenerateSpec>()) {}

void GenerateOperator::Produce(TaskContext& task, int partition, const Emit& emit) const {
  Evaluator evaluator({spec_.collection});
  const int64_t batch_rows = BatchRows(task);
  Pull(input(), task, partition, [&](const Batch& batch) {
    const Vector collections = evaluator.Evaluate(batch).columns[0];
    const Batch kept = batch.Select(spec_.kept);
    const size_t limit =
        std::clamp<int64_t>(kMaxBatchBytes * batch.rows / (kept.Bytes() + 1), 1, batch_rows);
    Picks picks;
    const auto flush = [&] { emit(Assemble(spec_, kept, collections, std::exchange(picks, {}))); };
    for (int row = 0; row < batch.rows; ++row) {
      Range range = collections.IsNull(row) ? Range{} : collections.At<Range>(row);
      if (range.size == 0 && spec_.outer) {
        picks.blanks.push_back(picks.rows.size());
        range = {0, 1};
      }
      for (uint32_t i = 0; i < range.size; ++i) {
        picks.rows.push_back(row);
        picks.elements.push_back(range.offset + i);
        picks.positions.push_back(static_cast<int32_t>(i));
        if (picks.rows.size() == limit) flush();
      }
    }
    if (!picks.rows.empty()) flush();
  });
}

}  // namespace minispark::sql
