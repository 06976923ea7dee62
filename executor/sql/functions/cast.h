#pragma once

#include "executor/sql/functions/call.h"

namespace minispark::sql {

Vector CastKernel(Call& call);

// For a kernel that needs a vector in another type, under its call's settings. The result is flat,
// or constant if the input is.
Vector CastVector(const Vector& input, const Type& to, const Call& settings);

// Appends one row as CAST writes it, with `null_text` for each NULL in it.
void PrintValue(const Vector& vector, int row, const TimeZone& zone, std::string_view null_text,
                std::string& out);

// As Java converts it: cut towards zero, at most to the ends of the range, and 0 for NaN.
template <class Integer>
Integer Saturate(double number) {
  using Limits = std::numeric_limits<Integer>;
  if (number >= static_cast<double>(Limits::max())) return Limits::max();
  if (number <= static_cast<double>(Limits::min())) return Limits::min();
  return __builtin_isnan(number) ? 0 : static_cast<Integer>(number);
}

}  // namespace minispark::sql
