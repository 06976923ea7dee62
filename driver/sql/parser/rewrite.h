#pragma once

#include "driver/sql/parser/ast.h"

namespace minispark::sql::ast {

// A copy in which `change` has had each node, after its arguments. It does not enter the query of a
// subquery. Null stays null.
inline ExprPtr Rewritten(const ExprPtr& expr, const std::function<void(Expr&)>& change) {
  if (expr == nullptr) return nullptr;
  Expr copy = *expr;
  for (ExprPtr& arg : copy.args) arg = Rewritten(arg, change);
  change(copy);
  return Make(std::move(copy));
}

// The same for the clause's condition and values.
inline void Rewrite(RowChange& clause, const std::function<void(Expr&)>& change) {
  clause.condition = Rewritten(clause.condition, change);
  for (ExprPtr& value : clause.values) value = Rewritten(value, change);
}

}  // namespace minispark::sql::ast
