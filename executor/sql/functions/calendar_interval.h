// The type INTERVAL without units: months, days and microseconds that do not convert.
#pragma once

#include "executor/sql/functions/scalar.h"

namespace minispark::sql {

// It lies in memory as the Int128 of a vector does.
struct CalendarInterval {
  CalendarInterval(int32_t months, int32_t days, int64_t micros)
      : micros(micros), days(days), months(months) {}
  explicit CalendarInterval(Int128 bits)
      : CalendarInterval(static_cast<int32_t>(bits >> 96), static_cast<int32_t>(bits >> 64),
                         static_cast<int64_t>(bits)) {}

  int64_t micros;
  int32_t days;
  int32_t months;
};

template <>
struct row_types::Of<CalendarInterval> : row_types::Maps<TypeId::kCalendarInterval, Int128> {};

// Such as "1 year -2 days 0.5 seconds", perhaps after the word INTERVAL.
std::optional<CalendarInterval> ParseCalendarInterval(std::string_view text);
void PrintCalendarInterval(CalendarInterval interval, std::string& out);

}  // namespace minispark::sql
