// Rewrites of one Aggregate into cheaper or simpler ones.
#include <algorithm>
#include <utility>

#include "driver/sql/optimizer/aggregate_builder.h"
#include "driver/sql/optimizer/rules.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

// Applies `rewrite` to each Aggregate. It gives null for no change.
PlanPtr RewriteAggregates(
    const PlanPtr& tree,
    const std::function<PlanPtr(const Plan&, const node::Aggregate&)>& rewrite) {
  return RewriteUp(tree, [&](const PlanPtr& plan) {
    const auto* aggregate = plan->As<node::Aggregate>();
    const PlanPtr rewritten = aggregate != nullptr ? rewrite(*plan, *aggregate) : nullptr;
    return rewritten != nullptr ? rewritten : plan;
  });
}

// Null unless the Aggregate also has the sum.
ExprPtr AverageFromSum(const AggregateCall& average, const node::Aggregate& aggregate,
                       AggregateBuilder& builder, const Config& config) {
  const std::vector<AggregateCall> parts = PartsOf(average, config);
  const auto is_sum = [&](const AggregateCall& call) {
    return call.function == "sum" && ReadSameRows(call, parts[0]);
  };
  if (parts.size() == 1 || std::ranges::none_of(aggregate.calls, is_sum)) return nullptr;
  return FromParts(average, [&](const AggregateCall& part) { return builder.Call(part); }, config);
}

ExprPtr OnlyIf(const ExprPtr& condition, const ExprPtr& value) {
  if (condition == nullptr) return value;
  return MakeCall("case", value->type, {condition, value, MakeLiteral(value->type, {})});
}

// The input of the lower of two Aggregates that stand in for one with DISTINCT calls. Each set of
// rows that calls read is a lane. With several, an Expand repeats the input for each.
class Lanes {
 public:
  explicit Lanes(int count) : projections_(count) {
    if (count == 1) return;
    for (int lane = 0; lane < count; ++lane) projections_[lane].push_back(Number(lane));
    output_.push_back(Attribute::New("lane", TypeId::kInt, false));
  }

  // A column that has the value in that lane and NULL in the others. Negative is for all lanes.
  ExprPtr Carry(const ExprPtr& value, int lane) {
    if (output_.empty() || value == nullptr) return value;
    for (int i = 0; i < std::ssize(projections_); ++i)
      projections_[i].push_back(lane < 0 || i == lane ? value : MakeLiteral(value->type, {}));
    return output_.emplace_back(Attribute::New(value->name, value->type)).AsExpr();
  }

  // Whether a row is in that lane, as a list of one condition or none. With `keys_of`, it is for
  // the output of that Aggregate.
  Exprs Test(int lane, AggregateBuilder* keys_of = nullptr) const {
    if (output_.empty()) return {};
    const ExprPtr column = output_[0].AsExpr();
    return {MakeTest("=", {keys_of != nullptr ? keys_of->Key(column) : column, Number(lane)})};
  }

  PlanPtr Over(const PlanPtr& input) const {
    return output_.empty() ? input : MakePlan(node::Expand{projections_}, {input}, output_);
  }

 private:
  static ExprPtr Number(int lane) { return MakeLiteral(TypeId::kInt, Value::Integer(lane)); }

  std::vector<Exprs> projections_;
  Attributes output_;
};

// The lower Aggregate also groups by the arguments of the DISTINCT calls, and computes the others.
PlanPtr SplitDistinct(const Plan& plan, const node::Aggregate& aggregate, const Config& config) {
  std::vector<AggregateCall> sets;
  const auto set_of = [&](const AggregateCall& call) {
    return std::ranges::find_if(sets, [&](const auto& set) { return ReadSameRows(set, call); }) -
           sets.begin();
  };
  bool needs_plain_lane = false;
  for (const AggregateCall& call : aggregate.calls) {
    if (call.distinct && set_of(call) == std::ssize(sets)) sets.push_back(call);
    needs_plain_lane |= !call.distinct && !IsDecomposable(call, config);
  }
  if (sets.empty()) return nullptr;

  const int plain_lane = needs_plain_lane ? static_cast<int>(sets.size()) : 0;
  Lanes lanes(static_cast<int>(sets.size()) + needs_plain_lane);
  AggregateBuilder lower;
  AggregateBuilder upper;
  Exprs results;
  for (const ExprPtr& key : aggregate.keys)
    results.push_back(upper.Key(lower.Key(lanes.Carry(key, -1))));
  // As the upper Aggregate sees them.
  std::vector<AggregateCall> carried = sets;
  for (int lane = 0; lane < std::ssize(sets); ++lane) {
    AggregateCall& set = carried[lane];
    for (ExprPtr& arg : set.args) {
      if (&arg == set.args.data() || !IsLiteral(arg))
        arg = lower.Key(lanes.Carry(OnlyIf(set.filter, arg), lane));
    }
    set.filter = set.filter != nullptr ? lower.Key(lanes.Carry(set.filter, lane))
                                       : JoinCondition(lanes.Test(lane, &lower));
    lanes.Test(lane, &lower);
  }
  for (AggregateCall call : aggregate.calls) {
    if (call.distinct) {
      const AggregateCall& set = carried[set_of(call)];
      results.push_back(
          upper.Call({call.function, set.args, call.type, call.nullable, false, set.filter}));
      continue;
    }
    for (ExprPtr& arg : call.args) {
      if (!IsLiteral(arg)) arg = lanes.Carry(OnlyIf(call.filter, arg), plain_lane);
    }
    call.filter = call.filter != nullptr ? lanes.Carry(call.filter, plain_lane)
                                         : JoinCondition(lanes.Test(plain_lane));
    if (IsDecomposable(call, config)) {
      results.push_back(InTwoSteps(call, lower, upper, config));
      continue;
    }
    AggregateCall only = ResolveAggregate("first", {lower.Call(call)}, config);
    only.filter = JoinCondition(lanes.Test(plain_lane, &lower));
    results.push_back(OrResultOfNoRows(upper.Call(only), call));
  }
  return MakePlan(node::Project{results}, {upper.Over(lower.Over(lanes.Over(plan.inputs[0])))},
                  plan.output);
}

}  // namespace

PlanPtr ShareAggregateCalls(const PlanPtr& tree, const Config& config) {
  return RewriteAggregates(
      tree, [&](const Plan& plan, const node::Aggregate& aggregate) -> PlanPtr {
        AggregateBuilder builder;
        Exprs results;
        for (const ExprPtr& key : aggregate.keys) results.push_back(builder.Key(key));
        bool changed = false;
        for (AggregateCall call : aggregate.calls) {
          if (call.function == "min" || call.function == "max")
            changed |= std::exchange(call.distinct, false);
          const ExprPtr average = AverageFromSum(call, aggregate, builder, config);
          const ExprPtr result = average != nullptr ? average : builder.Call(call);
          changed |= average != nullptr || Contains(results, result);
          results.push_back(result);
        }
        if (!changed) return nullptr;
        return MakePlan(node::Project{results}, {builder.Over(plan.inputs[0])}, plan.output);
      });
}

PlanPtr SplitDistinctAggregates(const PlanPtr& tree, const Config& config) {
  return RewriteAggregates(tree, [&](const Plan& plan, const node::Aggregate& aggregate) {
    return SplitDistinct(plan, aggregate, config);
  });
}

}  // namespace minispark::sql
