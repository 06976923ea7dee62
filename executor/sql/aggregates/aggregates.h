// What the families of aggregate functions give to their table in resolve.cc.
#pragma once

#include <optional>

#include "executor/sql/aggregator.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {

std::optional<FunctionKind> FindAggregateOrWindowFunction(const std::string& name);
std::vector<std::string> AggregateAndWindowFunctionNames();

// For `name(args) WITHIN GROUP (ORDER BY order)`. The caller makes the result DISTINCT.
AggregateCall ResolveOrderedAggregate(const std::string& name, const Exprs& args,
                                      const std::vector<SortKey>& order, bool distinct,
                                      const Config& config);

class FunctionRegistry;
// The scalar functions on what the sketch aggregates give.
void RegisterHllFunctions(FunctionRegistry& registry);
void RegisterThetaFunctions(FunctionRegistry& registry);
void RegisterKllFunctions(FunctionRegistry& registry);

struct Binding;
AggregateCall ResolveThetaAggregate(Binding& call);
AggregateCall ResolveKllAggregate(Binding& call);

using AggregatorPtr = std::unique_ptr<Aggregator>;

AggregatorPtr MakeCount(const AggregateCall& call);
// sum and avg, with their variants.
AggregatorPtr MakeSum(const AggregateCall& call);
// min, max and the bit_ functions.
AggregatorPtr MakeFold(const AggregateCall& call);
// Those that keep the value of one row: first, last, min_by and max_by.
AggregatorPtr MakeChooser(const AggregateCall& call);
// Variances, correlations and the like.
AggregatorPtr MakeMoments(const AggregateCall& call);
// Those that keep all values: collect_list, collect_set, percentile, mode and the like.
AggregatorPtr MakeCollector(const AggregateCall& call);
AggregatorPtr MakeApproximatePercentile(const AggregateCall& call);
AggregatorPtr MakeListAgg(const AggregateCall& call);
AggregatorPtr MakeHistogram(const AggregateCall& call);
AggregatorPtr MakeCountMinSketch(const AggregateCall& call);
AggregatorPtr MakeBitmap(const AggregateCall& call);
AggregatorPtr MakeVariantSchema(const AggregateCall& call);
// approx_count_distinct, whose arguments are a hash and the bits of it that choose a register.
AggregatorPtr MakeDistinctEstimate(const AggregateCall& call);
// hll_sketch_agg and hll_union_agg.
AggregatorPtr MakeHllSketch(const AggregateCall& call);
AggregatorPtr MakeThetaSketch(const AggregateCall& call);
AggregatorPtr MakeKllSketch(const AggregateCall& call);

// Calls `visit(row, group)` for each row that is not NULL. Either pointer may be null.
template <class Visit>
void ForEachPresent(const uint8_t* nulls, const uint32_t* groups, int rows, const Visit& visit) {
  if (nulls == nullptr && groups != nullptr) {
    for (int row = 0; row < rows; ++row) visit(row, groups[row]);
    return;
  }
  for (int row = 0; row < rows; ++row) {
    if (nulls == nullptr || nulls[row] == 0) visit(row, groups == nullptr ? 0 : groups[row]);
  }
}

// A flat vector of `count` states from `first` on. T has the type's layout.
template <class T>
Vector CopyOf(const Type& type, const T* first, int count) {
  Vector vector = Vector::Flat(type, count);
  if (count > 0) std::memcpy(vector.mutable_data<char>(), first, count * sizeof(T));
  return vector;
}

template <class T>
int64_t BytesOf(const std::vector<T>& states) {
  return static_cast<int64_t>(states.capacity() * sizeof(T));
}

}  // namespace minispark::sql
