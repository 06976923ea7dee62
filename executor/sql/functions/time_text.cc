#include <absl/strings/ascii.h>

#include "common/letters.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

// Leaves what follows a whole date, and takes a partial one only if the text ends with it.
std::optional<int32_t> TakeDate(Scanner& in, size_t most_year_digits) {
  const bool negative = in.TakeSign();
  const std::optional<int64_t> year = in.TakeDigits(4, most_year_digits);
  if (!year) return std::nullopt;
  int32_t month_and_day[] = {1, 1};
  for (int32_t& part : month_and_day) {
    if (in.done()) break;
    const std::optional<int64_t> digits = in.Take('-') ? in.TakeDigits(1, 2) : std::nullopt;
    if (!digits) return std::nullopt;
    part = static_cast<int32_t>(*digits);
  }
  if (!in.done() && !in.Take(' ') && !in.Take('T')) return std::nullopt;
  return ValidDays(static_cast<int32_t>(negative ? -*year : *year), month_and_day[0],
                   month_and_day[1]);
}

// Only a time with seconds may have more after it.
std::optional<int64_t> TakeTime(Scanner& in) {
  int64_t micros = 0;
  for (int64_t unit = kMicrosPerHour; unit >= kMicrosPerSecond && !in.done(); unit /= 60) {
    if (unit != kMicrosPerHour && !in.Take(':')) return std::nullopt;
    const std::optional<int64_t> part = in.TakeDigits(1, 2);
    if (!part || *part >= (unit == kMicrosPerHour ? 24 : 60)) return std::nullopt;
    micros += *part * unit;
  }
  return in.Take('.') ? micros + in.TakeFraction() : micros;
}

// Nothing for a whole second, and no zeros at the end.
void PrintFraction(int64_t micros, std::string& out) {
  if (micros == 0) return;
  out += '.';
  PrintPadded(micros, 6, out);
  while (out.back() == '0') out.pop_back();
}

char SeparatorBefore(const Type& interval, int unit) {
  return interval.is(TypeId::kYearMonthInterval) ? '-' : unit == 1 ? ' ' : ':';
}

// "DAY TO SECOND".
std::string UnitsOf(const Type& interval) {
  return absl::AsciiStrToUpper(interval.ToString().substr(std::string_view("interval ").size()));
}

std::optional<int64_t> ParseAmount(std::string_view text, const Type& type, bool negative) {
  Scanner in{text};
  negative ^= in.TakeSign();
  Int128 amount = 0;
  for (int unit = type.first_unit(); unit <= type.last_unit(); ++unit) {
    const bool first = unit == type.first_unit();
    if (!first && !in.Take(SeparatorBefore(type, unit))) return std::nullopt;
    const std::optional<int64_t> count = in.TakeDigits(1, first ? 18 : 2);
    const int64_t size = SizeOfUnit(type.id(), unit);
    if (!count || (!first && *count * size >= SizeOfUnit(type.id(), unit - 1))) return std::nullopt;
    amount += Int128{*count} * size;
    if (size == kMicrosPerSecond && in.Take('.')) amount += in.TakeFraction(9);
  }
  if (negative) amount = -amount;
  const bool fits = type.is(TypeId::kDayTimeInterval) ? FitsInt64(amount)
                                                      : amount == static_cast<int32_t>(amount);
  if (!in.done() || !fits) return std::nullopt;
  return static_cast<int64_t>(amount);
}

}  // namespace

std::optional<int32_t> ParseDate(std::string_view text) {
  Scanner in{TrimBlanks(text)};
  return TakeDate(in, 7);
}

int32_t ParsedTime::days() const { return static_cast<int32_t>(FloorDiv(local, kMicrosPerDay)); }

std::optional<ParsedTime> ParseTimestamp(std::string_view text) {
  Scanner in{TrimBlanks(text)};
  const std::optional<int32_t> days = TakeDate(in, 6);
  const std::optional<int64_t> time = days ? TakeTime(in) : std::nullopt;
  const std::optional<int64_t> local = time ? MicrosOf(*days, *time) : std::nullopt;
  if (!local) return std::nullopt;
  if (in.done()) return ParsedTime{*local};
  std::optional<TimeZone> zone = TimeZone::Find(TrimBlanks(in.rest));
  if (!zone) return std::nullopt;
  return ParsedTime{*local, std::move(zone)};
}

std::optional<int64_t> ParseInterval(std::string_view text, const Type& type) {
  Scanner in{TrimBlanks(text)};
  if (!in.TakeWord("interval")) return ParseAmount(in.rest, type, false);
  in.rest = TrimBlanks(in.rest);
  const bool negative = in.TakeSign();
  const size_t close = in.rest.rfind('\'');
  if (!in.rest.starts_with('\'') || close == 0 ||
      !SameLetters(TrimBlanks(in.rest.substr(close + 1)), UnitsOf(type))) {
    return std::nullopt;
  }
  return ParseAmount(in.rest.substr(1, close - 1), type, negative);
}

void PrintDate(int32_t days, std::string& out) {
  const CivilDate date = CivilOf(days);
  if (date.year < 0 || date.year > 9999) out += date.year < 0 ? '-' : '+';
  const int32_t year = std::abs(date.year);
  if (year > 9999) PrintPadded(year / 10'000, 1, out);
  char text[] = "yyyy-MM-dd";
  WriteTwoDigits(year / 100 % 100, text);
  WriteTwoDigits(year % 100, text + 2);
  WriteTwoDigits(date.month, text + 5);
  WriteTwoDigits(date.day, text + 8);
  out.append(text, sizeof text - 1);
}

void PrintTimestamp(int64_t local, std::string& out) {
  PrintDate(static_cast<int32_t>(FloorDiv(local, kMicrosPerDay)), out);
  const int64_t time = FloorMod(local, kMicrosPerDay);
  const auto seconds = static_cast<uint32_t>(time / kMicrosPerSecond);
  char text[] = " HH:mm:ss";
  WriteTwoDigits(seconds / 3600, text + 1);
  WriteTwoDigits(seconds / 60 % 60, text + 4);
  WriteTwoDigits(seconds % 60, text + 7);
  out.append(text, sizeof text - 1);
  PrintFraction(time % kMicrosPerSecond, out);
}

void PrintInterval(int64_t amount, const Type& type, std::string& out) {
  out += amount < 0 ? "INTERVAL '-" : "INTERVAL '";
  uint64_t rest = amount < 0 ? -static_cast<uint64_t>(amount) : amount;
  for (int unit = type.first_unit(); unit <= type.last_unit(); ++unit) {
    if (unit != type.first_unit()) out += SeparatorBefore(type, unit);
    const uint64_t size = SizeOfUnit(type.id(), unit);
    PrintPadded(rest / size, type.is(TypeId::kDayTimeInterval) && unit > 0 ? 2 : 1, out);
    rest %= size;
    if (size == kMicrosPerSecond) PrintFraction(static_cast<int64_t>(rest), out);
  }
  out += "' " + UnitsOf(type);
}

}  // namespace minispark::sql
