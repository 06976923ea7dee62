// Old writers count the days before 1582-10-15 by the Julian calendar. These give the count that
// has the same year, month and day in the other calendar.
#pragma once

#include "executor/sql/functions/calendar.h"

namespace minispark::sql {

inline constexpr int32_t kFirstGregorianDay = DaysOf(1582, 10, 15);
inline constexpr int64_t kJulianMarchOfYear0 = DaysOf(0, 3, 1) - 2;
inline constexpr int64_t kJulianDaysInFourYears = 1461;

// A February 29 that only the Julian calendar has becomes March 1.
constexpr int64_t FromJulianDays(int64_t days) {
  if (days >= kFirstGregorianDay) return days;
  const int64_t elapsed = days - kJulianMarchOfYear0;
  const int64_t year = FloorDiv(4 * elapsed + 3, kJulianDaysInFourYears);
  return DaysOf(year, 3, 1) + elapsed - FloorDiv(year * kJulianDaysInFourYears, 4);
}

// The ten days that were left out in 1582 become October 15.
constexpr int64_t ToJulianDays(int64_t days) {
  if (days >= kFirstGregorianDay) return days;
  const CivilDate date = CivilOf(days);
  const int64_t year = date.year - (date.month <= 2 ? 1 : 0);
  const int64_t march = kJulianMarchOfYear0 + FloorDiv(year * kJulianDaysInFourYears, 4);
  return std::min<int64_t>(march + days - DaysOf(year, 3, 1), kFirstGregorianDay);
}

}  // namespace minispark::sql
