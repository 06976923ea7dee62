// Gives calls their types by Spark's rules, and casts their arguments. Settings that change a
// result, such as ANSI mode and the time zone, become part of the expression. Names are in lower
// case. All throw SqlError with Spark's conditions, and the analyzer adds the position.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "executor/sql/expr.h"

namespace minispark {
class Config;
}

namespace minispark::sql {

enum class FunctionKind { kScalar, kAggregate, kWindow };

std::optional<FunctionKind> FindFunction(const std::string& name);
// Sorted.
std::vector<std::string> FunctionNames();

// Operators go by their symbols: "+", "-", "*", "/", "%", "div", "negative", "||", "&", "|", "^",
// "~", "!=", "rlike", "ilike", "between" and those that expr.h lists. "get_field"(struct or array
// of structs, name literal) and "get_item"(array or map, key) are `a.b` and `a[b]`.
ExprPtr ResolveCall(const std::string& name, Exprs args, const Config& config);

// The types of the parameters of a lambda that is argument `place` of the function. Of `args`,
// those before it are set.
std::vector<Type> LambdaParameterTypes(const std::string& name, const Exprs& args, size_t place,
                                       size_t parameters);

// Without DISTINCT, FILTER or a frame. count(*) has no argument.
AggregateCall ResolveAggregate(const std::string& name, Exprs args, const Config& config);
// For both kAggregate and kWindow.
AggregateCall ResolveWindowFunction(const std::string& name, Exprs args, const Config& config);

enum class CastMode {
  kExplicit,
  // NULL instead of an error.
  kTry,
  // Into a table's column: what could lose more than precision is refused.
  kStore,
};
// Gives `expr` itself if it has the type.
ExprPtr ResolveCast(const ExprPtr& expr, const Type& type, const Config& config,
                    CastMode mode = CastMode::kExplicit);

// The type of a UNION of the two, if there is one.
std::optional<Type> CommonType(const Type& a, const Type& b, const Config& config);

}  // namespace minispark::sql
