// WITH and WITH RECURSIVE.
#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/tables/recursion.h"

namespace minispark::sql {

Scope Resolver::Step(const ast::rel::With& node, const ast::Relation& relation) {
  const size_t outer_count = around_.ctes.size();
  DefineCtes(node, relation);
  Scope scope = Relation(*relation.inputs.at(node.names.size()));
  around_.ctes.resize(outer_count);
  return scope;
}

void Resolver::DefineCtes(const ast::rel::With& node, const ast::Relation& relation) {
  for (size_t i = 0; i < node.names.size(); ++i) {
    const ast::Relation& definition = *relation.inputs.at(i);
    for (size_t earlier = 0; earlier < i; ++earlier) {
      if (SameName(node.names[earlier], node.names[i]))
        definition.position.Fail("DUPLICATED_CTE_NAMES",
                                 "Two CTEs are named " + QuotedName({node.names[i]}) + ".");
    }
    ++open_ctes_;
    const Scope defined = node.recursive ? Recursive(definition) : Relation(definition);
    --open_ctes_;
    Cte& cte = around_.ctes.emplace_back(Cte{node.names[i], Scope::Of(defined.Result())});
    cte.scope.Qualify({cte.name});
    cte.scope.hint = defined.hint;
    cte.scope.depth = defined.depth;
    cte.is_correlated = IsCorrelated(cte.scope.plan);
  }
}

Scope Resolver::Recursive(const ast::Relation& definition) {
  const auto& alias = std::get<ast::rel::Alias>(definition.node);
  const size_t place = around_.ctes.size();
  around_.ctes.push_back({alias.name});
  const ast::Relation* body = definition.inputs.at(0).get();
  for (; body->As<ast::rel::With>() != nullptr; body = body->inputs.back().get())
    DefineCtes(*body->As<ast::rel::With>(), *body);

  const auto* parts = body->As<ast::rel::SetOperation>();
  Scope scope;
  if (parts == nullptr || parts->kind != ast::rel::SetOperation::Kind::kUnion) {
    scope = Relation(*body);
  } else {
    std::vector<Scope> inputs;
    while (inputs.size() + 1 < body->inputs.size())
      inputs.push_back(Relation(*body->inputs[inputs.size()]));
    Scope anchor = inputs.size() == 1 ? inputs[0] : Combine(*parts, inputs, *body);
    Rename(alias, definition.position, anchor);
    Schema columns;
    for (const ScopeColumn& column : anchor.columns)
      columns.push_back({column.attribute.name, column.attribute.type});
    around_.ctes[place].previous_level = PreviousLevelTable(alias.name, AllNullable(columns));
    inputs.push_back(Relation(*body->inputs.back()));
    // Also for one that uses itself, this checks the columns.
    scope = Combine(*parts, inputs, *body);
    if (around_.ctes[place].uses_itself && !parts->all)
      body->position.Fail("UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE",
                          "A recursive CTE needs UNION ALL.");
    if (around_.ctes[place].uses_itself) scope = Repeat(place, anchor, inputs.back(), definition);
    scope.depth = deepest_input_ + 1;
  }
  Rename(alias, definition.position, scope);
  around_.ctes.resize(place);
  return scope;
}

Scope Resolver::Repeat(size_t cte, const Scope& anchor, const Scope& step,
                       const ast::Relation& definition) {
  const auto& alias = std::get<ast::rel::Alias>(definition.node);
  const TablePtr& previous = around_.ctes[cte].previous_level;
  const PlanPtr rows = step.Result();
  Exprs exprs = ExprsOf(rows->output);
  for (size_t i = 0; i < exprs.size(); ++i) {
    const Field& column = previous->schema()[i];
    if (CommonType(column.type, exprs[i]->type, config_) != column.type) {
      definition.position.Fail("CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE",
                               QuotedName({column.name}) + " starts as " + Quoted(column.type) +
                                   " and then becomes " + Quoted(exprs[i]->type) +
                                   ". Cast it in the first query.");
    }
    exprs[i] = Cast(exprs[i], column.type);
  }
  const Recursion recursion{
      .name = alias.name,
      .anchor = anchor.Result(),
      .step = Project(rows, std::move(exprs)),
      .previous = previous,
      .most_levels = alias.most_levels.value_or(config_.Number(settings::kRecursionLevels)),
      .most_rows = config_.Number(settings::kRecursionRows)};
  if (IsCorrelated(recursion.anchor) || IsCorrelated(recursion.step)) {
    definition.position.Fail("UNSUPPORTED_FEATURE",
                             "minispark does not support a recursive CTE that uses a column of an "
                             "outer query, or a function's parameter.");
  }
  At(definition.position, [&] { CheckRecursion(recursion); });
  return ScanOf(RecursiveTable(recursion));
}

bool Resolver::IsCorrelated(const PlanPtr& plan) const {
  for (const Context* outer = around_.outer; outer != nullptr; outer = outer->outer) {
    if (outer->scope->plan && UsesAnyOf(plan, outer->scope->plan->output)) return true;
  }
  return false;
}

Scope Resolver::UseCte(Cte& cte, const ast::Position& at) {
  if (cte.scope.plan == nullptr) {
    if (cte.previous_level == nullptr) {
      at.Fail("INVALID_RECURSIVE_CTE",
              QuotedName({cte.name}) + " may use itself only in the last query of its UNION ALL.");
    }
    cte.uses_itself = true;
    Scope scope = ScanOf(cte.previous_level);
    scope.Qualify({cte.name});
    return scope;
  }
  deepest_input_ = std::max(deepest_input_, cte.scope.depth);
  if (cte.is_correlated) return cte.scope.Renewed();
  const PlanPtr& input = cte.scope.plan;
  const auto use =
      std::make_shared<Plan>(Plan{node::Project{ExprsOf(input->output)}, {input}, input->output});
  for (Attribute& attribute : use->output) attribute.id = NewColumnId();
  if (cte.first_use == nullptr) {
    cte.first_use = use;
  } else {
    cte.first_use->node = use->node = node::Shared{cte.shared_id, Places(input->output.size())};
  }
  Scope scope = Scope::Of(use);
  scope.hint = cte.scope.hint;
  scope.Qualify({cte.name});
  return scope;
}

}  // namespace minispark::sql
