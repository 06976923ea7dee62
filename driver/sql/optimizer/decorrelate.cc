// A plan that uses outer columns is made independent of them in two steps. `Lift` moves the
// conditions that use them up into the join with the outer query. Whatever still uses one then is
// computed for all distinct outer values at once, by `Domain`.
#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/optimizer/aggregate_builder.h"
#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

// Those that the tree uses and does not make.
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

bool NodeUses(const Plan& plan, const ColumnSet& columns) {
  return std::ranges::any_of(ExprsOf(plan), [&](const ExprPtr& e) { return UsesAny(e, columns); });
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
    const Substitution columns = Defining(outer_, ExprsOf(values));
    return RewriteExprs(plan, [&](const ExprPtr& expr) { return Substitute(expr, columns); });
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

// A join whose right may use the left's columns.
PlanPtr JoinDependent(node::Join join, PlanPtr left, const PlanPtr& right,
                      const std::optional<Attribute>& mark = {}) {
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

// The same for an inner join without a condition, through which more can pass.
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

ExprPtr MakeScalarSubquery(const PlanPtr& plan) {
  return std::make_shared<Expr>(Expr{
      .kind = Expr::Kind::kSubquery, .type = plan->output[0].type, .name = "scalar", .plan = plan});
}

// Without the nodes on top that do not change whether it has a row.
PlanPtr CoreOfExists(const PlanPtr& plan) {
  const auto* limit = plan->As<node::Limit>();
  const bool is_idle = plan->As<node::Project>() || plan->As<node::Sort>() ||
                       (plan->As<node::Aggregate>() && !IsGlobalAggregate(*plan)) ||
                       (limit != nullptr && limit->offset == 0 && limit->rows != 0);
  return is_idle ? CoreOfExists(plan->inputs[0]) : plan;
}

bool NeedsJoin(const ExprPtr& expr) {
  return AnyOf(*expr, [](const Expr& part) {
    return part.plan != nullptr && (part.name != "scalar" || !FreeColumns(part.plan).empty());
  });
}

// Joins subqueries to the input of the node that has them.
class SubqueryJoiner {
 public:
  explicit SubqueryJoiner(PlanPtr input) : input_(std::move(input)) {}

  // With more columns than at first.
  const PlanPtr& input() const { return input_; }

  // Gives the same over `input`.
  ExprPtr Replace(const ExprPtr& expr) {
    return Rewrite(expr, [&](const ExprPtr& part) {
      if (part->plan == nullptr) return part;
      ExprPtr& known = replaced_[part];
      if (known == nullptr) {
        known = part->name == "scalar"   ? Scalar(part->plan)
                : part->name == "exists" ? Exists(part->plan)
                                         : In(*part);
      }
      return known;
    });
  }

  // Keeps the rows for which it is TRUE.
  void Require(const ExprPtr& condition) {
    const bool negated = condition->IsCall("not");
    const Expr& test = negated ? *condition->args[0] : *condition;
    if (test.plan == nullptr || test.name == "scalar" ||
        (test.name == "exists" && FreeColumns(test.plan).empty())) {
      const ExprPtr replaced = ReplaceWhereNullIsFalse(condition);
      input_ = Filtered(input_, {replaced});
      return;
    }
    const PlanPtr rows =
        test.name == "in" ? Matches(Sought(test), test.plan, negated) : CoreOfExists(test.plan);
    input_ = JoinDependent({negated ? kAnti : kSemi}, input_, WithNewIds(rows));
  }

 private:
  ExprPtr ReplaceWhereNullIsFalse(const ExprPtr& expr) {
    if (expr->plan != nullptr && expr->name == "in")
      return Exists(Matches(Sought(*expr), expr->plan, false));
    if (!expr->IsCall("and") && !expr->IsCall("or")) return Replace(expr);
    Exprs args = expr->args;
    for (ExprPtr& arg : args) arg = ReplaceWhereNullIsFalse(arg);
    return WithArgs(*expr, std::move(args));
  }

  ExprPtr Scalar(const PlanPtr& subquery) {
    if (FreeColumns(subquery).empty()) return MakeScalarSubquery(subquery);
    const PlanPtr plan = WithNewIds(subquery);
    input_ =
        GivesOneRow(*plan) ? CrossDependent(input_, plan) : JoinDependent({kSingle}, input_, plan);
    return input_->output.back().AsExpr();
  }

  ExprPtr Exists(const PlanPtr& subquery) {
    const PlanPtr core = WithNewIds(CoreOfExists(subquery));
    const Attribute mark = Attribute::New("exists", TypeId::kBoolean, false);
    if (FreeColumns(core).empty()) {
      const PlanPtr first =
          MakePlan(node::Project{{MakeBoolean(true)}}, {MakePlan(node::Limit{1}, core)}, {mark});
      return MakeTest("isnotnull", {MakeScalarSubquery(first)});
    }
    input_ = JoinDependent({kMark}, input_, core, mark);
    return mark.AsExpr();
  }

  // TRUE if a row is equal, else NULL if one might be, else FALSE.
  ExprPtr In(const Expr& in) {
    const Exprs sought = Sought(in);
    ExprPtr found = Exists(Matches(sought, in.plan, false));
    if (std::ranges::none_of(sought, &Expr::nullable) &&
        std::ranges::none_of(in.plan->output, &Attribute::nullable)) {
      return found;
    }
    const ExprPtr unknown =
        sought.size() > 1
            ? Exists(Matches(sought, in.plan, true))
            : MakeOr({Exists(Filtered(in.plan, {MakeTest("isnull", ExprsOf(in.plan->output))})),
                      MakeAnd({MakeTest("isnull", sought), Exists(in.plan)})});
    return MakeOr({found, MakeAnd({unknown, MakeLiteral(TypeId::kBoolean, {})})});
  }

  // The values that an IN looks for, each computed once for a row.
  Exprs Sought(const Expr& in) {
    Exprs values = in.args;
    for (ExprPtr& value : values) {
      if (AnyOf(*value, [](const Expr& part) { return part.kind == Expr::Kind::kVariable; }) &&
          !AnyOf(*value, [](const Expr& part) { return part.kind == Expr::Kind::kLambda; })) {
        ThrowUnsupported("a subquery that uses the parameter of a lambda function");
      }
      value = Replace(value);
      if (!IsVolatile(*value)) continue;
      const Attribute column = NewAttributeFor(value);
      input_ = Extended(input_, {value}, {column});
      value = column.AsExpr();
    }
    return values;
  }

  static PlanPtr Matches(const Exprs& sought, const PlanPtr& plan, bool or_unknown) {
    Exprs conditions;
    for (size_t i = 0; i < sought.size(); ++i) {
      const ExprPtr equal = MakeTest("=", {sought[i], plan->output[i].AsExpr()});
      conditions.push_back(or_unknown ? MakeOr({equal, MakeTest("isnull", {equal})}) : equal);
    }
    return Filtered(plan, std::move(conditions));
  }

  PlanPtr input_;
  std::map<ExprPtr, ExprPtr> replaced_;
};

// The plain conditions go first, so that fewer rows meet the subqueries.
PlanPtr FilteredWithSubqueries(const PlanPtr& input, const ExprPtr& condition) {
  Exprs plain;
  Exprs others;
  for (const ExprPtr& conjunct : ConjunctsOf(condition))
    (NeedsJoin(conjunct) ? others : plain).push_back(conjunct);
  SubqueryJoiner joiner(Filtered(input, plain));
  for (const ExprPtr& conjunct : others) joiner.Require(conjunct);
  return Selected(joiner.input(), input->output);
}

// Each subquery of the condition is joined to the side whose columns it uses.
PlanPtr MoveSubqueriesToSides(const PlanPtr& plan) {
  const ColumnSet left = SetOf(plan->inputs[0]->output);
  const ColumnSet right = SetOf(plan->inputs[1]->output);
  SubqueryJoiner sides[] = {SubqueryJoiner(plan->inputs[0]), SubqueryJoiner(plan->inputs[1])};
  const auto replace = [&](const ExprPtr& part) {
    if (part->plan == nullptr) return part;
    const auto uses = [&](const ColumnSet& side) {
      return UsesAny(part, side) || TreeUses(part->plan, side);
    };
    if (uses(left) && uses(right))
      ThrowUnsupported("a subquery that uses both sides of an outer, semi or anti join in its ON");
    return sides[uses(right) ? 1 : 0].Replace(part);
  };
  const PlanPtr join = RewriteExprs(plan, [&](const ExprPtr& e) { return Rewrite(e, replace); });
  return Selected(WithInputs(*join, {sides[0].input(), sides[1].input()}), plan->output);
}

PlanPtr DecorrelateJoin(const PlanPtr& plan) {
  const node::Join& join = *plan->As<node::Join>();
  const PlanPtr& left = plan->inputs[0];
  const PlanPtr& right = plan->inputs[1];
  const bool has_subqueries = join.condition != nullptr && NeedsJoin(join.condition);
  if (!join.lateral && !has_subqueries) return plan;
  if (join.type == kInner ||
      (join.type == kLeft && ConjunctsOf(join.condition).empty() && GivesOneRow(*right))) {
    return FilteredWithSubqueries(join.lateral
                                      ? CrossDependent(left, right)
                                      : MakeJoin({kInner, nullptr, join.hint}, left, right),
                                  join.condition);
  }
  if (!join.lateral) return MoveSubqueriesToSides(plan);
  if (join.type == kRight || join.type == kFull) ThrowUnsupported("a right or full lateral join");
  node::Join bare = join;
  bare.condition = nullptr;
  if (!has_subqueries) return JoinDependent(join, left, right);
  return JoinDependent(bare, left, FilteredWithSubqueries(right, join.condition));
}

PlanPtr DecorrelateNode(const PlanPtr& plan) {
  if (plan->As<node::Join>()) return DecorrelateJoin(plan);
  if (std::ranges::none_of(ExprsOf(*plan), NeedsJoin)) return plan;
  if (const auto* filter = plan->As<node::Filter>())
    return FilteredWithSubqueries(plan->inputs[0], filter->condition);
  SubqueryJoiner joiner(plan->inputs[0]);
  const PlanPtr replaced = RewriteExprs(plan, [&](const ExprPtr& e) { return joiner.Replace(e); });
  return Selected(WithInputs(*replaced, {joiner.input()}), plan->output);
}

}  // namespace

PlanPtr Decorrelate(const PlanPtr& tree) { return RewriteUp(tree, DecorrelateNode); }

}  // namespace minispark::sql
