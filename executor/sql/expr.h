// Expressions whose names are resolved and whose types are known.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "common/columnar/keys.h"
#include "common/columnar/value.h"

namespace minispark::sql {

struct Expr;
struct Plan;
using ExprPtr = std::shared_ptr<const Expr>;
using Exprs = std::vector<ExprPtr>;
using PlanPtr = std::shared_ptr<const Plan>;

// In a plan, it is unique to one column. In what an operator gets, it is a place in its input.
using ColumnId = int;

// These calls have one spelling, so that the optimizer and the scans know them. The arguments of
// each have one type, but for "cast", whose target is the call's own type:
//   "and", "or" (two or more arguments), "not", "isnull", "isnotnull"
//   "=", "<=>", "<", "<=", ">", ">=" ("a != b" is not(a = b))
//   "in" (the first argument among the rest), "like" (text and pattern), "coalesce", "cast"
//   "case" (pairs of condition and result, and then the result otherwise)
struct Expr {
  enum class Kind : uint8_t {
    kColumn,
    kLiteral,
    kCall,
    // The argument of a function such as `transform`. Its `args` are the body and then a kVariable
    // for each parameter.
    kLambda,
    kVariable,
    // In plans only. `name` is "scalar", "exists" or "in", whose `args` are the values looked for.
    // A column that `plan` uses and does not make is the outer query's.
    kSubquery,
  };

  bool IsCall(std::string_view function) const { return kind == Kind::kCall && name == function; }

  Kind kind = Kind::kLiteral;
  Type type;
  bool nullable = true;
  // Of a call: whether its own result may differ for the same arguments, as that of `rand` does.
  bool is_volatile = false;
  // Of a column or variable.
  ColumnId id = 0;
  // A function's. A column's serves only for display.
  std::string name;
  Value value;
  Exprs args;
  PlanPtr plan;
};

// Unique in this process. Variables take theirs from here too.
ColumnId NewColumnId();

ExprPtr MakeColumn(ColumnId id, std::string name, Type type, bool nullable = true);
ExprPtr MakeLiteral(Type type, Value value);
ExprPtr MakeBoolean(bool value);
// Unchecked: for calls of the list above. Others come from `ResolveCall`.
ExprPtr MakeCall(std::string name, Type type, Exprs args);
// TRUE for none.
ExprPtr MakeAnd(Exprs conditions);
// The inverse. It gives none for TRUE and for a null pointer.
Exprs ConjunctsOf(const ExprPtr& condition);

std::vector<Type> TypesOf(const Exprs& exprs);

bool IsSame(const Expr& a, const Expr& b);
// Neither goes into the plan of a subquery.
bool AnyOf(const Expr& expr, const std::function<bool(const Expr&)>& test);
// From the leaves up. `rewrite` gives its argument to keep it.
ExprPtr Rewrite(const ExprPtr& expr, const std::function<ExprPtr(const ExprPtr&)>& rewrite);
// Sorted, and each once.
std::vector<ColumnId> ColumnsOf(const Expr& expr);
bool IsVolatile(const Expr& expr);
// Replaces each column's id with its place among `columns`.
ExprPtr BindToPlaces(const ExprPtr& expr, const std::vector<ColumnId>& columns);

// A null pointer travels too, and a subquery does not.
void WriteExpr(ByteWriter& out, const ExprPtr& expr);
template <bool = false>
void Write(ByteWriter& out, const ExprPtr& expr) {
  WriteExpr(out, expr);
}
void Read(ByteReader& in, ExprPtr& expr);

struct SortKey {
  ExprPtr expr;
  SortOrder order;
};

struct AggregateCall {
  std::string function;
  Exprs args;
  Type type;
  bool nullable = true;
  bool distinct = false;
  // Null for all rows.
  ExprPtr filter;
};

// Of first, last and any_value, whose second argument says so.
inline bool IgnoresNulls(const AggregateCall& call) {
  return call.args.size() > 1 && call.args[1]->value.integer() != 0;
}

struct WindowFrame {
  struct Bound {
    enum class Kind : uint8_t { kUnbounded, kCurrentRow, kOffset };

    Kind kind = Kind::kUnbounded;
    // Of a frame of rows: negative for rows before.
    int64_t rows = 0;
    // Of a range: the sort key's value at the bound, such as `day - 7`, in the key's own type.
    ExprPtr value;
  };

  bool is_range = true;
  Bound start;
  Bound end;
};

// An aggregate, or one of row_number, rank, dense_rank, percent_rank, cume_dist, ntile(buckets),
// lag and lead(value, offset, default), and nth_value(value, n). Counts and offsets are INT
// literals.
struct WindowCall {
  AggregateCall call;
  WindowFrame frame;
  bool ignore_nulls = false;
};

}  // namespace minispark::sql
