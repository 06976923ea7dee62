#pragma once

#include "executor/sql/expr.h"

namespace minispark::sql {

// A call of a Python UDF. Its arguments are the name of its column, a serialized python::Function,
// a NULL of the result's type, and then the UDF's own. Resolving it drops the first.
inline constexpr const char* kPythonCall = "$python";
inline constexpr const char* kVolatilePythonCall = "$volatile_python";
inline constexpr size_t kFirstPythonArgument = 2;

// Users count on a call for each row, also with equal arguments, and only a task can make one.
inline bool IsPythonCall(const Expr& expr) { return expr.IsCall(kPythonCall); }

// For EXPLAIN.
std::string PythonCallLabel(const Expr& call);

class FunctionRegistry;
void RegisterPythonCalls(FunctionRegistry& registry);

}  // namespace minispark::sql
