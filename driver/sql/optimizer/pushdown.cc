// Moves conditions toward the scans, and adds those that follow from others.
#include <algorithm>
#include <array>
#include <utility>

#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

// A condition stays where it is if it would have more calls further down.
constexpr int kMaxPushedCalls = 1000;

bool PadsLeft(node::JoinType type) { return type == kRight || type == kFull; }
bool PadsRight(node::JoinType type) { return type == kLeft || type == kFull || type == kSingle; }
// Whether a row of that side counts for nothing unless it has a partner.
bool DropsLoneLeft(node::JoinType type) {
  return type == kInner || type == kRight || type == kSemi;
}
bool DropsLoneRight(node::JoinType type) { return !PadsLeft(type); }

// Removes and gives the conditions that use no other columns than the plan's.
Exprs TakeThoseOn(const PlanPtr& plan, Exprs& conditions) {
  const ColumnSet columns = SetOf(plan->output);
  Exprs taken;
  std::erase_if(conditions, [&](const ExprPtr& condition) {
    if (!UsesOnly(condition, columns)) return false;
    taken.push_back(condition);
    return true;
  });
  return taken;
}

// The plan without the padded rows for which `condition` cannot be TRUE.
PlanPtr WithoutPadding(const PlanPtr& plan, const ExprPtr& condition) {
  const auto* old = plan->As<node::Join>();
  if (old == nullptr) return plan;
  node::Join join = *old;
  std::vector<PlanPtr> sides = plan->inputs;
  if (PadsLeft(join.type) && RejectsNulls(condition, SetOf(sides[0]->output)))
    join.type = join.type == kFull ? kLeft : kInner;
  if (PadsRight(join.type) && join.type != kSingle &&
      RejectsNulls(condition, SetOf(sides[1]->output))) {
    join.type = join.type == kFull ? kRight : kInner;
  }
  if (!PadsLeft(join.type)) sides[0] = WithoutPadding(sides[0], condition);
  if (join.type == kInner || join.type == kRight) sides[1] = WithoutPadding(sides[1], condition);
  if (join.type == old->type && sides == plan->inputs) return plan;
  return WithInputs({join, plan->inputs, plan->output}, std::move(sides));
}

std::optional<PlanPtr> PushIntoJoin(Exprs conditions, const Plan& plan) {
  node::Join join = *plan.As<node::Join>();
  std::vector<PlanPtr> sides = plan.inputs;
  const size_t count = conditions.size();
  if (!PadsLeft(join.type)) sides[0] = Filtered(sides[0], TakeThoseOn(sides[0], conditions));
  if (join.type == kRight) sides[1] = Filtered(sides[1], TakeThoseOn(sides[1], conditions));
  if (join.type == kInner) {
    join.condition =
        JoinCondition(Concat(ConjunctsOf(join.condition), std::exchange(conditions, {})));
  }
  if (conditions.size() == count) return std::nullopt;
  return Filtered(WithInputs({join, plan.inputs, plan.output}, std::move(sides)), conditions);
}

// Null if it cannot go there.
ExprPtr Translated(const ExprPtr& condition, const Substitution& columns) {
  if (!std::ranges::all_of(ColumnsOf(*condition), [&](int id) { return columns.contains(id); }))
    return nullptr;
  const ExprPtr translated = Substitute(condition, columns);
  int nodes = 0;
  const bool is_large = AnyOf(*translated, [&](const Expr& part) {
    return part.kind == Expr::Kind::kCall && ++nodes > kMaxPushedCalls;
  });
  return is_large ? nullptr : translated;
}

// What is known to hold for all rows of a plan.
struct Facts {
  void Add(const ExprPtr& condition) {
    for (const ExprPtr& conjunct : ConjunctsOf(condition)) {
      const Exprs& args = conjunct->args;
      if (!std::ranges::any_of(std::array{"=", "<", "<=", ">", ">=", "in", "like"},
                               [&](const char* name) { return conjunct->IsCall(name); }) ||
          !IsColumn(args[0])) {
        continue;
      }
      if (std::all_of(args.begin() + 1, args.end(), IsLiteral)) tests.push_back(conjunct);
      if (conjunct->IsCall("=") && IsColumn(args[1])) AddEquality(args[0], args[1]);
    }
  }

  void AddEquality(const ExprPtr& a, const ExprPtr& b) {
    equals.emplace(a->id, b);
    equals.emplace(b->id, a);
  }

  void AddThoseOf(const Plan& plan) {
    if (const auto* join = plan.As<node::Join>()) {
      if (!PadsLeft(join->type)) AddThoseOf(*plan.inputs[0]);
      if (join->type == kInner || join->type == kRight) AddThoseOf(*plan.inputs[1]);
      if (join->type == kInner) Add(join->condition);
      return;
    }
    if (const auto* filter = plan.As<node::Filter>()) Add(filter->condition);
    const auto* aggregate = plan.As<node::Aggregate>();
    if (plan.As<node::Project>() || (aggregate != nullptr && !aggregate->keys.empty())) {
      const Exprs exprs = aggregate != nullptr ? aggregate->keys : ExprsOf(plan);
      for (size_t i = 0; i < exprs.size(); ++i) {
        if (IsColumn(exprs[i])) AddEquality(exprs[i], plan.output[i].AsExpr());
      }
    } else if (!plan.As<node::Filter>()) {
      return;
    }
    AddThoseOf(*plan.inputs[0]);
  }

  // The tests that follow for `columns`, and are not among the known ones.
  Exprs InferFor(const ColumnSet& columns) const {
    Exprs inferred;
    for (const ExprPtr& test : tests) {
      ColumnSet seen = {test->args[0]->id};
      for (Exprs pending = {test->args[0]}; !pending.empty();) {
        const ExprPtr column = pending.back();
        pending.pop_back();
        const ExprPtr copy = Substitute(test, {{test->args[0]->id, column}});
        if (columns.contains(column->id) && !Contains(tests, copy) && !Contains(inferred, copy))
          inferred.push_back(copy);
        for (auto [next, end] = equals.equal_range(column->id); next != end; ++next) {
          if (seen.insert(next->second->id).second) pending.push_back(next->second);
        }
      }
    }
    return inferred;
  }

  // Each compares a column with literals.
  Exprs tests;
  std::multimap<ColumnId, ExprPtr> equals;
};

// What follows from the condition and uses only those columns. Null for nothing.
ExprPtr ImpliedFor(const ExprPtr& condition, const ColumnSet& columns) {
  if (UsesOnly(condition, columns)) return UsesAny(condition, columns) ? condition : nullptr;
  const bool is_or = condition->IsCall("or");
  if (!is_or && !condition->IsCall("and")) return nullptr;
  Exprs parts;
  for (const ExprPtr& arg : condition->args) {
    if (ExprPtr part = ImpliedFor(arg, columns)) {
      parts.push_back(std::move(part));
    } else if (is_or) {
      return nullptr;
    }
  }
  return is_or ? MakeOr(std::move(parts)) : JoinCondition(std::move(parts));
}

// For each table of a tree of joins.
void AddImplied(const ExprPtr& condition, const Plan& plan, Exprs& implied) {
  if (plan.As<node::Join>()) {
    for (const PlanPtr& side : plan.inputs) AddImplied(condition, *side, implied);
  } else if (ExprPtr part = ImpliedFor(condition, SetOf(plan.output))) {
    implied.push_back(std::move(part));
  }
}

PlanPtr InferAtJoin(const PlanPtr& plan) {
  const auto* join = plan->As<node::Join>();
  if (join == nullptr || HasVolatile(*plan)) return plan;
  Facts facts;
  facts.Add(join->condition);
  for (const PlanPtr& side : plan->inputs) facts.AddThoseOf(*side);
  std::vector<PlanPtr> sides = plan->inputs;
  for (PlanPtr& side : sides) {
    if (!(&side == sides.data() ? DropsLoneLeft : DropsLoneRight)(join->type)) continue;
    Exprs inferred = facts.InferFor(SetOf(side->output));
    for (const ExprPtr& conjunct : ConjunctsOf(join->condition)) {
      if (conjunct->IsCall("or")) AddImplied(conjunct, *side, inferred);
    }
    side = Filtered(side, std::move(inferred));
  }
  return sides == plan->inputs ? plan : WithInputs(*plan, std::move(sides));
}

}  // namespace

std::optional<Substitution> ColumnsBelow(const Plan& plan, const Plan& input) {
  if (plan.As<node::Project>()) return Defining(plan.output, ExprsOf(plan));
  if (plan.As<node::Union>()) return Defining(plan.output, ExprsOf(input.output));
  if (plan.As<node::Sort>() || plan.As<node::Repartition>() || plan.As<node::Generate>())
    return Defining(input.output, ExprsOf(input.output));
  if (const auto* aggregate = plan.As<node::Aggregate>(); aggregate && !aggregate->keys.empty())
    return Defining(plan.output, aggregate->keys);
  Substitution columns;
  if (const auto* window = plan.As<node::Window>()) {
    for (const ExprPtr& key : window->partition_by) {
      if (IsColumn(key)) columns[key->id] = key;
    }
    return columns;
  }
  const auto* expand = plan.As<node::Expand>();
  if (expand == nullptr) return std::nullopt;
  for (size_t i = 0; i < plan.output.size(); ++i) {
    const ExprPtr& first = expand->projections[0][i];
    if (std::ranges::all_of(expand->projections,
                            [&](const Exprs& exprs) { return IsSame(*exprs[i], *first); })) {
      columns[plan.output[i].id] = first;
    }
  }
  return columns;
}

std::optional<PlanPtr> SplitVolatileFilter(const Plan& plan) {
  const auto* filter = plan.As<node::Filter>();
  if (filter == nullptr) return std::nullopt;
  const Exprs all = ConjunctsOf(filter->condition);
  const auto first = std::ranges::find_if(all, [](const ExprPtr& e) { return IsVolatile(*e); });
  if (first == all.begin() || first == all.end()) return std::nullopt;
  return Filtered(Filtered(plan.inputs[0], {all.begin(), first}), {first, all.end()});
}

std::optional<PlanPtr> MakeOuterJoinsInner(const Plan& plan) {
  const auto* join = plan.As<node::Join>();
  if (join != nullptr ? join->condition == nullptr : !plan.As<node::Filter>()) return std::nullopt;
  std::vector<PlanPtr> inputs = plan.inputs;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (join == nullptr || (i == 0 ? DropsLoneLeft : DropsLoneRight)(join->type))
      inputs[i] = WithoutPadding(inputs[i], ExprsOf(plan)[0]);
  }
  if (inputs == plan.inputs) return std::nullopt;
  return WithInputs(plan, std::move(inputs));
}

std::optional<PlanPtr> PushFilter(const Plan& plan) {
  const auto* filter = plan.As<node::Filter>();
  if (filter == nullptr) return std::nullopt;
  const Plan& lower = *plan.inputs[0];
  if (lower.inputs.empty() || HasVolatile(plan) || HasVolatile(lower)) return std::nullopt;
  const Exprs conditions = ConjunctsOf(filter->condition);
  if (lower.As<node::Join>()) return PushIntoJoin(conditions, lower);
  std::vector<PlanPtr> inputs = lower.inputs;
  Exprs kept;
  for (PlanPtr& input : inputs) {
    const std::optional<Substitution> columns = ColumnsBelow(lower, *input);
    if (!columns) return std::nullopt;
    Exprs pushed;
    for (const ExprPtr& condition : conditions) {
      const ExprPtr below = Translated(condition, *columns);
      (below != nullptr ? pushed : kept).push_back(below != nullptr ? below : condition);
    }
    if (pushed.empty()) return std::nullopt;
    input = Filtered(input, std::move(pushed));
  }
  return Filtered(WithInputs(lower, std::move(inputs)), std::move(kept));
}

std::optional<PlanPtr> PushJoinCondition(const Plan& plan) {
  if (!plan.As<node::Join>() || HasVolatile(plan)) return std::nullopt;
  node::Join join = *plan.As<node::Join>();
  Exprs conditions = ConjunctsOf(join.condition);
  std::vector<PlanPtr> sides = plan.inputs;
  if (DropsLoneLeft(join.type)) sides[0] = Filtered(sides[0], TakeThoseOn(sides[0], conditions));
  if (DropsLoneRight(join.type)) sides[1] = Filtered(sides[1], TakeThoseOn(sides[1], conditions));
  const bool is_true = join.condition != nullptr && conditions.empty();
  if (sides == plan.inputs && !is_true) return std::nullopt;
  join.condition = JoinCondition(std::move(conditions));
  return WithInputs({join, plan.inputs, plan.output}, std::move(sides));
}

// From the root down, since what is inferred there is then not inferred again below.
PlanPtr InferFilters(const PlanPtr& tree) { return RewriteInputs(InferAtJoin(tree), InferFilters); }

}  // namespace minispark::sql
