#include "executor/sql/formats/parquet/dictionary_choice.h"

#include <arrow/array/array_base.h>
#include <arrow/array/data.h>
#include <arrow/type.h>
#include <arrow/type_traits.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace minispark::sql {
namespace {

using Chunks = std::vector<const arrow::ArrayData*>;

// Fewer values cost too little to matter.
constexpr int64_t kFewestValues = 2048;
// Times the root of the number of values. A sample of that size expects 64 repeats at the limit.
constexpr double kSampleFactor = 8;

std::string_view BytesAt(const arrow::ArrayData& leaf, int64_t index) {
  if (const int width = leaf.type->byte_width(); width > 0) {
    return {leaf.GetValues<char>(1, (leaf.offset + index) * width), static_cast<size_t>(width)};
  }
  const auto* offsets = leaf.GetValues<int32_t>(1) + index;
  return {leaf.GetValues<char>(2, offsets[0]), static_cast<size_t>(offsets[1] - offsets[0])};
}

bool IsWorthADictionary(const Chunks& leaf) {
  int64_t values = 0;
  for (const arrow::ArrayData* chunk : leaf) values += chunk->length - chunk->GetNullCount();
  if (values < kFewestValues || leaf[0]->type->id() == arrow::Type::BOOL) return true;
  const auto size = static_cast<size_t>(kSampleFactor * std::sqrt(values));
  std::vector<size_t> sample;
  for (const arrow::ArrayData* chunk : leaf) {
    for (int64_t i = 0; i < chunk->length && sample.size() < size; ++i) {
      if (chunk->IsValid(i)) sample.push_back(std::hash<std::string_view>()(BytesAt(*chunk, i)));
    }
  }
  std::ranges::sort(sample);
  const auto distinct = static_cast<double>(size - std::ranges::unique(sample).size());
  // What the sample would show if each value came twice.
  const double limit = static_cast<double>(values) / 2;
  return distinct <= -limit * std::expm1(-static_cast<double>(size) / limit);
}

void AddLeaves(const Chunks& column, std::vector<bool>& out) {
  if (!arrow::is_nested(column[0]->type->id())) return out.push_back(IsWorthADictionary(column));
  for (size_t i = 0; i < column[0]->child_data.size(); ++i) {
    Chunks child;
    for (const arrow::ArrayData* chunk : column) child.push_back(chunk->child_data[i].get());
    AddLeaves(child, out);
  }
}

}  // namespace

std::vector<bool> LeavesWorthADictionary(const arrow::ArrayVector& chunks) {
  Chunks column;
  for (const std::shared_ptr<arrow::Array>& chunk : chunks) column.push_back(chunk->data().get());
  std::vector<bool> leaves;
  AddLeaves(column, leaves);
  return leaves;
}

}  // namespace minispark::sql
