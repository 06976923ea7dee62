#include "executor/sql/harmless.h"

#include <algorithm>
#include <array>

#include "executor/sql/functions/coercion.h"

namespace minispark::sql {
namespace {

bool IsWidening(const Type& from, const Type& to) {
  if (!from.is_numeric() || !to.is_numeric()) return false;
  if (!to.is(TypeId::kDecimal)) return to.is_floating() || from.id() <= to.id();
  if (from.is_floating()) return false;
  const Type exact = DecimalTypeOf(from);
  return exact.scale() <= to.scale() &&
         exact.precision() - exact.scale() <= to.precision() - to.scale();
}

// A decimal result has all the digits that it can need, until it reaches the limit.
bool CannotOverflow(const Type& result) {
  return result.is_floating() ||
         (result.is(TypeId::kDecimal) && result.precision() < Type::kMaxPrecision);
}

bool IsNonzeroLiteral(const Expr& number) {
  if (number.kind != Expr::Kind::kLiteral || number.value.is_null()) return false;
  return number.type.is_floating() ? number.value.real() != 0 : number.value.integer() != 0;
}

bool IsHarmlessCall(const Expr& call) {
  static constexpr std::array kAlways = {"and",      "or",   "not",     "isnull",   "isnotnull",
                                         "=",        "<=>",  "<",       "<=",       ">",
                                         ">=",       "in",   "like",    "contains", "startswith",
                                         "endswith", "case", "coalesce"};
  if (call.name == "cast") return IsWidening(call.args[0]->type, call.type);
  if (call.name == "+" || call.name == "-" || call.name == "*") return CannotOverflow(call.type);
  if (call.name == "/") return CannotOverflow(call.type) && IsNonzeroLiteral(*call.args[1]);
  return std::ranges::count(kAlways, call.name) > 0;
}

}  // namespace

bool IsHarmless(const Expr& expr) {
  return !AnyOf(expr, [](const Expr& part) {
    return part.kind == Expr::Kind::kCall && !IsHarmlessCall(part);
  });
}

}  // namespace minispark::sql
