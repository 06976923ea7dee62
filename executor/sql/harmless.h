#pragma once

#include "executor/sql/expr.h"

namespace minispark::sql {

// Whether it is sure to give a value for any row, and always the same one. Only such an expression
// may be computed for rows that a condition or join ahead of it would have dropped.
bool IsHarmless(const Expr& expr);

}  // namespace minispark::sql
