#include <algorithm>

#include "common/config.h"
#include "common/sql_settings.h"
#include "driver/sql/analyzer/resolver.h"
#include "driver/sql/parser/spelling.h"
#include "driver/sql/table.h"
#include "executor/sql/evaluator.h"
#include "executor/sql/functions/query_clock.h"

namespace minispark::sql {
namespace {

Scope OneRow() { return Scope::Of(MakePlan(node::Values{{{}}}, {}, {})); }

ExprPtr Folded(const ExprPtr& expr) {
  return expr->kind == Expr::Kind::kLiteral ? expr
                                            : MakeLiteral(expr->type, EvaluateConstant(expr));
}

}  // namespace

AnalyzedPtr Analyze(const ast::RelationPtr& relation, RelationSource& source,
                    const Config& config) {
  const QueryClock clock;
  return Resolver(&source, config).Analyze(*relation);
}

AnalyzedPtr FromPlan(PlanPtr plan) {
  const auto scope = std::make_shared<Scope>(Scope::Of(plan));
  scope->lineage = std::make_shared<Lineage>();
  return std::make_shared<Analyzed>(Analyzed{std::move(plan), scope});
}

ExprPtr AnalyzeConstant(const ast::ExprPtr& expr, const Config& config) {
  return Resolver(nullptr, config).Constant(expr, "a constant");
}

Resolver::Resolver(RelationSource* source, const Config& config)
    : source_(source), config_(config), case_sensitive_(config.Flag(settings::kCaseSensitive)) {}

AnalyzedPtr Resolver::Analyze(const ast::Relation& relation) {
  const auto scope = std::make_shared<Scope>(Relation(relation));
  // Only a chain of unions gets so long, and to forget its start costs nothing.
  if (lineage_.depth > ast::kMaxDepth) lineage_ = {};
  scope->lineage = std::make_shared<Lineage>(std::move(lineage_));
  return std::make_shared<Analyzed>(Analyzed{scope->Result(), scope});
}

ExprPtr Resolver::Constant(const ast::ExprPtr& expr, const char* place) {
  const Scope nothing;
  const ExprPtr resolved = Resolve(*expr, {.scope = &nothing, .place = place});
  if (AnyOf(*resolved, [](const Expr& part) { return part.plan != nullptr; }))
    expr->position.Fail("NON_FOLDABLE_ARGUMENT",
                        std::string("A subquery cannot be ") + place + ".");
  return Folded(resolved);
}

Scope Resolver::Relation(const ast::Relation& relation) {
  // Views and CTEs add up to more than any one tree's depth.
  ast::CheckDepth(++open_levels_, relation.position);
  const int deepest_sibling = std::exchange(deepest_input_, 0);
  Scope scope = std::visit([&](const auto& node) { return Step(node, relation); }, relation.node);
  scope.depth = ast::CheckDepth(deepest_input_ + 1, relation.position);
  deepest_input_ = std::max(deepest_sibling, scope.depth);
  --open_levels_;
  return scope;
}

Scope Resolver::Nested(const ast::Relation& relation, const Context& outer) {
  const Context* before = std::exchange(around_.outer, &outer);
  Scope scope = Relation(relation);
  around_.outer = before;
  return scope;
}

Context Resolver::ContextOf(const Scope& scope, const char* place) const {
  return {.scope = &scope, .place = place, .outer = around_.outer};
}

void Resolver::ApplyHints(const std::string& name, Scope& scope) const {
  for (const auto& [relation, hint] : around_.hints) {
    if (SameName(relation, name)) scope.hint = hint;
  }
}

Scope Resolver::SelectInput(const ast::Relation& select) {
  return select.inputs.empty() ? OneRow() : Input(select);
}

Scope Resolver::Step(const ast::rel::Named& node, const ast::Relation& relation) {
  const bool travels = node.version != nullptr || node.timestamp != nullptr;
  const auto constant = [&](const ast::ExprPtr& expr) {
    return expr == nullptr ? nullptr : Constant(expr, "the value after AS OF");
  };
  const auto find = [&]() -> Scope {
    for (size_t i = around_.ctes.size(); node.name.size() == 1 && i-- > 0;) {
      if (!SameName(around_.ctes[i].name, node.name[0])) continue;
      if (travels)
        relation.position.Fail("UNSUPPORTED_FEATURE.TIME_TRAVEL", "A CTE has no versions.");
      return UseCte(around_.ctes[i], relation.position);
    }
    const auto found =
        source_ == nullptr ? std::nullopt
        : travels ? source_->FindAsOf(node.name, constant(node.version), constant(node.timestamp))
                  : source_->Find(node.name);
    if (!found) {
      ast::Names known = source_ == nullptr ? ast::Names{} : source_->RelationNames();
      for (const Cte& cte : around_.ctes) known.push_back(cte.name);
      for (std::string& name : known) name = QuotedName({name});
      relation.position.Fail("TABLE_OR_VIEW_NOT_FOUND",
                             "There is no table or view " + QuotedName(node.name) + "." +
                                 Suggestion(QuotedName({node.name.back()}), known));
    }
    if (std::ranges::count(open_views_, found->qualifier) > 0)
      relation.position.Fail("RECURSIVE_VIEW",
                             "The view " + QuotedName(node.name) + " uses itself.");
    kept_.push_back(found->relation);
    open_views_.push_back(found->qualifier);
    Surroundings around = std::exchange(around_, {});
    Scope scope = Relation(*found->relation);
    around_ = std::move(around);
    open_views_.pop_back();
    scope.Qualify(found->qualifier);
    return scope;
  };
  Scope scope = find();
  ApplyHints(node.name.back(), scope);
  return scope;
}

Scope Resolver::Step(const ast::rel::Function& node, const ast::Relation& relation) {
  const ast::ExprPtr call = ast::Call(node.name, node.args, relation.position);
  kept_.push_back(call);
  if (IsGenerator(node.name)) return LateralView({call}, OneRow());
  if (std::optional<Scope> own = OwnTable(*call)) return *std::move(own);
  Exprs args;
  for (const ast::ExprPtr& arg : node.args)
    args.push_back(Constant(arg, "a table function's argument"));
  TablePtr table;
  if (source_ != nullptr)
    At(relation.position, [&] { table = source_->CallFunction(node.name, args); });
  if (table == nullptr) {
    relation.position.Fail("UNRESOLVABLE_TABLE_VALUED_FUNCTION",
                           "There is no table function " + QuotedName({node.name}) + ".");
  }
  return ScanOf(table);
}

Scope Resolver::Step(const ast::rel::Values& node, const ast::Relation& relation) {
  const size_t width = node.rows.empty() ? 0 : node.rows[0].size();
  for (const ast::Exprs& row : node.rows) {
    if (row.size() == width) continue;
    (row.empty() ? relation.position : row[0]->position)
        .Fail("INVALID_INLINE_TABLE.NUM_COLUMNS_MISMATCH",
              "This row has " + std::to_string(row.size()) + " values, but the first has " +
                  std::to_string(width) + ".");
  }
  node::Values values{std::vector<std::vector<Value>>(node.rows.size())};
  Attributes output;
  for (size_t i = 0; i < width; ++i) {
    const std::string name = OwnName(*node.rows[0][i]).value_or("col" + std::to_string(i + 1));
    Attribute& column = output.emplace_back(Attribute::New(name, TypeId::kNull, false));
    Exprs cells;
    for (const ast::Exprs& row : node.rows) {
      const Expr& cell = *cells.emplace_back(Constant(row[i], "a value of VALUES"));
      const auto common = CommonTypeWithoutText(column.type, cell.type);
      if (!common) {
        row[i]->position.Fail("INVALID_INLINE_TABLE.INCOMPATIBLE_TYPES_IN_INLINE_TABLE",
                              "The column " + QuotedName({name}) + " has both " +
                                  Quoted(column.type) + " and " + Quoted(cell.type) + ".");
      }
      column.type = *common;
      column.nullable |= cell.nullable;
    }
    for (size_t row = 0; row < cells.size(); ++row)
      values.rows[row].push_back(Folded(Cast(cells[row], column.type))->value);
  }
  return Scope::Of(MakePlan(std::move(values), {}, std::move(output)));
}

Scope Resolver::Step(const ast::rel::Scan& node, const ast::Relation& /*relation*/) {
  return ScanOf(node.table);
}

Scope Resolver::Step(const ast::rel::Resolved& node, const ast::Relation& /*relation*/) {
  const Scope& scope = *node.analyzed->scope;
  // This step adds nothing to the plan.
  deepest_input_ = scope.depth - 1;
  lineage_.depth = std::max(lineage_.depth, scope.lineage->depth + 1);
  Lineage::Parent& parent = lineage_.parents.emplace_back(Lineage::Parent{scope.lineage});
  // The first keeps its ids, so that a chain of calls copies no plan. A shared CTE outlives any
  // later renewal, so it must have ids of its own.
  return lineage_.parents.size() == 1 && open_ctes_ == 0 ? scope : scope.Renewed(&parent.renewed);
}

Scope Resolver::Step(const ast::rel::Alias& node, const ast::Relation& relation) {
  Scope scope = Input(relation);
  Rename(node, relation.position, scope);
  return scope;
}

void Resolver::Rename(const ast::rel::Alias& alias, const ast::Position& at, Scope& scope) const {
  scope.Qualify(alias.name.empty() ? ast::Name{} : ast::Name{alias.name});
  ApplyHints(alias.name, scope);
  if (alias.columns.empty()) return;
  if (alias.columns.size() != scope.columns.size()) {
    at.Fail("ASSIGNMENT_ARITY_MISMATCH", "There are " + std::to_string(alias.columns.size()) +
                                             " names for " + std::to_string(scope.columns.size()) +
                                             " columns.");
  }
  for (size_t i = 0; i < alias.columns.size(); ++i) {
    scope.columns[i].attribute.name = alias.columns[i];
    scope.columns[i].identity = NewColumnId();
  }
}

}  // namespace minispark::sql
