// round, bround, ceil and floor.
#include <algorithm>
#include <cmath>

#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/real_digits.h"
#include "executor/sql/functions/registry.h"

namespace minispark::sql {
namespace {

enum class Rounding { kHalfUp, kHalfEven, kCeiling, kFloor };

// `unit` is 10 or a higher power of it. No branch depends on the number.
template <Rounding kRounding, class T>
T RoundedQuotient(T number, T unit) {
  const T kept = number / unit;
  const T rest = number % unit;
  if (kRounding == Rounding::kCeiling) return kept + (rest > 0);
  if (kRounding == Rounding::kFloor) return kept - (rest < 0);
  const T least = unit / 2 + (kRounding == Rounding::kHalfEven && kept % 2 == 0);
  return kept + (rest >= least) - (rest <= -least);
}

// `number` without its last `dropped` digits.
template <Rounding kRounding>
Int128 DropDigits(Int128 number, int dropped) {
  if (dropped <= 0) return number;
  // Of so small a part of the unit, only the sign counts.
  if (dropped > Type::kMaxPrecision)
    return RoundedQuotient<kRounding>((number > 0) - (number < 0), 10);
  if (dropped > Type::kMaxShortPrecision || !FitsInt64(number))
    return RoundedQuotient<kRounding>(number, kPowersOfTen[dropped]);
  return RoundedQuotient<kRounding>(static_cast<int64_t>(number),
                                    static_cast<int64_t>(kPowersOfTen[dropped]));
}

// For the two ways of rounding to the nearest.
template <Rounding kRounding>
double RoundReal(double number, int scale) {
  if (const std::optional<int64_t> nearest = NearestUnlessTie(number, scale))
    return ToDouble({*nearest, scale});
  if (!std::isfinite(number)) return number;
  const Decimal spelling = ShortestSpelling(number);
  if (spelling.scale <= scale) return number + 0.0;
  const Int128 kept = DropDigits<kRounding>(spelling.digits, spelling.scale - scale);
  if (scale >= 0 && scale <= Type::kMaxPrecision) return ToDouble({kept, scale});
  return *ParseDouble(std::to_string(static_cast<int64_t>(kept)) + "e" + std::to_string(-scale));
}

template <Rounding kRounding>
Vector Round(Call& call) {
  // No type has digits this far from the point.
  constexpr int kFarthest = 400;
  if (call.args[1].IsNull(0)) return Vector::Nulls(call.type, call.rows);
  const int scale = std::clamp(call.args[1].At<int32_t>(0), -kFarthest, kFarthest);
  const Type result = call.type;
  const bool real = result.is_floating();
  const int own_scale = call.args[0].type().scale();
  if (!real && scale >= own_scale) return CastVector(call.args[0], result, call);
  // The result's type has a digit to spare, so this cannot overflow.
  if (!real && scale >= 0 && call.args[0].type().layout() == Layout::kInt64 &&
      result.layout() == Layout::kInt64) {
    const auto unit = static_cast<int64_t>(kPowersOfTen[own_scale - scale]);
    return MapAll<int64_t, int64_t>(
        call, [=](int64_t digits) { return RoundedQuotient<kRounding>(digits, unit); });
  }
  const Type wide = real ? TypeId::kDouble : Type::Decimal(Type::kMaxPrecision, result.scale());
  Call step{.type = wide, .rows = call.rows};
  step.args = {
      CastVector(call.args[0], real ? wide : Type::Decimal(Type::kMaxPrecision, own_scale), call)};
  if (real) {
    return CastVector(
        MapRows<double>(step, [&](double x) { return RoundReal<kRounding>(x, scale); }), result,
        call);
  }
  const Vector rounded = MapRows<Int128>(step, [&](Int128 digits) -> std::optional<Int128> {
    const std::optional<Int128> value = Rescale(
        {DropDigits<kRounding>(digits, own_scale - scale), std::min(scale, own_scale)}, wide);
    const Int128 limit = Int128{1} << (8 * std::min<size_t>(8, WidthOf(result.layout())) - 1);
    const bool fits = value && (!result.is_integral() || call.on_error == OnError::kLegacy ||
                                (*value >= -limit && *value < limit));
    return fits ? value : call.Overflow();
  });
  return CastVector(rounded, result, call);
}

ExprPtr ResolveRound(Binding& call) {
  if (call.args.size() == 1) call.args.push_back(IntLiteral(0));
  const Type type = call.ExpectNumber(0);
  const auto scale = static_cast<int>(
      std::max<Int128>(call.ExpectConstant(1, TypeId::kInt).integer(), -Type::kMaxPrecision));
  if (!type.is(TypeId::kDecimal)) return call.Make(type);
  const int whole = type.precision() - type.scale() + 1;
  if (scale < 0) return call.Make(BoundedDecimal(std::max(whole, 1 - scale), 0));
  return call.Make(
      BoundedDecimal(whole + std::min(scale, type.scale()), std::min(scale, type.scale())));
}

int64_t Ceil(double number) { return Saturate<int64_t>(std::ceil(number)); }
int64_t Floor(double number) { return Saturate<int64_t>(std::floor(number)); }

ExprPtr ResolveCeilOrFloor(Binding& call) {
  const Type type = call.ExpectNumber(0);
  if (call.args.size() == 2) {
    call.Expect(0, type.is(TypeId::kDouble)  ? Type::Decimal(30, 15)
                   : type.is(TypeId::kFloat) ? Type::Decimal(14, 7)
                                             : DecimalTypeOf(type));
    return ResolveRound(call);
  }
  if (type.is_floating()) return call.MakeByOverload();
  if (type.is_integral()) return call.Cast(call.args[0], TypeId::kLong);
  return type.scale() == 0 ? call.args[0] : ResolveRound(call);
}

}  // namespace

void RegisterRoundingFunctions(FunctionRegistry& registry) {
  registry.Add("round", 1, 2, ResolveRound, Round<Rounding::kHalfUp>);
  registry.Add("bround", 1, 2, ResolveRound, Round<Rounding::kHalfEven>);
  registry.Add("ceil", 1, 2, ResolveCeilOrFloor, Round<Rounding::kCeiling>);
  registry.AddScalar<Ceil>("ceil");
  registry.Add("floor", 1, 2, ResolveCeilOrFloor, Round<Rounding::kFloor>);
  registry.AddScalar<Floor>("floor");
  registry.AddAlias("ceiling", "ceil");
}

}  // namespace minispark::sql
