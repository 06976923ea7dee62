// A plan that uses outer columns is made independent of them in two steps. `Lift` moves the
// conditions that use them up into the join with the outer query. Whatever still uses one then is
// computed for all distinct outer values at once, by `Domain`.
#include "driver/sql/optimizer/dependent_joins.h"

#include <algorithm>

#include "driver/sql/optimizer/aggregate_builder.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

bool NodeUses(const Plan& plan, const ColumnSet& columns) {
  return std::ranges::any_of(ExprsOf(plan), [&](const ExprPtr& e) { return UsesAny(e, columns); });
}

bool WorksOnGroups(const Plan& plan) {
  return plan.As<node::Aggregate>() || plan.As<node::Window>() || plan.As<node::Limit>();
}

// An Aggregate, Window or Limit over a new input, done apart for each value of `keys`. The result
// also gives those, as `groups`.
PlanPtr PerGroup(const Plan& plan, PlanPtr input, const Exprs& keys, const Attributes& groups) {
  if (const auto* aggregate = plan.As<node::Aggregate>()) {
    return MakePlan(node::Aggregate{Concat(keys, aggregate->keys), aggregate->calls}, {input},
                    Concat(groups, plan.output));
  }
  if (const auto* old = plan.As<node::Window>()) {
    node::Window window = *old;
    window.partition_by = Concat(ExprsOf(groups), old->partition_by);
    return WithInputs({window, plan.inputs, plan.output}, {Extended(input, keys, groups)});
  }
  node::Window window{ExprsOf(groups), {}, {{{"row_number", {}, TypeId::kInt, false}}}};
  if (const auto* sort = input->As<node::Sort>()) {
    window.order_by = sort->keys;
    input = input->inputs[0];
  }
  input = Extended(input, keys, groups);
  const Attribute number = Attribute::New("row_number", TypeId::kInt, false);
  const auto compared = [&](const char* name, Int128 bound) {
    const Value value = Value::Integer(std::min<Int128>(bound, INT32_MAX));
    return MakeTest(name, {number.AsExpr(), MakeLiteral(TypeId::kInt, value)});
  };
  const node::Limit& limit = *plan.As<node::Limit>();
  Exprs bounds = {compared(">", limit.offset)};
  if (limit.rows) bounds.push_back(compared("<=", Int128{limit.offset} + *limit.rows));
  return Filtered(MakePlan(window, {input}, Concat(input->output, {number})), bounds);
}

// For each outer row, the original's rows are those of `plan` that pass `conditions`. It may have
// more columns.
struct Lifted {
  PlanPtr plan;
  Exprs conditions;
};

Lifted Lift(const PlanPtr& plan, const ColumnSet& outer);

// Only equalities pass such a node: their inner sides become what it groups by.
Lifted LiftThroughGroups(const PlanPtr& plan, const ColumnSet& outer) {
  Lifted below = Lift(plan->inputs[0], outer);
  const ColumnSet inner = SetOf(below.plan->output);
  Exprs keys;
  Attributes groups;
  for (ExprPtr& condition : below.conditions) {
    if (!UsesAny(condition, inner)) continue;
    const std::optional<JoinKey> key = AsJoinKey(condition, outer, inner);
    if (!key) return {plan};
    keys.push_back(key->right);
    groups.push_back(NewAttributeFor(key->right));
    condition = WithArgs(*condition, {key->left, groups.back().AsExpr()});
  }
  if (keys.empty()) return {plan};
  return {PerGroup(*plan, below.plan, keys, groups), below.conditions};
}

Lifted LiftThroughProject(const Plan& plan, const ColumnSet& outer) {
  const Lifted below = Lift(plan.inputs[0], outer);
  ColumnSet missing;
  for (const ExprPtr& condition : below.conditions) AddColumns(condition, missing);
  for (const Attribute& attribute : plan.output) missing.erase(attribute.id);
  Attributes added = below.plan->output;
  std::erase_if(added, [&](const Attribute& attribute) { return !missing.contains(attribute.id); });
  return {MakePlan(node::Project{Concat(ExprsOf(plan), ExprsOf(added))}, {below.plan},
                   Concat(plan.output, added)),
          below.conditions};
}

Lifted Lift(const PlanPtr& plan, const ColumnSet& outer) {
  if (!TreeUses(plan, outer) || IsGlobalAggregate(*plan) || plan->As<node::Union>() ||
      plan->As<node::Expand>()) {
    return {plan};
  }
  if (WorksOnGroups(*plan)) return LiftThroughGroups(plan, outer);
  if (plan->As<node::Project>()) return LiftThroughProject(*plan, outer);
  const auto* join = plan->As<node::Join>();
  if (join != nullptr && (join->type == kRight || join->type == kFull)) return {plan};
  Lifted lifted = Lift(plan->inputs[0], outer);
  std::vector<PlanPtr> inputs = plan->inputs;
  inputs[0] = lifted.plan;
  if (!plan->As<node::Filter>() && (join == nullptr || join->type != kInner))
    return {WithInputs(*plan, inputs), lifted.conditions};
  if (join != nullptr) {
    const Lifted right = Lift(inputs[1], outer);
    lifted = {MakeJoin({kInner, nullptr, join->hint}, lifted.plan, right.plan),
              Concat(lifted.conditions, right.conditions)};
  }
  Exprs kept;
  for (const ExprPtr& conjunct : ConjunctsOf(MakeAnd(ExprsOf(*plan))))
    (UsesAny(conjunct, outer) ? lifted.conditions : kept).push_back(conjunct);
  return {Filtered(lifted.plan, kept), lifted.conditions};
}

Exprs Matching(const Attributes& left, const Attributes& right) {
  Exprs conditions;
  for (size_t i = 0; i < left.size(); ++i)
    conditions.push_back(MakeTest("<=>", {left[i].AsExpr(), right[i].AsExpr()}));
  return conditions;
}

Attributes Renewed(Attributes attributes) {
  for (Attribute& attribute : attributes)
    attribute = Attribute::New(attribute.name, attribute.type);
  return attributes;
}

// The left's rows, each with the outputs of `global`: an Aggregate without keys, for which
// `grouped` has a row only if there was any to aggregate.
PlanPtr JoinGroups(const PlanPtr& left, const Plan& global, const Lifted& grouped) {
  Attributes output = grouped.plan->output;
  const Attributes results = Renewed(global.output);
  std::ranges::copy(results, output.end() - std::ssize(results));
  const PlanPtr joined = MakeJoin({kLeft, JoinCondition(grouped.conditions)}, left,
                                  MakePlan(grouped.plan->node, grouped.plan->inputs, output));
  Exprs exprs = ExprsOf(left->output);
  for (size_t i = 0; i < results.size(); ++i)
    exprs.push_back(OrResultOfNoRows(results[i].AsExpr(), global.As<node::Aggregate>()->calls[i]));
  return MakePlan(node::Project{exprs}, {joined}, Concat(left->output, global.output));
}

// The distinct values of the outer columns.
class Domain {
 public:
  // The original's rows for all of them. `values` say to which each belongs.
  struct Bound {
    PlanPtr plan;
    Attributes values;
  };

  Domain(const PlanPtr& source, const Attributes& outer)
      : outer_(outer),
        ids_(SetOf(outer)),
        distinct_(MakePlan(node::Aggregate{ExprsOf(outer)}, {source}, outer)) {}

  Bound Bind(const PlanPtr& plan) const {
    if (!TreeUses(plan, ids_)) {
      const PlanPtr values = WithNewIds(distinct_);
      return {MakeJoin({}, values, plan), values->output};
    }
    if (plan->As<node::Join>()) return BindJoin(plan);
    if (plan->As<node::Union>()) return BindUnion(*plan);
    const auto [input, values] = Bind(plan->inputs[0]);
    Plan local = *Localized(plan, values);
    if (auto* project = std::get_if<node::Project>(&local.node)) {
      project->exprs = Concat(project->exprs, ExprsOf(values));
      return {MakePlan(local.node, {input}, Concat(local.output, values)), values};
    }
    const Attributes groups = Renewed(values);
    if (auto* expand = std::get_if<node::Expand>(&local.node)) {
      for (Exprs& exprs : expand->projections) exprs = Concat(exprs, ExprsOf(values));
      return {MakePlan(local.node, {input}, Concat(local.output, groups)), groups};
    }
    if (!WorksOnGroups(local)) return {WithInputs(local, {input}), values};
    const PlanPtr grouped = PerGroup(local, input, ExprsOf(values), groups);
    if (!IsGlobalAggregate(local)) return {grouped, groups};
    const PlanPtr all = WithNewIds(distinct_);
    return {JoinGroups(all, local, {grouped, Matching(all->output, groups)}), all->output};
  }

 private:
  PlanPtr Localized(const PlanPtr& plan, const Attributes& values) const {
    return Substituted(plan, Defining(outer_, ExprsOf(values)));
  }

  Bound BindJoin(const PlanPtr& plan) const {
    const Bound left = Bind(plan->inputs[0]);
    Plan local = *Localized(plan, left.values);
    auto& join = std::get<node::Join>(local.node);
    if (join.type != kRight && join.type != kFull && !TreeUses(plan->inputs[1], ids_))
      return {WithInputs(local, {left.plan, plan->inputs[1]}), left.values};
    const Bound right = Bind(plan->inputs[1]);
    join.condition =
        MakeAnd(Concat(Matching(left.values, right.values), ConjunctsOf(join.condition)));
    const PlanPtr joined = WithInputs(local, {left.plan, right.plan});
    if (join.type != kFull) return {joined, join.type == kRight ? right.values : left.values};
    Exprs either;
    for (size_t i = 0; i < outer_.size(); ++i) {
      const Type& type = outer_[i].type;
      either.push_back(MakeCall("coalesce", type,
                                {MakeColumn(left.values[i].id, outer_[i].name, type),
                                 MakeColumn(right.values[i].id, outer_[i].name, type)}));
    }
    const Attributes values = Renewed(outer_);
    return {Extended(joined, either, values), values};
  }

  Bound BindUnion(const Plan& plan) const {
    std::vector<PlanPtr> inputs;
    for (const PlanPtr& input : plan.inputs) {
      const Bound bound = Bind(input);
      inputs.push_back(Selected(bound.plan, Concat(input->output, bound.values)));
    }
    const Attributes values = Renewed(outer_);
    return {MakePlan(node::Union{}, inputs, Concat(plan.output, values)), values};
  }

  Attributes outer_;
  ColumnSet ids_;
  PlanPtr distinct_;
};

}  // namespace

ColumnSet FreeColumns(const PlanPtr& tree) {
  ColumnSet free;
  AnyNode(tree, [&](const Plan& plan) {
    ColumnSet used;
    for (const ExprPtr& expr : ExprsOf(plan)) AddColumns(expr, used);
    for (const PlanPtr& input : plan.inputs) {
      for (const Attribute& attribute : input->output) used.erase(attribute.id);
    }
    free.merge(used);
    return false;
  });
  return free;
}

bool TreeUses(const PlanPtr& tree, const ColumnSet& columns) {
  return AnyNode(tree, [&](const Plan& plan) { return NodeUses(plan, columns); });
}

bool IsGlobalAggregate(const Plan& plan) {
  return plan.As<node::Aggregate>() && plan.As<node::Aggregate>()->keys.empty();
}

bool GivesOneRow(const Plan& plan) {
  if (plan.As<node::Project>()) return GivesOneRow(*plan.inputs[0]);
  const auto* values = plan.As<node::Values>();
  return values != nullptr ? values->rows.size() == 1 : IsGlobalAggregate(plan);
}

PlanPtr JoinDependent(node::Join join, PlanPtr left, const PlanPtr& right,
                      const std::optional<Attribute>& mark) {
  const Attributes output = MakeJoin(join, left, right, mark)->output;
  Lifted lifted = Lift(right, SetOf(left->output));
  const ColumnSet free = FreeColumns(lifted.plan);
  Attributes outer = left->output;
  std::erase_if(outer, [&](const Attribute& attribute) { return !free.contains(attribute.id); });
  if (!outer.empty()) {
    if (FreeColumns(left).empty()) left = AsShared(left);
    const Domain::Bound bound = Domain(left, outer).Bind(lifted.plan);
    lifted = {bound.plan, Concat(Matching(outer, bound.values), lifted.conditions)};
  }
  join.condition = JoinCondition(Concat(lifted.conditions, ConjunctsOf(join.condition)));
  join.lateral = false;
  return Selected(MakeJoin(join, left, lifted.plan, mark), output);
}

PlanPtr CrossDependent(const PlanPtr& left, const PlanPtr& right) {
  const ColumnSet outer = SetOf(left->output);
  if (right->As<node::Values>() && right->output.empty() && GivesOneRow(*right)) return left;
  if (!TreeUses(right, outer)) return MakeJoin({}, left, right);
  if (right->As<node::Filter>() || right->As<node::Generate>())
    return WithInputs(*right, {CrossDependent(left, right->inputs[0])});
  if (right->As<node::Project>()) {
    return MakePlan(node::Project{Concat(ExprsOf(left->output), ExprsOf(*right))},
                    {CrossDependent(left, right->inputs[0])}, Concat(left->output, right->output));
  }
  if (IsGlobalAggregate(*right)) {
    const Lifted grouped = LiftThroughGroups(right, outer);
    if (!TreeUses(grouped.plan, outer)) return JoinGroups(left, *right, grouped);
  }
  return JoinDependent({}, left, right);
}

}  // namespace minispark::sql
