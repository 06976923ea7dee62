// Values and expressions as text for people.
#pragma once

#include <string>

#include "executor/sql/expr.h"

namespace minispark::sql {

// As Spark's `show` prints it, NULL included.
std::string Display(const Value& value, const Type& type, const std::string& time_zone = "UTC");
// For EXPLAIN: "((price * 2) > 10)". A column is its name.
std::string Display(const Expr& expr);
std::string Display(const AggregateCall& call);

}  // namespace minispark::sql
