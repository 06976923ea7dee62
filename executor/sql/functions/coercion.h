// Which types Spark converts into which, and where two meet.
#pragma once

#include <optional>

#include "executor/sql/functions/resolve.h"

namespace minispark::sql {

// For the argument of a function.
bool CanCastImplicitly(const Type& from, const Type& to);
bool CanCast(const Type& from, const Type& to, CastMode mode, bool ansi);

std::optional<Type> WiderType(const Type& a, const Type& b, bool ansi);
// The same for the sides of an operator, where an integer literal counts with its least precision
// and a string gives way to the other side.
std::optional<Type> OperandType(const Expr& a, const Expr& b, bool ansi);

// The narrowest decimal that holds an integer or decimal operand.
Type DecimalTypeOf(const Type& type);
Type DecimalTypeOf(const Expr& operand);

// Whether the type, or one within it, is `id`.
bool Contains(const Type& type, TypeId id);
// An array, map or struct like `type`, with these children.
Type WithChildren(const Type& type, Schema children);
// At every level.
Type WithNullableChildren(const Type& type);
// `type` with the field names of `model`, where their shapes agree.
Type NamedLike(const Type& type, const Type& model);
// Whether its values can be compared.
bool IsOrderable(const Type& type);

inline bool IsDatetime(const Type& type) {
  return type.id() >= TypeId::kDate && type.id() <= TypeId::kTimestampNtz;
}
inline bool IsInterval(const Type& type) {
  return type.is(TypeId::kYearMonthInterval) || type.is(TypeId::kDayTimeInterval);
}
inline bool IsAnyInterval(const Type& type) {
  return IsInterval(type) || type.is(TypeId::kCalendarInterval);
}

const Config& DefaultConfig();

}  // namespace minispark::sql
