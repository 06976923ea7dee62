// Functions of dates, and the parts of dates, times and intervals.
#include <algorithm>

#include "common/letters.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;

int32_t Year(Date date) { return CivilOf(date.days).year; }
int32_t Month(Date date) { return CivilOf(date.days).month; }
int32_t Quarter(Date date) { return (Month(date) + 2) / 3; }
int32_t Day(Date date) { return CivilOf(date.days).day; }
int32_t DayInYear(Date date) { return DayOfYear(date.days); }
int32_t Weekday(Date date) { return WeekdayOf(date.days); }
int32_t IsoDayOfWeek(Date date) { return Weekday(date) + 1; }
int32_t DayOfWeek(Date date) { return IsoDayOfWeek(date) % 7 + 1; }
View DayName(Date date) { return kDayNames[Weekday(date)].substr(0, 3); }
View MonthName(Date date) { return kMonthNames[Month(date) - 1].substr(0, 3); }

// A week belongs to the year of its Thursday.
int64_t ThursdayOf(Date date) { return int64_t{date.days} - Weekday(date) + 3; }
int32_t WeekOfYear(Date date) { return (DayOfYear(ThursdayOf(date)) + 6) / 7; }
int32_t YearOfWeek(Date date) { return CivilOf(ThursdayOf(date)).year; }

template <int64_t kUnit, int64_t kCycle>
int32_t ClockPart(LocalTime time) {
  return static_cast<int32_t>(FloorMod(time.micros, kUnit * kCycle) / kUnit);
}

Date Checked(int64_t days) {
  if (days == static_cast<int32_t>(days)) return {static_cast<int32_t>(days)};
  throw SqlError("DATETIME_OVERFLOW", "The result lies beyond the range of a DATE.");
}

Date DateAdd(Date date, int32_t days) { return Checked(int64_t{date.days} + days); }
Date DateSub(Date date, int32_t days) { return Checked(int64_t{date.days} - days); }
int32_t DateDiff(Date end, Date start) {
  return static_cast<int32_t>(int64_t{end.days} - start.days);
}
Date PlusMonths(Date date, int32_t months) { return Checked(AddMonths(date.days, months)); }
Date ShiftDate(Date date, Months months) { return PlusMonths(date, months.count); }
int32_t UnixDate(Date date) { return date.days; }
Date FromUnixDate(int32_t days) { return {days}; }

Date LastDay(Date date) {
  const CivilDate civil = CivilOf(date.days);
  return DateAdd(date, DaysInMonth(civil.year, civil.month) - civil.day);
}

std::optional<Date> NextDay(Call& call, Date date, View name) {
  for (int day = 0; day < 7; ++day) {
    const View full = kDayNames[day];
    if (SameLetters(name,
                    name.size() == 2 || name.size() == 3 ? full.substr(0, name.size()) : full)) {
      return DateAdd(date, (day - Weekday(date) + 6) % 7 + 1);
    }
  }
  return call.Fail("ILLEGAL_DAY_OF_WEEK", "'" + std::string(name) + "' is not a day of the week");
}

std::optional<Date> MakeDate(Call& call, int32_t year, int32_t month, int32_t day) {
  if (const std::optional<int32_t> days = ValidDays(year, month, day)) return Date{*days};
  return call.Fail("DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
                   "There is no date " + std::to_string(year) + "-" + std::to_string(month) + "-" +
                       std::to_string(day));
}

// The length of a unit: in microseconds up to a week, and in months above. Both are 0 for no unit.
struct Unit {
  int64_t micros = 0;
  int32_t months = 0;
};

Unit TruncationUnit(View name) {
  constexpr std::pair<View, Unit> kUnits[] = {{"year", {0, 12}},
                                              {"yyyy", {0, 12}},
                                              {"yy", {0, 12}},
                                              {"quarter", {0, 3}},
                                              {"month", {0, 1}},
                                              {"mon", {0, 1}},
                                              {"mm", {0, 1}},
                                              {"week", {7 * kMicrosPerDay}},
                                              {"day", {kMicrosPerDay}},
                                              {"dd", {kMicrosPerDay}},
                                              {"hour", {kMicrosPerHour}},
                                              {"minute", {kMicrosPerMinute}},
                                              {"second", {kMicrosPerSecond}},
                                              {"millisecond", {1000}},
                                              {"microsecond", {1}}};
  for (const auto& [spelling, unit] : kUnits) {
    if (SameLetters(name, spelling)) return unit;
  }
  return {};
}

// For a unit of a day or more.
int64_t StartOfUnit(int64_t days, Unit unit) {
  if (unit.months == 0) return unit.micros == kMicrosPerDay ? days : days - WeekdayOf(days);
  const CivilDate civil = CivilOf(days);
  return DaysOf(civil.year, civil.month - (civil.month - 1) % unit.months, 1);
}

std::optional<Date> Trunc(Call& call, Date date, View name) {
  const Unit unit = call.Remembered(name, TruncationUnit);
  if (unit.months == 0 && unit.micros <= kMicrosPerDay) return std::nullopt;
  return Checked(StartOfUnit(date.days, unit));
}

std::optional<Timestamp> DateTrunc(Call& call, View name, Timestamp time) {
  const Unit unit = call.Remembered(name, TruncationUnit);
  if (unit.months == 0 && unit.micros == 0) return std::nullopt;
  const int64_t local = call.zone.ToLocal(time.micros);
  if (unit.months == 0 && unit.micros < kMicrosPerDay)
    return Timestamp{time.micros - FloorMod(local, unit.micros)};
  const std::optional<int64_t> start = MicrosOf(StartOfUnit(FloorDiv(local, kMicrosPerDay), unit));
  if (!start) return call.Overflow("DATETIME_OVERFLOW");
  return Timestamp{call.zone.ToUtc(*start)};
}

// The seconds of a timestamp or a day-time interval, with their fraction.
Vector FractionalSeconds(Call& call) {
  const bool interval = IsInterval(call.args[0].type());
  return MapAll<int64_t, int64_t>(call, [=](int64_t micros) {
    return interval ? micros % kMicrosPerMinute : FloorMod(micros, kMicrosPerMinute);
  });
}

// The function that gives the field of EXTRACT, or nothing.
View FunctionForField(const std::string& field) {
  constexpr std::pair<View, View> kFields[] = {{"year", " year y years yr yrs "},
                                               {"$year_of_week", " yearofweek "},
                                               {"quarter", " quarter qtr "},
                                               {"month", " month mon mons months "},
                                               {"weekofyear", " week w weeks "},
                                               {"day", " day d days "},
                                               {"dayofweek", " dayofweek dow "},
                                               {"$iso_day_of_week", " dayofweek_iso dow_iso "},
                                               {"dayofyear", " doy "},
                                               {"hour", " hour h hours hr hrs "},
                                               {"minute", " minute m min mins minutes "},
                                               {"$seconds", " second s sec seconds secs "}};
  for (const auto& [function, spellings] : kFields) {
    if (spellings.find(" " + field + " ") != View::npos) return function;
  }
  return {};
}

// Null if the interval has no such part.
ExprPtr PartOfInterval(const Binding& call, const ExprPtr& interval, View function) {
  struct Part {
    View function;
    TypeId interval;
    int unit;
    // 0 for the largest unit.
    int32_t cycle;
  };
  constexpr Part kParts[] = {{"year", TypeId::kYearMonthInterval, 0, 0},
                             {"month", TypeId::kYearMonthInterval, 1, 12},
                             {"day", TypeId::kDayTimeInterval, 0, 0},
                             {"hour", TypeId::kDayTimeInterval, 1, 24},
                             {"minute", TypeId::kDayTimeInterval, 2, 60}};
  for (const Part& part : kParts) {
    if (part.function != function || !interval->type.is(part.interval)) continue;
    const ExprPtr whole = call.Cast(interval, Type::Interval(part.interval, part.unit, part.unit));
    if (part.cycle == 0) return call.Cast(whole, TypeId::kInt);
    return call.Cast(call.Resolve("%", {call.Cast(whole, TypeId::kLong), IntLiteral(part.cycle)}),
                     TypeId::kByte);
  }
  return nullptr;
}

ExprPtr Extract(Binding& call) {
  const Value field = call.ExpectConstant(0, TypeId::kString);
  if (field.is_null()) return NullLiteral(TypeId::kDouble);
  const std::string function(FunctionForField(Lower(field.bytes())));
  ExprPtr source = call.args[1];
  if (source->type.is(TypeId::kCalendarInterval)) {
    if (function == "day") return call.Resolve("$interval_days", {source});
    const bool of_months = function == "year" || function == "month";
    source = call.Resolve(of_months ? "$interval_months" : "$interval_time", {source});
  }
  ExprPtr part;
  if (IsInterval(source->type) &&
      (function != "$seconds" || source->type.is(TypeId::kYearMonthInterval))) {
    part = PartOfInterval(call, source, function);
  } else if (!function.empty()) {
    part = call.Resolve(function, {source});
  }
  if (part != nullptr) return part;
  throw SqlError("INVALID_EXTRACT_FIELD",
                 "A " + call.type(1).ToString() + " has no field `" + field.bytes() + "`.");
}

ExprPtr ResolveSeconds(Binding& call) {
  if (!IsInterval(call.type(0))) call.Expect(0, TypeId::kTimestampNtz);
  return call.MakeStrict(Type::Decimal(8, 6));
}

}  // namespace

void RegisterDateFunctions(FunctionRegistry& registry) {
  registry.AddScalar<Year>("year");
  registry.AddScalar<Quarter>("quarter");
  registry.AddScalar<Month>("month");
  registry.AddScalar<Day>("day");
  registry.AddScalar<DayInYear>("dayofyear");
  registry.AddScalar<Weekday>("weekday");
  registry.AddScalar<DayOfWeek>("dayofweek");
  registry.AddScalar<IsoDayOfWeek>("$iso_day_of_week");
  registry.AddScalar<WeekOfYear>("weekofyear");
  registry.AddScalar<YearOfWeek>("$year_of_week");
  registry.AddScalar<DayName>("dayname");
  registry.AddScalar<MonthName>("monthname");
  registry.AddScalar<ClockPart<kMicrosPerHour, 24>>("hour");
  registry.AddScalar<ClockPart<kMicrosPerMinute, 60>>("minute");
  registry.AddScalar<ClockPart<kMicrosPerSecond, 60>>("second");
  registry.Add("$seconds", 1, 1, ResolveSeconds, FractionalSeconds);
  registry.Add("extract", 2, 2, Extract);
  registry.AddScalar<DateAdd>("date_add");
  registry.AddScalar<DateSub>("date_sub");
  registry.AddScalar<DateDiff>("datediff");
  registry.AddScalar<PlusMonths>("add_months");
  registry.AddScalar<ShiftDate>("$shift_time");
  registry.AddScalar<LastDay>("last_day");
  registry.AddScalar<NextDay>("next_day");
  registry.AddScalar<MakeDate>("make_date");
  registry.AddScalar<UnixDate>("unix_date");
  registry.AddScalar<FromUnixDate>("date_from_unix_date");
  registry.AddScalar<Trunc>("trunc");
  registry.AddScalar<DateTrunc>("date_trunc");
  registry.AddAlias("dayofmonth", "day");
  registry.AddAlias("date_part", "extract");
  registry.AddAlias("datepart", "extract");
  registry.AddAlias("dateadd", "date_add");
  registry.AddAlias("date_diff", "datediff");
}

}  // namespace minispark::sql
