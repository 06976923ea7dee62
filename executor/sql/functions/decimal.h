// Arithmetic on one decimal, given as its digits without the point. All rounding is half up.
#pragma once

#include <array>
#include <optional>

#include "common/columnar/type.h"

namespace minispark::sql {

using UInt128 = unsigned __int128;

inline constexpr std::array<Int128, Type::kMaxPrecision + 1> kPowersOfTen = [] {
  std::array<Int128, Type::kMaxPrecision + 1> powers{1};
  for (size_t i = 1; i < powers.size(); ++i) powers[i] = powers[i - 1] * 10;
  return powers;
}();

inline bool FitsPrecision(Int128 digits, int precision) {
  return digits < kPowersOfTen[precision] && digits > -kPowersOfTen[precision];
}
inline bool FitsInt64(Int128 number) { return number == static_cast<int64_t>(number); }

// At least 1.
int DigitsOf(Int128 number);
Int128 DivideHalfUp(Int128 dividend, Int128 divisor);

struct Decimal {
  Int128 digits;
  int scale;
};

// Each gives the digits of a value of the type `to`, or nullopt if there are too many.
std::optional<Int128> Rescale(Decimal value, const Type& to);
std::optional<Int128> AddDecimals(Decimal a, Decimal b, const Type& to);
std::optional<Int128> MultiplyDecimals(Decimal a, Decimal b, const Type& to);
// In these three, `b` is not zero. The remainder has the sign of `a`.
std::optional<Int128> DivideDecimals(Decimal a, Decimal b, const Type& to);
std::optional<Int128> DecimalRemainder(Decimal a, Decimal b, const Type& to);
std::optional<Int128> WholeQuotient(Decimal a, Decimal b, const Type& to);

// The nearest.
double ToDouble(Decimal value);
// From the shortest spelling of a finite number, so that 1.005 rounds up.
std::optional<Int128> DecimalOf(double number, const Type& to);

// With at most 38 digits, of which the scale gives up all but six before the whole part loses any.
Type AdjustedDecimal(int precision, int scale);
// With each cut to 38.
Type BoundedDecimal(int precision, int scale);

}  // namespace minispark::sql
