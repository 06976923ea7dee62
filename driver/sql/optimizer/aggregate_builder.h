// The pieces from which rules build an Aggregate, or two that stand in for one.
#pragma once

#include "driver/sql/optimizer/rewrite.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// Collects the keys and calls of an Aggregate, each once, and gives the columns that they become.
class AggregateBuilder {
 public:
  AggregateBuilder() = default;
  // These keys keep their ids.
  explicit AggregateBuilder(const Attributes& keys) : node_{ExprsOf(keys)}, keys_(keys) {}

  ExprPtr Key(const ExprPtr& key);
  ExprPtr Call(const AggregateCall& call);

  const Attributes& results() const { return results_; }
  PlanPtr Over(const PlanPtr& input) const;

 private:
  node::Aggregate node_;
  Attributes keys_;
  Attributes results_;
};

bool ReadSameRows(const AggregateCall& a, const AggregateCall& b);

// The call's result for a group that may have had no row, and for which `result` is then NULL.
ExprPtr OrResultOfNoRows(const ExprPtr& result, const AggregateCall& call);

// The call's result from those of its parts, which `result_of` gives. The parts of an average are a
// sum and a count, if their quotient is exact enough. Any other call is its own only part.
ExprPtr FromParts(const AggregateCall& call,
                  const std::function<ExprPtr(const AggregateCall&)>& result_of,
                  const Config& config);
std::vector<AggregateCall> PartsOf(const AggregateCall& call, const Config& config);

// Whether each of its parts can be recombined.
bool IsDecomposable(const AggregateCall& call, const Config& config);
// The part's result for a group, from a column of its results for subgroups.
ExprPtr Recombine(const AggregateCall& part, const ExprPtr& column, AggregateBuilder& upper,
                  const Config& config);
// The result of a decomposable call, from the outputs of `upper`, which takes those of `lower`.
ExprPtr InTwoSteps(const AggregateCall& call, AggregateBuilder& lower, AggregateBuilder& upper,
                   const Config& config);

}  // namespace minispark::sql
