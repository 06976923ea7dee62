// Java specifies these results by the method and the coefficients of fdlibm, so the order of the
// operations matters.
#include "executor/sql/functions/strict_math.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <numbers>

namespace minispark::sql {
namespace {

// ln 2 in two parts. The first has so few digits that its multiples are exact.
constexpr double kLn2High = 6.93147180369123816490e-01;
constexpr double kLn2Low = 1.90821492927058770002e-10;

// The exponent of its magnitude, and the first 20 bits of the fraction.
uint32_t HighWord(double x) { return std::bit_cast<uint64_t>(x) >> 32 & INT32_MAX; }
bool IsAboveHalfLn2(double x) { return HighWord(x) > HighWord(std::numbers::ln2 / 2); }
bool HasLogarithm(double x) { return x > 0 && std::isfinite(x); }

}  // namespace

// x is k ln 2 and a small rest, whose exponential a rational function gives.
double StrictExp(double x) {
  if (!(std::abs(x) < 746)) return std::exp(x);
  if (std::abs(x) < 0x1p-28) return 1 + x;
  const int k =
      IsAboveHalfLn2(x) ? static_cast<int>(std::numbers::log2e * x + std::copysign(0.5, x)) : 0;
  const double high = x - k * kLn2High;
  const double low = k * kLn2Low;
  const double rest = high - low;
  const double square = rest * rest;
  double series = 4.13813679705723846039e-08;
  for (const double term : {-1.65339022054652515390e-06, 6.61375632143793436117e-05,
                            -2.77777777770155933842e-03, 1.66666666666666019037e-01}) {
    series = term + square * series;
  }
  const double c = rest - square * series;
  return std::ldexp(1 - ((low - rest * c / (2 - c)) - high), k);
}

double StrictCosh(double x) {
  if (!IsAboveHalfLn2(x) || !(std::abs(x) < 709)) return std::cosh(x);
  const double power = StrictExp(std::abs(x));
  return 0.5 * power + 0.5 / power;
}

// x is 2^k (1 + f), with 1 + f between the square roots of 1/2 and 2.
double StrictLog(double x) {
  if (!HasLogarithm(x)) return std::log(x);
  int k = 0;
  const double fraction = std::frexp(x, &k);
  const uint32_t top = HighWord(fraction) & 0xFFFFF;
  const bool is_doubled = top < 0x6A09C;
  k -= is_doubled ? 1 : 0;
  const double f = (is_doubled ? 2 * fraction : fraction) - 1;
  if (top == 0 || top >= 0xFFFFE) {
    return k * kLn2High - ((f * f * (0.5 - 1.0 / 3 * f) - k * kLn2Low) - f);
  }
  const double s = f / (2 + f);
  const double z = s * s;
  const double w = z * z;
  const double even = w * (3.999999999940941908e-01 +
                           w * (2.222219843214978396e-01 + w * 1.531383769920937332e-01));
  const double odd = z * (6.666666666666735130e-01 +
                          w * (2.857142874366239149e-01 +
                               w * (1.818357216161805012e-01 + w * 1.479819860511658591e-01)));
  const double series = odd + even;
  if (top < 0x6147A || top > 0x6B851) return k * kLn2High - ((s * (f - series) - k * kLn2Low) - f);
  const double half_square = 0.5 * f * f;
  return k * kLn2High - ((half_square - (s * (half_square + series) + k * kLn2Low)) - f);
}

double StrictLog10(double x) {
  if (!HasLogarithm(x)) return std::log10(x);
  constexpr double kLog2High = 3.01029995663611771306e-01;
  constexpr double kLog2Low = 3.69423907715893078616e-13;
  const int k = std::ilogb(x) + (x < 1 ? 1 : 0);
  return (k * kLog2Low + std::numbers::log10e * StrictLog(std::ldexp(x, -k))) + k * kLog2High;
}

}  // namespace minispark::sql
