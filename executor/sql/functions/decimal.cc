#include "executor/sql/functions/decimal.h"

#include <algorithm>
#include <bit>
#include <boost/multiprecision/cpp_int.hpp>
#include <cmath>

#include "executor/sql/functions/real_digits.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

// Arrow's 256-bit decimal would be lighter, but its division gives a wrong last word for some
// quotients that end in nines.
using Wide = boost::multiprecision::int256_t;
constexpr int kWideDigits = 76;

Wide Widen(Int128 number, int zeros = 0) {
  Wide wide(number);
  for (; zeros > 0; zeros -= Type::kMaxPrecision)
    wide *= Wide(kPowersOfTen[std::min(zeros, Type::kMaxPrecision)]);
  return wide;
}

std::optional<Int128> Checked(Int128 digits, const Type& to) {
  return FitsPrecision(digits, to.precision()) ? std::optional(digits) : std::nullopt;
}

std::optional<Int128> Narrow(const Wide& wide, const Type& to) {
  if (abs(wide) >= Wide(kPowersOfTen[to.precision()])) return std::nullopt;
  return static_cast<Int128>(wide);
}

std::optional<Int128> NarrowQuotient(const Wide& dividend, const Wide& divisor, const Type& to) {
  const Wide size = (abs(dividend) + (abs(divisor) >> 1)) / abs(divisor);
  return Narrow(dividend.sign() == divisor.sign() ? size : -size, to);
}

// `scale` is at least that of `to`.
std::optional<Int128> RescaleWide(const Wide& digits, int scale, const Type& to) {
  return NarrowQuotient(digits, Widen(1, scale - to.scale()), to);
}

// Gives false if the result needs more than 128 bits.
bool AppendZeros(Int128& digits, int zeros) {
  return zeros <= Type::kMaxPrecision &&
         !__builtin_mul_overflow(digits, kPowersOfTen[zeros], &digits);
}

// The digits of both at the greater of their scales, if 128 bits hold them.
std::optional<std::pair<Int128, Int128>> Aligned(Decimal a, Decimal b) {
  const int scale = std::max(a.scale, b.scale);
  if (!AppendZeros(a.digits, scale - a.scale) || !AppendZeros(b.digits, scale - b.scale))
    return std::nullopt;
  return std::pair(a.digits, b.digits);
}

struct WideDivision {
  Wide quotient;
  Wide rest;
};

WideDivision DivideAligned(Decimal a, Decimal b) {
  const int scale = std::max(a.scale, b.scale);
  WideDivision result;
  divide_qr(Widen(a.digits, scale - a.scale), Widen(b.digits, scale - b.scale), result.quotient,
            result.rest);
  return result;
}

}  // namespace

int DigitsOf(Int128 number) {
  int digits = 1;
  while (digits <= Type::kMaxPrecision && !FitsPrecision(number, digits)) ++digits;
  return digits;
}

Int128 DivideHalfUp(Int128 dividend, Int128 divisor) {
  const UInt128 top = dividend < 0 ? -static_cast<UInt128>(dividend) : dividend;
  const UInt128 bottom = divisor < 0 ? -static_cast<UInt128>(divisor) : divisor;
  const UInt128 padded = top + bottom / 2;
  const UInt128 quotient = (padded | bottom) >> 64 == 0
                               ? static_cast<uint64_t>(padded) / static_cast<uint64_t>(bottom)
                               : padded / bottom;
  return static_cast<Int128>((dividend < 0) == (divisor < 0) ? quotient : -quotient);
}

std::optional<Int128> Rescale(Decimal value, const Type& to) {
  const int zeros = to.scale() - value.scale;
  if (zeros < -Type::kMaxPrecision) return 0;
  if (zeros < 0) return Checked(DivideHalfUp(value.digits, kPowersOfTen[-zeros]), to);
  return AppendZeros(value.digits, zeros) ? Checked(value.digits, to) : std::nullopt;
}

std::optional<Int128> AddDecimals(Decimal a, Decimal b, const Type& to) {
  const int scale = std::max(a.scale, b.scale);
  const auto both = Aligned(a, b);
  if (Int128 sum = 0; both && !__builtin_add_overflow(both->first, both->second, &sum)) {
    return Rescale({sum, scale}, to);
  }
  return RescaleWide(Widen(a.digits, scale - a.scale) + Widen(b.digits, scale - b.scale), scale,
                     to);
}

std::optional<Int128> MultiplyDecimals(Decimal a, Decimal b, const Type& to) {
  Int128 product = 0;
  if (!__builtin_mul_overflow(a.digits, b.digits, &product)) {
    return Rescale({product, a.scale + b.scale}, to);
  }
  return RescaleWide(Widen(a.digits) * Widen(b.digits), a.scale + b.scale, to);
}

std::optional<Int128> DivideDecimals(Decimal a, Decimal b, const Type& to) {
  const int zeros = to.scale() - a.scale + b.scale;
  if (zeros < 0) return NarrowQuotient(Widen(a.digits), Widen(b.digits, -zeros), to);
  if (Int128 dividend = a.digits; AppendZeros(dividend, zeros)) {
    return Checked(DivideHalfUp(dividend, b.digits), to);
  }
  if (a.digits == 0) return 0;
  // The divisor has at most half as many digits, so the quotient would have too many.
  if (DigitsOf(a.digits) + zeros > kWideDigits) return std::nullopt;
  return NarrowQuotient(Widen(a.digits, zeros), Widen(b.digits), to);
}

std::optional<Int128> DecimalRemainder(Decimal a, Decimal b, const Type& to) {
  const int scale = std::max(a.scale, b.scale);
  if (const auto both = Aligned(a, b)) return Rescale({both->first % both->second, scale}, to);
  return RescaleWide(DivideAligned(a, b).rest, scale, to);
}

std::optional<Int128> WholeQuotient(Decimal a, Decimal b, const Type& to) {
  if (const auto both = Aligned(a, b)) return Checked(both->first / both->second, to);
  return Narrow(DivideAligned(a, b).quotient, to);
}

double ToDouble(Decimal value) {
  // Both sides are exact, so the division rounds once.
  if (FitsPrecision(value.digits, 15) && value.scale <= Type::kMaxShortPrecision) {
    return static_cast<double>(static_cast<int64_t>(value.digits)) /
           static_cast<double>(static_cast<int64_t>(kPowersOfTen[value.scale]));
  }
  // Up to this scale, the quotient by a power of five has two bits more than a double. With the
  // last one set for a remainder, it rounds as the exact quotient does.
  constexpr int kMostDividedScale = 31;
  if (value.digits != 0 && value.scale <= kMostDividedScale) {
    const auto size = static_cast<__uint128_t>(value.digits < 0 ? -value.digits : value.digits);
    const auto high = static_cast<uint64_t>(size >> 64);
    const int shift =
        std::countl_zero(high) + (high == 0 ? std::countl_zero(static_cast<uint64_t>(size)) : 0);
    const __uint128_t fives = kPowersOfTen[value.scale] >> value.scale;
    const __uint128_t quotient = (size << shift) / fives;
    const auto rounded =
        static_cast<double>(quotient | (quotient * fives != size << shift ? 1 : 0));
    return std::ldexp(value.digits < 0 ? -rounded : rounded, -shift - value.scale);
  }
  std::string text;
  PrintDecimal(value.digits, value.scale, text);
  return *ParseDouble(text);
}

std::optional<Int128> DecimalOf(double number, const Type& to) {
  const std::optional<int64_t> nearest = NearestUnlessTie(number, to.scale());
  return nearest ? Checked(*nearest, to) : Rescale(ShortestSpelling(number), to);
}

Type AdjustedDecimal(int precision, int scale) {
  if (precision <= Type::kMaxPrecision) return Type::Decimal(precision, scale);
  const int room = Type::kMaxPrecision - (precision - scale);
  return Type::Decimal(Type::kMaxPrecision, std::max(room, std::min(scale, 6)));
}

Type BoundedDecimal(int precision, int scale) {
  return Type::Decimal(std::min(precision, Type::kMaxPrecision),
                       std::min(scale, Type::kMaxPrecision));
}

}  // namespace minispark::sql
