#include "driver/sql/optimizer/rewrite.h"

#include <algorithm>

#include "executor/sql/functions/python.h"

namespace minispark::sql {
namespace {

PlanPtr Settle(PlanPtr plan, const std::vector<Rule>& rules, std::set<PlanPtr>& settled) {
  while (!settled.contains(plan)) {
    std::optional<PlanPtr> next;
    for (auto rule = rules.begin(); !next && rule != rules.end(); ++rule) next = (*rule)(*plan);
    if (!next) {
      next = RewriteInputs(plan, [&](const PlanPtr& in) { return Settle(in, rules, settled); });
    }
    if (*next == plan) settled.insert(plan);
    plan = *next;
  }
  return plan;
}

PlanPtr VisitTrees(const PlanPtr& tree, const Pass& pass, std::map<PlanPtr, PlanPtr>& done) {
  if (const auto found = done.find(tree); found != done.end()) return found->second;
  const auto visit_subquery = [&](const ExprPtr& part) -> ExprPtr {
    if (part->plan == nullptr) return part;
    const auto copy = std::make_shared<Expr>(*part);
    copy->plan = VisitTrees(part->plan, pass, done);
    return copy->plan == part->plan ? part : copy;
  };
  const PlanPtr linked = RewriteUp(tree, [&](const PlanPtr& plan) {
    if (plan->As<node::Shared>() == nullptr)
      return RewriteExprs(plan, [&](const ExprPtr& expr) { return Rewrite(expr, visit_subquery); });
    const PlanPtr input = VisitTrees(plan->inputs[0], pass, done);
    return input == plan->inputs[0] ? plan : WithInputs(*plan, {input});
  });
  return done[tree] = pass(linked);
}

}  // namespace

PlanPtr ApplyRules(const PlanPtr& tree, const std::vector<Rule>& rules) {
  std::set<PlanPtr> settled;
  return Settle(tree, rules, settled);
}

PlanPtr RewriteUp(const PlanPtr& tree, const Pass& pass) {
  return pass(RewriteInputs(tree, [&](const PlanPtr& input) { return RewriteUp(input, pass); }));
}

PlanPtr RewriteInputs(const PlanPtr& plan, const Pass& pass) {
  if (plan->As<node::Shared>() != nullptr) return plan;
  std::vector<PlanPtr> inputs = plan->inputs;
  for (PlanPtr& input : inputs) input = pass(input);
  return inputs == plan->inputs ? plan : WithInputs(*plan, std::move(inputs));
}

PlanPtr RewriteExprs(const PlanPtr& plan, const std::function<ExprPtr(const ExprPtr&)>& rewrite) {
  if (plan->inputs.empty()) return plan;
  Plan::Node node = plan->node;
  bool changed = false;
  ForEachExpr(node, [&](ExprPtr& expr) {
    ExprPtr rewritten = rewrite(expr);
    changed |= rewritten != expr;
    expr = std::move(rewritten);
  });
  return changed ? MakePlan(std::move(node), plan->inputs, plan->output) : plan;
}

PlanPtr ForEachTree(const PlanPtr& query, const Pass& pass) {
  std::map<PlanPtr, PlanPtr> done;
  return VisitTrees(query, pass, done);
}

bool AnyNode(const PlanPtr& tree, const std::function<bool(const Plan&)>& test) {
  if (test(*tree)) return true;
  return tree->As<node::Shared>() == nullptr &&
         std::ranges::any_of(tree->inputs, [&](const PlanPtr& in) { return AnyNode(in, test); });
}

void ForEachNode(const PlanPtr& query, const std::function<void(const Plan&)>& visit) {
  ForEachTree(query, [&](const PlanPtr& tree) {
    AnyNode(tree, [&](const Plan& plan) {
      visit(plan);
      return false;
    });
    return tree;
  });
}

bool AnyTree(const PlanPtr& query, const std::function<bool(const PlanPtr&)>& test) {
  bool found = false;
  ForEachTree(query, [&](const PlanPtr& tree) {
    found = found || test(tree);
    return tree;
  });
  return found;
}

Exprs ExprsOf(const Plan& plan) {
  if (plan.inputs.empty()) return {};
  Exprs exprs;
  Plan::Node node = plan.node;
  ForEachExpr(node, [&](ExprPtr& expr) { exprs.push_back(expr); });
  return exprs;
}

bool HasVolatile(const Plan& plan) {
  return std::ranges::any_of(ExprsOf(plan), [](const ExprPtr& expr) { return IsVolatile(*expr); });
}

bool CallsPython(const Plan& plan) {
  return std::ranges::any_of(ExprsOf(plan),
                             [](const ExprPtr& expr) { return AnyOf(*expr, IsPythonCall); });
}

ColumnSet SetOf(const Attributes& attributes) {
  ColumnSet columns;
  for (const Attribute& attribute : attributes) columns.insert(attribute.id);
  return columns;
}

void AddColumns(const ExprPtr& expr, ColumnSet& columns) {
  if (IsColumn(expr)) columns.insert(expr->id);
  for (const ExprPtr& arg : expr->args) AddColumns(arg, columns);
}

bool UsesAny(const ExprPtr& expr, const ColumnSet& columns) {
  return AnyOf(*expr, [&](const Expr& part) {
    return part.kind == Expr::Kind::kColumn && columns.contains(part.id);
  });
}

bool UsesOnly(const ExprPtr& expr, const ColumnSet& columns) {
  return !AnyOf(*expr, [&](const Expr& part) {
    return part.kind == Expr::Kind::kColumn && !columns.contains(part.id);
  });
}

bool Contains(const Exprs& exprs, const ExprPtr& expr) {
  return std::ranges::any_of(exprs, [&](const ExprPtr& other) { return IsSame(*expr, *other); });
}

Attributes UsedOf(const Plan& plan, const Exprs& exprs) {
  ColumnSet used;
  for (const ExprPtr& expr : exprs) AddColumns(expr, used);
  Attributes output = plan.output;
  std::erase_if(output, [&](const Attribute& column) { return !used.contains(column.id); });
  return output;
}

Substitution Defining(const Attributes& attributes, const Exprs& exprs) {
  Substitution substitution;
  for (size_t i = 0; i < exprs.size(); ++i) substitution[attributes[i].id] = exprs[i];
  return substitution;
}

ExprPtr Substitute(const ExprPtr& expr, const Substitution& substitution) {
  return Rewrite(expr, [&](const ExprPtr& part) {
    const auto found = IsColumn(part) ? substitution.find(part->id) : substitution.end();
    return found == substitution.end() ? part : found->second;
  });
}

PlanPtr Substituted(const PlanPtr& plan, const Substitution& substitution) {
  return RewriteExprs(plan, [&](const ExprPtr& expr) { return Substitute(expr, substitution); });
}

std::optional<JoinKey> AsJoinKey(const ExprPtr& condition, const ColumnSet& left,
                                 const ColumnSet& right) {
  if (!condition->IsCall("=") && !condition->IsCall("<=>")) return std::nullopt;
  for (const int first : {0, 1}) {
    JoinKey key{condition->args[first], condition->args[1 - first]};
    if (UsesAny(key.left, left) && !UsesAny(key.left, right) && UsesAny(key.right, right) &&
        !UsesAny(key.right, left) && !IsVolatile(*condition)) {
      return key;
    }
  }
  return std::nullopt;
}

ExprPtr MakeTest(std::string name, Exprs args) {
  return MakeCall(std::move(name), TypeId::kBoolean, std::move(args));
}

ExprPtr MakeOr(Exprs conditions) {
  if (conditions.empty()) return MakeBoolean(false);
  return conditions.size() == 1 ? conditions[0] : MakeTest("or", std::move(conditions));
}

ExprPtr JoinCondition(Exprs conditions) {
  return conditions.empty() ? nullptr : MakeAnd(std::move(conditions));
}

ExprPtr WithArgs(const Expr& call, Exprs args) {
  const auto copy = std::make_shared<Expr>(call);
  copy->args = std::move(args);
  return copy;
}

Attribute NewAttributeFor(const ExprPtr& expr) {
  return Attribute::New(IsLiteral(expr) ? "constant" : expr->name, expr->type,
                        expr->nullable || !IsColumn(expr));
}

PlanPtr WithInputs(const Plan& plan, std::vector<PlanPtr> inputs) {
  if (const auto* join = plan.As<node::Join>()) {
    const bool marks = join->type == node::JoinType::kMark;
    return MakeJoin(*join, inputs[0], inputs[1],
                    marks ? std::optional(plan.output.back()) : std::nullopt);
  }
  if (plan.As<node::Project>() || plan.As<node::Aggregate>() || plan.As<node::Union>() ||
      plan.As<node::Expand>() || plan.As<node::Shared>()) {
    return MakePlan(plan.node, std::move(inputs), plan.output);
  }
  Attributes output = inputs[0]->output;
  output.insert(output.end(), plan.output.begin() + std::ssize(plan.inputs[0]->output),
                plan.output.end());
  return MakePlan(plan.node, std::move(inputs), std::move(output));
}

PlanPtr Filtered(const PlanPtr& input, Exprs conditions) {
  return conditions.empty() ? input : MakePlan(node::Filter{MakeAnd(std::move(conditions))}, input);
}

PlanPtr Selected(const PlanPtr& input, const Attributes& output) {
  if (IdsOf(input->output) == IdsOf(output)) return input;
  return MakePlan(node::Project{ExprsOf(output)}, {input}, output);
}

PlanPtr Extended(const PlanPtr& input, const Exprs& exprs, const Attributes& added) {
  if (exprs.empty()) return input;
  return MakePlan(node::Project{Concat(ExprsOf(input->output), exprs)}, {input},
                  Concat(input->output, added));
}

PlanPtr AsShared(const PlanPtr& plan) {
  node::Shared shared{NewColumnId()};
  for (size_t i = 0; i < plan->output.size(); ++i) shared.columns.push_back(static_cast<int>(i));
  return MakePlan(shared, {WithNewIds(plan)}, plan->output);
}

PlanPtr Unshared(const Plan& use) {
  const PlanPtr copy = WithNewIds(use.inputs[0]);
  node::Project project;
  for (const int place : use.As<node::Shared>()->columns)
    project.exprs.push_back(copy->output[place].AsExpr());
  return MakePlan(std::move(project), {copy}, use.output);
}

bool IsPlainProject(const Plan& plan) {
  const auto* project = plan.As<node::Project>();
  return project != nullptr && std::ranges::all_of(project->exprs, IsColumn);
}

}  // namespace minispark::sql
