// Turns subqueries and lateral joins into ordinary joins.
#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/optimizer/dependent_joins.h"
#include "driver/sql/optimizer/rules.h"

namespace minispark::sql {
namespace {

using enum node::JoinType;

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
