#include <algorithm>

#include "common/columnar/sql_error.h"
#include "driver/sql/analyzer/selection.h"

namespace minispark::sql {

Scope Resolver::Step(const ast::rel::Filter& node, const ast::Relation& relation) {
  return FilterOrSort(Input(relation), node.condition, nullptr);
}

Scope Resolver::Step(const ast::rel::Sort& node, const ast::Relation& relation) {
  const ast::Relation& input = *relation.inputs.at(0);
  if (const auto* select = input.As<ast::rel::Select>())
    return Select(*select, SelectInput(input), &node);
  return FilterOrSort(Relation(input), nullptr, &node);
}

Scope Resolver::ByOwnColumns(Scope scope, const ast::ExprPtr& condition,
                             const ast::rel::Sort* sort) {
  static const ast::rel::Select kEverything{{ast::Make({.kind = ast::Expr::Kind::kStar})}};
  if (sort != nullptr) return Select(kEverything, std::move(scope), sort, /*looks_below=*/true);
  Context context = ContextOf(scope, "a WHERE clause");
  context.looks_below = true;
  const ExprPtr resolved = Condition(*condition, context);
  scope.Provide(*resolved);
  scope.plan = MakePlan(node::Filter{resolved}, scope.plan);
  return scope;
}

Scope Resolver::FilterOrSort(Scope scope, const ast::ExprPtr& condition,
                             const ast::rel::Sort* sort) {
  if (scope.fallback == nullptr || scope.fallback->plan != scope.plan)
    return ByOwnColumns(std::move(scope), condition, sort);
  const auto fallback = std::make_shared<Fallback>(*scope.fallback);
  if (condition != nullptr) fallback->conditions.push_back(condition);
  // An error within a subquery leaves these as they were there.
  const auto before = std::tuple(around_, open_views_, lineage_, open_ctes_, open_levels_);
  try {
    scope = ByOwnColumns(std::move(scope), condition, sort);
  } catch (const SqlError& first) {
    std::tie(around_, open_views_, lineage_, open_ctes_, open_levels_) = before;
    try {
      scope = ByFallback(*fallback, sort);
    } catch (const SqlError&) {
      throw SqlError(first);
    }
  }
  fallback->plan = scope.plan;
  scope.fallback = sort == nullptr ? fallback : nullptr;
  return scope;
}

Scope Resolver::ByFallback(const Fallback& fallback, const ast::rel::Sort* sort) {
  if (fallback.groups == nullptr) {
    Scope scope = *fallback.input;
    if (fallback.distinct_by) scope = Deduplicate(*fallback.distinct_by, WithColumnsBelow(scope));
    for (const ast::ExprPtr& condition : fallback.conditions)
      scope = FilterOrSort(std::move(scope), condition, nullptr);
    return sort == nullptr ? scope : FilterOrSort(std::move(scope), nullptr, sort);
  }
  const auto selection = std::make_unique<Selection>(*fallback.groups);
  Context context = ContextOf(selection->input(), "a HAVING clause");
  context.selection = selection.get();
  context.allows_aggregates = true;
  context.aliases = Context::Aliases::kFirst;
  Exprs conditions = ConjunctsOf(selection->having);
  for (const ast::ExprPtr& condition : fallback.conditions)
    conditions.push_back(Condition(*condition, context));
  if (!conditions.empty()) selection->having = MakeAnd(std::move(conditions));
  if (sort != nullptr) selection->sort = {SortKeys(*sort, context), sort->global};
  return Finish(*selection);
}

Scope Resolver::WithColumnsBelow(Scope scope) const {
  for (const Scope* below = scope.below.get(); below != nullptr; below = below->below.get()) {
    for (ScopeColumn column : below->columns) {
      const auto hides_it = [&](const ScopeColumn& known) {
        return SameName(known.attribute.name, column.attribute.name);
      };
      if (std::ranges::any_of(scope.columns, hides_it)) continue;
      scope.Provide(*column.attribute.AsExpr());
      column.hidden = true;
      if (FindAttribute(scope.plan->output, column.attribute.id)) scope.columns.push_back(column);
    }
  }
  return scope;
}

}  // namespace minispark::sql
