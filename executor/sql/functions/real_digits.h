// A double as decimal digits. Spark rounds its shortest spelling, so that 1.005 rounds up to 1.01.
#pragma once

#include <charconv>
#include <cmath>

#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {

// Of a finite number. It has at most 17 digits, and its scale may be negative.
inline Decimal ShortestSpelling(double number) {
  char text[32];
  const auto format = std::chars_format::scientific;
  Scanner in{{text, std::to_chars(text, std::end(text), std::abs(number), format).ptr}};
  int64_t digits = *in.TakeDigits(1, 1);
  int scale = 0;
  for (in.Take('.'); !in.Take('e'); ++scale) digits = digits * 10 + *in.TakeDigits(1, 1);
  return {number < 0 ? -digits : digits, scale - static_cast<int>(*ParseInteger(in.rest))};
}

// The nearest digits at that scale, where the number is too far from a tie for its spelling to
// matter. Spelling and multiplying each change it by at most one part in 2^53.
inline std::optional<int64_t> NearestUnlessTie(double number, int scale) {
  if (scale < 0 || scale > Type::kMaxShortPrecision) return std::nullopt;
  const double scaled = number * static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
  const double nearest = std::rint(scaled);
  const bool is_clear = 0.5 - std::abs(scaled - nearest) > std::abs(scaled) * 0x1p-51;
  return is_clear ? std::optional(static_cast<int64_t>(nearest)) : std::nullopt;
}

}  // namespace minispark::sql
