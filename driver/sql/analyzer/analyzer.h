// Resolves names and types by Spark's rules. Errors are thrown as SqlError, with their position.
#pragma once

#include <memory>
#include <optional>

#include "driver/sql/parser/ast.h"
#include "driver/sql/plan.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

// Where the analyzer looks up what a query reads.
class RelationSource {
 public:
  struct Found {
    // A rel::Scan for a table, and the query or a rel::Resolved for a view.
    ast::RelationPtr relation;
    // What may stand before its columns: {"spark_catalog", "default", "orders"}, or {"my_view"}.
    ast::Name qualifier;
  };

  virtual ~RelationSource() = default;

  // A table, a view or format.`path`. The analyzer reports one that is not found.
  virtual std::optional<Found> Find(const ast::Name& name) = 0;
  // The same as of a version or a time, which are literals. One of them may be null.
  virtual std::optional<Found> FindAsOf(const ast::Name& /*name*/, const ExprPtr& /*version*/,
                                        const ExprPtr& /*timestamp*/) {
    return std::nullopt;
  }
  // For that report's suggestions.
  virtual ast::Names RelationNames() = 0;
  // A table function such as "range", whose arguments are literals. Null if there is none of that
  // name. The analyzer itself knows the generators, such as explode.
  virtual std::shared_ptr<const Table> CallFunction(const std::string& name, const Exprs& args) = 0;

  // A session's variable, as a literal, and its functions. Names are in lower case. Null for none.
  virtual ExprPtr FindVariable(const std::string& /*name*/) { return nullptr; }
  virtual std::shared_ptr<const ast::Routine> FindRoutine(const std::string& /*name*/) {
    return nullptr;
  }
  virtual std::string CurrentDatabase() { return "default"; }
};

struct Scope;

struct Analyzed {
  // Its output has the names that a user sees.
  PlanPtr plan;
  // What further steps need to resolve names: qualifiers and hidden columns.
  std::shared_ptr<const Scope> scope;
};
using AnalyzedPtr = std::shared_ptr<const Analyzed>;

AnalyzedPtr Analyze(const ast::RelationPtr& relation, RelationSource& source, const Config& config);
AnalyzedPtr FromPlan(PlanPtr plan);

// Gives a literal. The expression may use no column and no subquery.
ExprPtr AnalyzeConstant(const ast::ExprPtr& expr, const Config& config);

// Sorted: `FunctionNames`, and those that only the analyzer knows, such as the generators.
std::vector<std::string> BuiltInFunctionNames();
// The `v` of `v`, `session.v` or `system.session.v`, in lower case. Empty for any other name.
std::string VariableName(const ast::Name& name);

}  // namespace minispark::sql
