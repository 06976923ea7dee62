// Rewrites of one Aggregate into cheaper or simpler ones.
#include <algorithm>
#include <utility>

#include "driver/sql/optimizer/rules.h"
#include "executor/sql/aggregator.h"
#include "executor/sql/functions/resolve.h"

namespace minispark::sql {
namespace {

// Aggregating before a join pays if it leaves at most this share of the rows, the join would have
// kept at least this share, and the join's other side is too large to be probed in the CPU's cache.
constexpr double kMaxShareOfGroups = 0.2;
constexpr double kMinShareJoined = 0.5;
constexpr double kMinOtherRows = 50'000;

bool AreSame(const Exprs& a, const Exprs& b) {
  return std::ranges::equal(a, b, [](const ExprPtr& x, const ExprPtr& y) {
    return x == nullptr || y == nullptr ? x == y : IsSame(*x, *y);
  });
}

bool ReadSameRows(const AggregateCall& a, const AggregateCall& b) {
  return a.distinct == b.distinct && AreSame(a.args, b.args) && AreSame({a.filter}, {b.filter});
}

// Collects the keys and calls of an Aggregate, each once, and gives the columns that they become.
class AggregateBuilder {
 public:
  ExprPtr Key(const ExprPtr& key) {
    for (size_t i = 0; i < keys_.size(); ++i) {
      if (IsSame(*node_.keys[i], *key)) return keys_[i].AsExpr();
    }
    node_.keys.push_back(key);
    return keys_.emplace_back(NewAttributeFor(key)).AsExpr();
  }

  ExprPtr Call(const AggregateCall& call) {
    for (size_t i = 0; i < results_.size(); ++i) {
      const AggregateCall& known = node_.calls[i];
      if (known.function == call.function && known.type == call.type && ReadSameRows(known, call))
        return results_[i].AsExpr();
    }
    node_.calls.push_back(call);
    return results_.emplace_back(Attribute::New(call.function, call.type)).AsExpr();
  }

  PlanPtr Over(const PlanPtr& input) const {
    return MakePlan(node_, {input}, Concat(keys_, results_));
  }

 private:
  node::Aggregate node_;
  Attributes keys_;
  Attributes results_;
};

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

// Whether its results for parts of a group make that of the whole.
bool IsDecomposable(const AggregateCall& call) {
  return !call.distinct && (call.function == "count" || call.function == "sum" ||
                            call.function == "min" || call.function == "max");
}

ExprPtr Recombine(const AggregateCall& call, const ExprPtr& part, AggregateBuilder& upper,
                  const Config& config) {
  const std::string function = call.function == "count" ? "sum" : call.function;
  const ExprPtr whole = upper.Call(ResolveAggregate(function, {part}, config));
  return OrResultOfNoRows(ResolveCast(whole, call.type, config), call);
}

// Null unless the Aggregate also has the sum, and the quotient is exact enough to be rounded again.
ExprPtr AverageFromSum(const AggregateCall& average, const node::Aggregate& aggregate,
                       AggregateBuilder& builder, const Config& config) {
  constexpr int kSpareDigits = 9;
  const auto sum = std::ranges::find_if(aggregate.calls, [&](const AggregateCall& call) {
    return call.function == "sum" && ReadSameRows(call, average);
  });
  if (average.function != "avg" || sum == aggregate.calls.end() ||
      sum->type.id() != average.type.id() || !sum->type.is_numeric()) {
    return nullptr;
  }
  AggregateCall count = ResolveAggregate("count", {average.args[0]}, config);
  count.distinct = average.distinct;
  count.filter = average.filter;
  const auto divide = [&](const ExprPtr& a, const ExprPtr& b) {
    return ResolveCall("/", {a, b}, config);
  };
  const Type quotient = divide(MakeColumn(0, "", sum->type), MakeColumn(0, "", count.type))->type;
  if (quotient.is(TypeId::kDecimal) && quotient.scale() < average.type.scale() + kSpareDigits)
    return nullptr;
  return ResolveCast(divide(builder.Call(*sum), builder.Call(count)), average.type, config);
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
    needs_plain_lane |= !call.distinct && !IsDecomposable(call);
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
    if (IsDecomposable(call)) {
      results.push_back(Recombine(call, lower.Call(call), upper, config));
      continue;
    }
    AggregateCall only = ResolveAggregate("first", {lower.Call(call)}, config);
    only.filter = JoinCondition(lanes.Test(plain_lane, &lower));
    results.push_back(OrResultOfNoRows(upper.Call(only), call));
  }
  return MakePlan(node::Project{results}, {upper.Over(lower.Over(lanes.Over(plan.inputs[0])))},
                  plan.output);
}

// Aggregates that side of the join by the columns that are needed above it. Null if it does not
// pay.
PlanPtr AggregateSide(const Plan& plan, const PlanPtr& join, int side, Estimator& estimator,
                      const Config& config) {
  const node::Aggregate& aggregate = *plan.As<node::Aggregate>();
  const PlanPtr& input = join->inputs[side];
  const ColumnSet columns = SetOf(input->output);
  const bool is_padded = side == 1 && join->As<node::Join>()->type == node::JoinType::kLeft;
  for (const AggregateCall& call : aggregate.calls) {
    const auto is_local = [&](const ExprPtr& expr) { return UsesOnly(expr, columns); };
    if (!IsDecomposable(call) || !std::ranges::all_of(call.args, is_local) ||
        (call.filter != nullptr && !is_local(call.filter)) ||
        (is_padded && (call.args.empty() || !IsNullWithout(call.args[0], columns)))) {
      return nullptr;
    }
  }
  ColumnSet needed;
  for (const ExprPtr& expr : Concat(aggregate.keys, ExprsOf(*join))) AddColumns(expr, needed);
  Attributes output = input->output;
  std::erase_if(output, [&](const Attribute& column) { return !needed.contains(column.id); });
  if (output.empty()) return nullptr;
  const node::Aggregate lower{ExprsOf(output), aggregate.calls};
  AggregateBuilder upper;
  Exprs results;
  for (const ExprPtr& key : aggregate.keys) results.push_back(upper.Key(key));
  for (const AggregateCall& call : aggregate.calls) {
    output.push_back(Attribute::New(call.function, call.type));
    results.push_back(Recombine(call, output.back().AsExpr(), upper, config));
  }
  std::vector<PlanPtr> sides = join->inputs;
  sides[side] = MakePlan(lower, {input}, output);
  const double rows = estimator.Of(input).rows;
  if (estimator.Of(sides[side]).rows > kMaxShareOfGroups * rows ||
      estimator.Of(join).rows < kMinShareJoined * rows ||
      estimator.Of(sides[1 - side]).rows < kMinOtherRows) {
    return nullptr;
  }
  return MakePlan(node::Project{results}, {upper.Over(WithInputs(*join, sides))}, plan.output);
}

}  // namespace

ExprPtr OrResultOfNoRows(const ExprPtr& result, const AggregateCall& call) {
  const std::unique_ptr<Aggregator> aggregator = Aggregator::For(call);
  aggregator->GrowTo(1);
  Value value = aggregator->Results(0, 1).ValueAt(0);
  if (value.is_null()) return result;
  return MakeCall("coalesce", call.type, {result, MakeLiteral(call.type, std::move(value))});
}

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

PlanPtr AggregateBeforeJoins(const PlanPtr& tree, Estimator& estimator, const Config& config) {
  return RewriteAggregates(tree, [&](const Plan& plan, const node::Aggregate&) -> PlanPtr {
    PlanPtr below = plan.inputs[0];
    if (IsPlainProject(*below) &&
        std::ranges::includes(SetOf(below->inputs[0]->output), SetOf(below->output))) {
      below = below->inputs[0];
    }
    const auto* join = below->As<node::Join>();
    if (join == nullptr || join->type > node::JoinType::kLeft ||
        join->hint != node::JoinHint::kNone || HasVolatile(plan) || HasVolatile(*below)) {
      return nullptr;
    }
    const PlanPtr right = AggregateSide(plan, below, 1, estimator, config);
    return right != nullptr ? right : AggregateSide(plan, below, 0, estimator, config);
  });
}

}  // namespace minispark::sql
