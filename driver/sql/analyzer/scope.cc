#include "driver/sql/analyzer/scope.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "common/columnar/sql_error.h"
#include "driver/sql/table.h"
#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

// Null unless some node under projections, filters and the like gives the column.
PlanPtr Widened(const PlanPtr& plan, const ExprPtr& column) {
  if (FindAttribute(plan->output, column->id) != nullptr) return plan;
  const bool is_opaque = plan->inputs.size() != 1 || plan->As<node::Aggregate>() ||
                         plan->As<node::Expand>() || plan->As<node::Shared>();
  const PlanPtr input = is_opaque ? nullptr : Widened(plan->inputs[0], column);
  if (input == nullptr) return nullptr;
  Plan copy = *plan;
  copy.inputs = {input};
  if (auto* project = std::get_if<node::Project>(&copy.node)) {
    project->exprs.push_back(column);
    copy.output.push_back(*FindAttribute(input->output, column->id));
    return MakePlan(std::move(copy.node), {input}, std::move(copy.output));
  }
  copy.output.erase(copy.output.begin(), copy.output.begin() + plan->inputs[0]->output.size());
  return Extend(std::move(copy.node), input, copy.output);
}

// Keeps the nodes in which nothing changes.
PlanPtr ReplaceInPlan(const PlanPtr& plan, const Replacer& replace) {
  if (plan->inputs.empty() || plan->As<node::Shared>()) return plan;
  const auto copy = std::make_shared<Plan>(*plan);
  for (PlanPtr& input : copy->inputs) input = ReplaceInPlan(input, replace);
  bool changed = copy->inputs != plan->inputs;
  ForEachExpr(copy->node, [&](ExprPtr& expr) {
    const ExprPtr before = std::exchange(expr, ReplaceColumns(expr, replace));
    changed |= before != expr;
  });
  return changed ? copy : plan;
}

}  // namespace

Scope Scope::Of(PlanPtr plan) {
  Scope scope{std::move(plan)};
  for (const Attribute& attribute : scope.plan->output)
    scope.columns.push_back(ScopeColumn::Of(attribute));
  return scope;
}

ScopeColumns Scope::Visible() const {
  ScopeColumns visible = columns;
  std::erase_if(visible, [](const ScopeColumn& column) { return column.hidden; });
  return visible;
}

PlanPtr Scope::Result() const {
  Attributes wanted;
  for (const ScopeColumn& column : Visible()) wanted.push_back(column.attribute);
  const auto is_same = [](const Attribute& a, const Attribute& b) {
    return a.id == b.id && a.name == b.name && a.metadata == b.metadata;
  };
  if (std::ranges::equal(wanted, plan->output, is_same)) return plan;
  Exprs exprs = ExprsOf(wanted);
  Attributes output = OutputFor(exprs, plan);
  for (size_t i = 0; i < output.size(); ++i) output[i].metadata = wanted[i].metadata;
  return MakePlan(node::Project{std::move(exprs)}, {plan}, std::move(output));
}

void Scope::Qualify(const ast::Name& qualifier) {
  columns = Visible();
  below = nullptr;
  fallback = nullptr;
  for (ScopeColumn& column : columns) column.qualifier = qualifier;
}

void Scope::Provide(const Expr& expr) {
  if (below == nullptr) return;
  ReplaceColumns(std::make_shared<Expr>(expr), [&](const ExprPtr& column) {
    if (PlanPtr wider = Widened(plan, column)) plan = std::move(wider);
    return column;
  });
}

Scope Scope::Renewed(std::map<int, int>* identities) const {
  Scope copy{.plan = plan, .columns = columns, .hint = hint, .depth = depth};
  const PlanPtr renewed = WithNewIds(plan);
  copy.Rebind(renewed->output);
  copy.plan = renewed;
  std::map<int, int> unwanted;
  if (identities == nullptr) identities = &unwanted;
  for (ScopeColumn& column : copy.columns)
    column.identity = identities->try_emplace(column.identity, NewColumnId()).first->second;
  return copy;
}

void Scope::Rebind(const Attributes& output) {
  for (ScopeColumn& column : columns) {
    const size_t place = FindAttribute(plan->output, column.attribute.id) - plan->output.data();
    column.attribute.id = output[place].id;
    column.attribute.nullable = output[place].nullable;
  }
}

Scope ScanOf(const TablePtr& table) {
  Attributes output;
  for (const Field& field : table->schema())
    output.push_back({NewColumnId(), field.name, field.type, field.nullable, field.metadata});
  return Scope::Of(MakePlan(node::Scan{table, Places(output.size())}, {}, output));
}

std::vector<int> Places(size_t count) {
  std::vector<int> places(count);
  std::iota(places.begin(), places.end(), 0);
  return places;
}

std::map<int, int> TraceIdentity(const Lineage& lineage, const Lineage& ancestor, int identity) {
  if (&lineage == &ancestor) return {{identity, 0}};
  std::map<int, int> found;
  for (const Lineage::Parent& parent : lineage.parents) {
    for (const auto& [theirs, steps] : TraceIdentity(*parent.lineage, ancestor, identity)) {
      if (parent.renewed.empty()) found.emplace(theirs, steps + 1);
      if (parent.renewed.contains(theirs)) found.emplace(parent.renewed.at(theirs), steps + 1);
    }
  }
  return found;
}

Attributes OutputFor(const Exprs& exprs, const PlanPtr& input) {
  const std::vector<ColumnId> ids = IdsOf(input->output);
  std::set<ColumnId> unused(ids.begin(), ids.end());
  Attributes output;
  for (const ExprPtr& expr : exprs) {
    const bool keeps_id = expr->kind == Expr::Kind::kColumn && unused.erase(expr->id) > 0;
    output.push_back({keeps_id ? expr->id : NewColumnId(), expr->name, expr->type, expr->nullable});
  }
  return output;
}

PlanPtr Project(const PlanPtr& input, Exprs exprs) {
  Attributes output = OutputFor(exprs, input);
  return MakePlan(node::Project{std::move(exprs)}, {input}, std::move(output));
}

PlanPtr Extend(Plan::Node node, const PlanPtr& input, const Attributes& added) {
  Attributes output = input->output;
  output.insert(output.end(), added.begin(), added.end());
  return MakePlan(std::move(node), {input}, std::move(output));
}

PlanPtr AddColumn(const PlanPtr& input, const Attribute& attribute, ExprPtr expr) {
  Exprs exprs = ExprsOf(input->output);
  exprs.push_back(std::move(expr));
  return Extend(node::Project{std::move(exprs)}, input, {attribute});
}

void RefuseVariant(const Type& compared) {
  if (!Contains(compared, TypeId::kVariant)) return;
  throw SqlError("UNSUPPORTED_FEATURE.SET_OPERATION_ON_VARIANT_TYPE",
                 "Variants cannot be compared. Cast them, or use variant_get.");
}

PlanPtr Distinct(const PlanPtr& input) {
  for (const Attribute& column : input->output) RefuseVariant(column.type);
  if (!input->output.empty()) return MakePlan(node::Aggregate{ExprsOf(input->output)}, input);
  return MakePlan(node::Limit{1}, input);
}

ExprPtr ReplaceColumns(const ExprPtr& expr, const Replacer& replace) {
  if (expr->kind == Expr::Kind::kColumn) return replace(expr);
  Exprs args;
  for (const ExprPtr& arg : expr->args) args.push_back(ReplaceColumns(arg, replace));
  ExprPtr replaced = WithArgs(expr, std::move(args));
  PlanPtr plan = expr->plan == nullptr ? nullptr : ReplaceInPlan(expr->plan, replace);
  if (plan == expr->plan) return replaced;
  const auto copy = std::make_shared<Expr>(*replaced);
  copy->plan = std::move(plan);
  return copy;
}

ExprPtr WithArgs(const ExprPtr& call, Exprs args) {
  if (args == call->args) return call;
  const auto copy = std::make_shared<Expr>(*call);
  const bool hides_nulls =
      call->IsCall("isnull") || call->IsCall("isnotnull") || call->IsCall("<=>") ||
      (call->IsCall("coalesce") && !std::ranges::all_of(args, &Expr::nullable));
  for (size_t i = 0; i < args.size() && !hides_nulls; ++i)
    copy->nullable |= args[i]->nullable && !call->args[i]->nullable;
  copy->args = std::move(args);
  return copy;
}

bool UsesAnyOf(const PlanPtr& plan, const Attributes& columns) {
  bool uses = false;
  ReplaceInPlan(plan, [&](const ExprPtr& column) {
    uses |= FindAttribute(columns, column->id) != nullptr;
    return column;
  });
  return uses;
}

}  // namespace minispark::sql
