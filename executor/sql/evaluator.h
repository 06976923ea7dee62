// Runs expressions whose columns are bound to places. Each task makes its own evaluators, since
// they remember what they worked out for a dictionary. Errors are thrown as SqlError.
#pragma once

#include <memory>

#include "common/columnar/vector.h"
#include "executor/sql/expr.h"

namespace minispark::sql {

// What the expressions have in common is computed once.
class Evaluator {
 public:
  explicit Evaluator(const Exprs& exprs);
  Evaluator(Evaluator&&) noexcept;
  ~Evaluator();

  // One column for each expression, in any encoding. It touches only the input's columns that they
  // use, so the others may be default-constructed.
  Batch Evaluate(const Batch& input);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

class Predicate {
 public:
  explicit Predicate(const ExprPtr& condition);
  Predicate(Predicate&&) noexcept;
  ~Predicate();

  // The rows for which it is TRUE, ascending. Valid until the next call. It too touches only the
  // columns that it uses.
  Indexes Select(const Batch& input);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

// For an expression without columns.
Value EvaluateConstant(const ExprPtr& expr);

}  // namespace minispark::sql
