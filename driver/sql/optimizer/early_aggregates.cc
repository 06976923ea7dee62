// Aggregates rows ahead of a join or an Expand, where that leaves it far fewer.
#include <algorithm>

#include "driver/sql/optimizer/aggregate_builder.h"
#include "driver/sql/optimizer/rules.h"
#include "driver/sql/parser/spelling.h"
#include "executor/sql/harmless.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

// Aggregating before a join pays if it leaves at most this share of the rows, the join would have
// kept at least this share, and the join's other side has more rows than a batch.
constexpr double kMaxShareBeforeJoin = 0.2;
constexpr double kMinShareJoined = 0.5;
constexpr double kMinOtherRows = 2'000;
// An Expand gives each row at least twice.
constexpr double kMaxShareBeforeExpand = 0.5;
// The table of a join that only looks for a partner takes repeats cheaply.
constexpr double kMaxShareOfPartners = 0.05;

// The arguments and filters of its calls.
Exprs InputsOfCalls(const node::Aggregate& aggregate) {
  Exprs inputs;
  for (const AggregateCall& call : aggregate.calls) {
    inputs = Concat(std::move(inputs), call.args);
    if (call.filter != nullptr) inputs.push_back(call.filter);
  }
  return inputs;
}

// The Aggregate, on the input of the Project below it.
PlanPtr WithoutProject(const PlanPtr& aggregate) {
  const Plan& project = *aggregate->inputs[0];
  return WithInputs(*Substituted(aggregate, Defining(project.output, ExprsOf(project))),
                    project.inputs);
}

// Two Aggregates that stand in for one.
struct Halves {
  Halves(const node::Aggregate& whole, const Attributes& lower_keys, const Config& config)
      : lower(lower_keys) {
    for (const ExprPtr& key : whole.keys) results.push_back(upper.Key(key));
    for (const AggregateCall& call : whole.calls)
      results.push_back(InTwoSteps(call, lower, upper, config));
  }

  PlanPtr Finish(const PlanPtr& middle, const Attributes& output) const {
    return MakePlan(node::Project{results}, {upper.Over(middle)}, output);
  }

  AggregateBuilder lower;
  AggregateBuilder upper;
  Exprs results;
};

class EarlyAggregator {
 public:
  EarlyAggregator(Estimator& estimator, const Config& config)
      : estimator_(estimator), config_(config) {}

  PlanPtr Rewrite(const PlanPtr& plan) {
    return plan->As<node::Aggregate>() ? Lower(plan) : WithDistinctPartners(plan);
  }

 private:
  bool Shrinks(const PlanPtr& aggregate, double share) {
    return estimator_.Of(aggregate).rows <= share * estimator_.Of(aggregate->inputs[0]).rows;
  }

  // The same rows as those of the Aggregate.
  PlanPtr Lower(const PlanPtr& original) {
    PlanPtr plan = original;
    while (IsPlainProject(*plan->inputs[0])) plan = WithoutProject(plan);
    const PlanPtr& below = plan->inputs[0];
    const auto* join = below->As<node::Join>();
    const bool is_passable = join != nullptr
                                 ? join->type <= kLeft && join->hint == node::JoinHint::kNone
                                 : below->As<node::Expand>() != nullptr;
    if (!is_passable || HasVolatile(*plan) || HasVolatile(*below) ||
        !std::ranges::all_of(plan->As<node::Aggregate>()->calls, [&](const AggregateCall& call) {
          return IsDecomposable(call, config_);
        })) {
      return original;
    }
    if (join == nullptr) return BeforeExpand(plan, *below).value_or(original);
    if (const std::optional<PlanPtr> right = BeforeJoin(*plan, below, 1)) return *right;
    return BeforeJoin(*plan, below, 0).value_or(original);
  }

  // Aggregates that side of the join by the columns that are needed above it.
  std::optional<PlanPtr> BeforeJoin(const Plan& plan, const PlanPtr& join, int side) {
    const node::Aggregate& aggregate = *plan.As<node::Aggregate>();
    const PlanPtr& input = join->inputs[side];
    const ColumnSet columns = SetOf(input->output);
    const auto can_go_first = [&](const ExprPtr& expr) {
      return UsesOnly(expr, columns) && IsHarmless(*expr);
    };
    const auto counts_padding = [&](const AggregateCall& call) {
      return call.args.empty() || !IsNullWithout(call.args[0], columns);
    };
    const bool is_padded = side == 1 && join->As<node::Join>()->type == kLeft;
    const Attributes keys = UsedOf(*input, Concat(aggregate.keys, ExprsOf(*join)));
    if (keys.empty() || !std::ranges::all_of(InputsOfCalls(aggregate), can_go_first) ||
        (is_padded && std::ranges::any_of(aggregate.calls, counts_padding)) ||
        estimator_.Of(join).rows < kMinShareJoined * estimator_.Of(input).rows ||
        estimator_.Of(join->inputs[1 - side]).rows < kMinOtherRows || MayBeNegativeZero(keys)) {
      return std::nullopt;
    }
    const Halves halves(aggregate, keys, config_);
    std::vector<PlanPtr> sides = join->inputs;
    sides[side] = halves.lower.Over(input);
    if (!Shrinks(sides[side], kMaxShareBeforeJoin)) return std::nullopt;
    sides[side] = Lower(sides[side]);
    return halves.Finish(WithInputs(*join, sides), plan.output);
  }

  // Aggregates by the keys of all grouping sets at once.
  std::optional<PlanPtr> BeforeExpand(const PlanPtr& plan, const Plan& expand) {
    const std::vector<Exprs>& projections = expand.As<node::Expand>()->projections;
    const PlanPtr& input = expand.inputs[0];
    const Substitution unvaried = *ColumnsBelow(expand, *input);
    node::Aggregate aggregate = *plan->As<node::Aggregate>();
    for (const Attribute& column : UsedOf(expand, InputsOfCalls(aggregate))) {
      if (!unvaried.contains(column.id)) return std::nullopt;
    }
    aggregate.calls = Substituted(plan, unvaried)->As<node::Aggregate>()->calls;
    const Pass lowered = [&](const PlanPtr& finest) { return Lower(finest); };
    if (auto cascade = CascadeGroupingSets(*plan, aggregate, expand, estimator_, config_, lowered))
      return cascade;
    const Attributes kept = UsedOf(expand, aggregate.keys);
    node::Expand narrow;
    Exprs all;
    for (const Exprs& projection : projections) {
      const Substitution definitions = Defining(expand.output, projection);
      Exprs& exprs = narrow.projections.emplace_back();
      for (const Attribute& column : kept) exprs.push_back(definitions.at(column.id));
      all = Concat(std::move(all), exprs);
    }
    const Attributes keys = UsedOf(*input, all);
    if (keys.empty() || MayBeNegativeZero(keys)) return std::nullopt;
    const Halves halves(aggregate, keys, config_);
    // The Expand's outputs must be new, and the upper half already uses the ids of the results.
    const PlanPtr whole = halves.lower.Over(input);
    Attributes output = whole->output;
    for (size_t i = keys.size(); i < output.size(); ++i) {
      output[i].id = NewColumnId();
      for (Exprs& exprs : narrow.projections) exprs.push_back(output[i].AsExpr());
    }
    const PlanPtr lower = MakePlan(whole->node, {input}, output);
    if (!Shrinks(lower, kMaxShareBeforeExpand)) return std::nullopt;
    return halves.Finish(MakePlan(narrow, {Lower(lower)}, Concat(kept, halves.lower.results())),
                         plan->output);
  }

  // Repeats on the right of a semi, anti or mark join change nothing.
  PlanPtr WithDistinctPartners(const PlanPtr& plan) {
    const auto* join = plan->As<node::Join>();
    if (join == nullptr || join->type < kSemi || join->hint != node::JoinHint::kNone ||
        HasVolatile(*plan)) {
      return plan;
    }
    const Attributes keys = UsedOf(*plan->inputs[1], ExprsOf(*plan));
    if (keys.empty() || MayBeNegativeZero(keys)) return plan;
    const PlanPtr distinct = AggregateBuilder(keys).Over(plan->inputs[1]);
    if (!Shrinks(distinct, kMaxShareOfPartners)) return plan;
    return WithInputs(*plan, {plan->inputs[0], Lower(distinct)});
  }

  // Grouping turns that into 0.0, and an expression above could tell.
  static bool MayBeNegativeZero(const Attributes& keys) {
    return std::ranges::any_of(
        keys, [](const Attribute& key) { return key.type.is_floating() || key.type.is_nested(); });
  }

  Estimator& estimator_;
  const Config& config_;
};

}  // namespace

PlanPtr AggregateEarly(const PlanPtr& tree, Estimator& estimator, const Config& config) {
  EarlyAggregator aggregator(estimator, config);
  return RewriteUp(tree, [&](const PlanPtr& plan) { return aggregator.Rewrite(plan); });
}

}  // namespace minispark::sql
