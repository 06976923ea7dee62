// Spark's rules for one value to and from text. Parsers give nullopt for what is not such a value,
// and ignore blanks around it as CAST does. Printers append.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "common/columnar/type.h"

namespace minispark::sql {

// Cheap to copy, and safe to share between threads. Times are microseconds since 1970.
class TimeZone {
 public:
  // UTC.
  TimeZone() = default;
  // A region such as "Europe/Paris", or "UTC", "Z", "+05:30" or "GMT-8".
  static std::optional<TimeZone> Find(std::string_view name);
  // Throws INVALID_TIMEZONE. The empty name is this host's zone.
  static TimeZone Named(std::string_view name);
  // For an expression or a scan that runs elsewhere: `name`, or this host's zone if it is empty.
  static std::string PortableName(const std::string& name);

  const std::string& name() const;
  int OffsetSecondsAt(int64_t utc) const;
  int64_t ToLocal(int64_t utc) const { return utc + OffsetSecondsAt(utc) * int64_t{1'000'000}; }
  // A repeated time is the earlier one, and a skipped time moves on by the length of the gap.
  int64_t ToUtc(int64_t local) const;
  // Such as "CET".
  std::string AbbreviationAt(int64_t utc) const;

 private:
  struct Rules;
  std::shared_ptr<const Rules> rules_;
};

// Without the ASCII spaces and control characters at its ends.
std::string_view TrimBlanks(std::string_view text);

// An optional sign and digits. The caller checks the range of a narrower type.
std::optional<int64_t> ParseInteger(std::string_view text);
// As Java reads them, so "12D" and "7F" are numbers; also "inf", "infinity" and "nan" in any case.
std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseFloat(std::string_view text);
// Rounds half up to `scale`, and gives the digits without the point. Takes an exponent. If a number
// only has too many digits, it sets `too_large`.
std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale,
                                   bool* too_large = nullptr);
// true, t, yes, y and 1, or false, f, no, n and 0, in any case.
std::optional<bool> ParseBoolean(std::string_view text);
// yyyy[-[m]m[-[d]d[ or T, and anything]]].
std::optional<int32_t> ParseDate(std::string_view text);

// What a text says about a moment.
struct ParsedTime {
  // In the zone that the text names, else in `fallback`.
  int64_t ToUtc(const TimeZone& fallback) const { return (zone ? *zone : fallback).ToUtc(local); }
  int32_t days() const;

  // On the wall clock: the value of a TIMESTAMP_NTZ.
  int64_t local = 0;
  std::optional<TimeZone> zone;
};
// yyyy[-[m]m[-[d]d[ or T [h]h[:[m]m[:[s]s[.fraction][zone]]]]]].
std::optional<ParsedTime> ParseTimestamp(std::string_view text);

// Months or microseconds. Takes "1-2" or "1 02:03:04.5", cut to the type's units, and also the
// whole literal, as `PrintInterval` writes it.
std::optional<int64_t> ParseInterval(std::string_view text, const Type& type);

void PrintInteger(Int128 number, std::string& out);
// As Java does: 1.0, 1.0E7, 1.0E-4, NaN, -Infinity.
void PrintDouble(double number, std::string& out);
void PrintFloat(float number, std::string& out);
// Never with an exponent.
void PrintDecimal(Int128 unscaled, int scale, std::string& out);
void PrintDate(int32_t days, std::string& out);
// "2024-01-31 12:00:00.5". For a TIMESTAMP, pass `zone.ToLocal(utc)`.
void PrintTimestamp(int64_t local, std::string& out);
// "INTERVAL '1-2' YEAR TO MONTH".
void PrintInterval(int64_t amount, const Type& type, std::string& out);

// One of Spark's datetime patterns, such as "yyyy-MM-dd'T'HH:mm:ss[.SSS][XXX]". Names are English.
// Cheap to copy, and safe to share between threads.
class DatetimePattern {
 public:
  // Throws INVALID_DATETIME_PATTERN.
  explicit DatetimePattern(std::string_view pattern);

  // For a date or a TIMESTAMP_NTZ, pass its microseconds and UTC.
  void Print(int64_t utc, const TimeZone& zone, std::string& out) const;
  // The whole text must match. What the pattern lacks is that of 1970-01-01 00:00:00.
  std::optional<ParsedTime> Parse(std::string_view text) const;

 private:
  struct Steps;
  std::shared_ptr<const Steps> steps_;
};

inline constexpr int64_t kMicrosPerSecond = 1'000'000;
inline constexpr int64_t kMicrosPerDay = 86'400 * kMicrosPerSecond;

}  // namespace minispark::sql
