#include "executor/sql/functions/coercion.h"

#include <algorithm>

#include "common/letters.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/variant/casts.h"

namespace minispark::sql {
namespace {

Type WiderNumber(const Type& a, const Type& b, bool ansi) {
  if (a.is_floating() || b.is_floating()) {
    const Type& other = a.is(TypeId::kFloat) ? b : a;
    const bool has_float = a.is(TypeId::kFloat) || b.is(TypeId::kFloat);
    return has_float && other.is_integral() && !ansi ? TypeId::kFloat : TypeId::kDouble;
  }
  if (a.is_integral() && b.is_integral()) return std::max(a.id(), b.id());
  const Type left = DecimalTypeOf(a);
  const Type right = DecimalTypeOf(b);
  const int whole = std::max(left.precision() - left.scale(), right.precision() - right.scale());
  const int scale = std::min(std::max(left.scale(), right.scale()), Type::kMaxPrecision - whole);
  return Type::Decimal(whole + scale, scale);
}

std::optional<Type> WiderThanString(const Type& other, bool ansi) {
  if (other.is_nested()) return std::nullopt;
  if (!ansi) {
    if (other.is(TypeId::kBoolean) || other.is(TypeId::kBinary)) return std::nullopt;
    return TypeId::kString;
  }
  if (IsAnyInterval(other)) return std::nullopt;
  if (other.is_numeric()) return other.is_integral() ? TypeId::kLong : TypeId::kDouble;
  return other;
}

std::optional<Type> WiderNested(const Type& a, const Type& b, bool ansi) {
  Schema children = a.children();
  if (children.size() != b.children().size()) return std::nullopt;
  for (size_t i = 0; i < children.size(); ++i) {
    const Field& other = b.children()[i];
    const std::optional<Type> wider = WiderType(children[i].type, other.type, ansi);
    if (!wider || Lower(children[i].name) != Lower(other.name)) return std::nullopt;
    children[i].nullable |= other.nullable || (!ansi && children[i].type != other.type);
    children[i].type = *wider;
  }
  return WithChildren(a, std::move(children));
}

bool CanCastAtomExplicitly(const Type& from, const Type& to, bool ansi) {
  const auto between = [&](auto is_one, auto is_other) {
    return (is_one(from) && is_other(to)) || (is_one(to) && is_other(from));
  };
  const auto number = [](const Type& type) { return type.is_numeric(); };
  const auto exact = [](const Type& type) { return type.is_numeric() && !type.is_floating(); };
  const auto boolean = [](const Type& type) { return type.is(TypeId::kBoolean); };
  const auto timestamp = [](const Type& type) { return type.is(TypeId::kTimestamp); };
  if (from.is(TypeId::kString) || between(number, boolean) || between(number, timestamp) ||
      between(exact, IsInterval)) {
    return true;
  }
  return !ansi && (between(boolean, timestamp) || (from.is_integral() && to.is(TypeId::kBinary)) ||
                   (from.is(TypeId::kDate) && (number(to) || boolean(to))));
}

}  // namespace

bool CanCastImplicitly(const Type& from, const Type& to) {
  if (from.is(TypeId::kString)) return !to.is_nested() && !IsAnyInterval(to);
  return CanCast(from, to, CastMode::kStore, true);
}

bool CanCast(const Type& from, const Type& to, CastMode mode, bool ansi) {
  if (from.is(TypeId::kNull)) return true;
  if (to.is(TypeId::kString)) return !from.is_nested() || mode != CastMode::kStore;
  if (from.is(TypeId::kVariant) != to.is(TypeId::kVariant)) {
    return mode != CastMode::kStore && !to.is(TypeId::kNull) &&
           FitsVariant(from, /*with_objects=*/false) && FitsVariant(to, /*with_objects=*/true);
  }
  if (from.is_nested() || to.is_nested()) {
    return from.is(to.id()) &&
           std::ranges::equal(from.children(), to.children(), [&](const Field& a, const Field& b) {
             return CanCast(a.type, b.type, mode, ansi);
           });
  }
  if (from.is(to.id()) || (from.is_numeric() && to.is_numeric()) ||
      (IsDatetime(from) && IsDatetime(to))) {
    return true;
  }
  return mode != CastMode::kStore && !to.is(TypeId::kNull) &&
         CanCastAtomExplicitly(from, to, ansi || mode == CastMode::kTry);
}

std::optional<Type> WiderType(const Type& a, const Type& b, bool ansi) {
  if (a.is_nested() && a.is(b.id())) return WiderNested(a, b, ansi);
  if (a == b || b.is(TypeId::kNull)) return a;
  if (a.is(TypeId::kNull)) return b;
  if (a.is_numeric() && b.is_numeric()) return WiderNumber(a, b, ansi);
  if (a.is(TypeId::kString)) return WiderThanString(b, ansi);
  if (b.is(TypeId::kString)) return WiderThanString(a, ansi);
  if (IsDatetime(a) && IsDatetime(b)) {
    const bool zoned = a.is(TypeId::kTimestamp) || b.is(TypeId::kTimestamp);
    return zoned ? TypeId::kTimestamp : TypeId::kTimestampNtz;
  }
  if (IsInterval(a) && a.is(b.id())) {
    return Type::Interval(a.id(), std::min(a.first_unit(), b.first_unit()),
                          std::max(a.last_unit(), b.last_unit()));
  }
  return std::nullopt;
}

std::optional<Type> OperandType(const Expr& a, const Expr& b, bool ansi) {
  for (const auto& [one, other] : {std::pair(&a, &b), std::pair(&b, &a)}) {
    const Type& type = other->type;
    if (one->type.is_integral() && type.is(TypeId::kDecimal)) {
      return WiderType(DecimalTypeOf(*one), type, ansi);
    }
    if (!ansi && one->type.is(TypeId::kString) && !type.is_nested() && !type.is(TypeId::kNull)) {
      return type.is(TypeId::kDecimal) ? TypeId::kDouble : type;
    }
  }
  return WiderType(a.type, b.type, ansi);
}

Type DecimalTypeOf(const Type& type) {
  if (!type.is_integral()) return type;
  constexpr int kDigits[] = {3, 5, 10, 20};
  return Type::Decimal(kDigits[static_cast<int>(type.id()) - static_cast<int>(TypeId::kByte)], 0);
}

Type DecimalTypeOf(const Expr& operand) {
  const bool least = operand.kind == Expr::Kind::kLiteral && !operand.value.is_null() &&
                     operand.type.is_integral() && !operand.type.is(TypeId::kByte);
  return least ? Type::Decimal(DigitsOf(operand.value.integer()), 0) : DecimalTypeOf(operand.type);
}

bool Contains(const Type& type, TypeId id) {
  return type.is(id) || std::ranges::any_of(type.children(), [&](const Field& child) {
           return Contains(child.type, id);
         });
}

Type WithChildren(const Type& type, Schema children) {
  if (type.is(TypeId::kArray)) return Type::Array(children[0].type, children[0].nullable);
  if (type.is(TypeId::kStruct)) return Type::Struct(std::move(children));
  return Type::Map(children[0].type, children[1].type, children[1].nullable);
}

Type WithNullableChildren(const Type& type) {
  if (!type.is_nested()) return type;
  Schema children = type.children();
  for (Field& child : children) child = {child.name, WithNullableChildren(child.type)};
  return WithChildren(type, std::move(children));
}

Type NamedLike(const Type& type, const Type& model) {
  if (!type.is_nested() || !type.is(model.id()) ||
      type.children().size() != model.children().size())
    return type;
  Schema children = type.children();
  for (size_t i = 0; i < children.size(); ++i) {
    children[i].name = model.children()[i].name;
    children[i].type = NamedLike(children[i].type, model.children()[i].type);
  }
  return WithChildren(type, std::move(children));
}

bool IsOrderable(const Type& type) {
  return !Contains(type, TypeId::kMap) && !Contains(type, TypeId::kVariant) &&
         !Contains(type, TypeId::kCalendarInterval);
}

}  // namespace minispark::sql
