// The proleptic Gregorian calendar, over days since 1970.
#pragma once

#include <algorithm>
#include <cstdint>

#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

inline constexpr int64_t kMicrosPerMinute = 60 * kMicrosPerSecond;
inline constexpr int64_t kMicrosPerHour = 60 * kMicrosPerMinute;

// `divisor` is positive.
constexpr int64_t FloorDiv(int64_t number, int64_t divisor) {
  return number / divisor - (number % divisor < 0);
}
constexpr int64_t FloorMod(int64_t number, int64_t divisor) {
  const int64_t rest = number % divisor;
  return rest < 0 ? rest + divisor : rest;
}

struct CivilDate {
  int32_t year;
  int32_t month;
  int32_t day;
};

constexpr int DaysInMonth(int64_t year, int month) {
  if (month != 2) return 30 + ((month + month / 8) & 1);
  return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0) ? 29 : 28;
}

// Both directions count years from March, so that a leap day ends its year, and add enough cycles
// of 400 years to keep every number positive.
namespace calendar {
inline constexpr int64_t kCycleDays = 146'097;
inline constexpr int64_t kAddedCycles = 10'000'000;
inline constexpr int64_t kEpoch = 719'468 + kAddedCycles * kCycleDays;
}  // namespace calendar

constexpr int64_t DaysOf(int64_t year, int month, int day) {
  const uint64_t years = year + 400 * calendar::kAddedCycles - (month <= 2);
  const int month_from_march = (month + 9) % 12;
  return static_cast<int64_t>(365 * years + years / 4 - years / 100 + years / 400) +
         (153 * month_from_march + 2) / 5 + day - 1 - calendar::kEpoch;
}

constexpr CivilDate CivilOf(int64_t days) {
  const uint64_t quarters = 4 * (days + calendar::kEpoch) + 3;
  const uint64_t centuries = quarters / calendar::kCycleDays;
  const uint32_t quarters_of_century = quarters % calendar::kCycleDays | 3;
  const uint32_t day_from_march = quarters_of_century % 1461 / 4;
  const uint32_t month_from_march = (5 * day_from_march + 2) / 153;
  const bool next_year = month_from_march >= 10;
  return {static_cast<int32_t>(100 * centuries + quarters_of_century / 1461 + next_year -
                               400 * calendar::kAddedCycles),
          static_cast<int32_t>(next_year ? month_from_march - 9 : month_from_march + 3),
          static_cast<int32_t>(day_from_march - (153 * month_from_march + 2) / 5 + 1)};
}

// 0 for Monday.
constexpr int WeekdayOf(int64_t days) { return static_cast<int>(FloorMod(days + 3, 7)); }

constexpr int DayOfYear(int64_t days) {
  return static_cast<int>(days - DaysOf(CivilOf(days).year, 1, 0));
}

// A day that the new month lacks becomes its last.
constexpr int64_t AddMonths(int64_t days, int32_t months) {
  const CivilDate date = CivilOf(days);
  const int64_t total = date.year * int64_t{12} + date.month - 1 + months;
  const int64_t year = FloorDiv(total, 12);
  const int month = static_cast<int>(FloorMod(total, 12)) + 1;
  return DaysOf(year, month, std::min(date.day, DaysInMonth(year, month)));
}

// Nullopt if there is no such date, or a DATE cannot hold it.
constexpr std::optional<int32_t> ValidDays(int32_t year, int32_t month, int32_t day) {
  if (month < 1 || month > 12 || day < 1 || day > DaysInMonth(year, month)) return std::nullopt;
  const int64_t days = DaysOf(year, month, day);
  if (days != static_cast<int32_t>(days)) return std::nullopt;
  return static_cast<int32_t>(days);
}

// Nullopt if a timestamp cannot hold it.
constexpr std::optional<int64_t> MicrosOf(int64_t days, int64_t micros_of_day = 0) {
  const Int128 micros = Int128{days} * kMicrosPerDay + micros_of_day;
  if (micros != static_cast<int64_t>(micros)) return std::nullopt;
  return static_cast<int64_t>(micros);
}

// Of one of an interval type's units: months, or microseconds.
constexpr int64_t SizeOfUnit(TypeId interval, int unit) {
  constexpr int64_t kMicros[] = {kMicrosPerDay, kMicrosPerHour, kMicrosPerMinute, kMicrosPerSecond};
  return interval == TypeId::kDayTimeInterval ? kMicros[unit] : unit == 0 ? 12 : 1;
}

inline constexpr std::string_view kMonthNames[] = {"January",   "February", "March",    "April",
                                                   "May",       "June",     "July",     "August",
                                                   "September", "October",  "November", "December"};
inline constexpr std::string_view kDayNames[] = {"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                 "Friday", "Saturday", "Sunday"};

}  // namespace minispark::sql
