// Functions of timestamps: arithmetic, zones, epochs and text.
#include <cmath>
#include <ctime>

#include "common/columnar/builder.h"
#include "common/letters.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/calendar_interval.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/legacy_patterns.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/query_clock.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
constexpr const char* kPlainPattern = "yyyy-MM-dd HH:mm:ss";

int64_t Checked(Int128 micros) {
  if (FitsInt64(micros)) return static_cast<int64_t>(micros);
  throw SqlError("DATETIME_OVERFLOW", "The result lies beyond the range of its type.");
}

// Months and whole days move the wall clock, and the rest is time that passes.
template <class Time>
Time Shift(const Call& call, Time time, int32_t months, Int128 micros) {
  const TimeZone& zone = call.zone;
  const int64_t local = zone.ToLocal(time.micros);
  const int64_t days = FloorDiv(local, kMicrosPerDay);
  const Int128 moved_days =
      (months == 0 ? 0 : AddMonths(days, months) - days) + micros / kMicrosPerDay;
  const int64_t moved = Checked(local + moved_days * kMicrosPerDay);
  // Where the clock repeats an hour, the offset stays as it was.
  const int64_t same_offset = Checked(time.micros + moved_days * kMicrosPerDay);
  const int64_t utc = zone.ToLocal(same_offset) == moved ? same_offset : zone.ToUtc(moved);
  return {Checked(utc + micros % kMicrosPerDay)};
}

template <class Time>
Time ShiftByMonths(Call& call, Time time, Months months) {
  return Shift(call, time, months.count, 0);
}

template <class Time>
Time ShiftByDuration(Call& call, Time time, Duration duration) {
  return Shift(call, time, 0, duration.micros);
}

template <class Time>
Time ShiftByCalendar(const Call& call, Time time, CalendarInterval step, Int128 times) {
  const Int128 months = std::clamp<Int128>(step.months * times, INT32_MIN, INT32_MAX);
  time = Shift(call, time, static_cast<int32_t>(months), step.days * times * kMicrosPerDay);
  return {Checked(time.micros + step.micros * times)};
}

template <class Time>
Time ShiftOnce(Call& call, Time time, CalendarInterval step) {
  return ShiftByCalendar(call, time, step, 1);
}

Date ShiftDate(Call& call, Date date, CalendarInterval step) {
  if (step.micros != 0 && call.on_error == OnError::kThrow) {
    throw SqlError("INVALID_INTERVAL_WITH_MICROSECONDS_ADDITION",
                   "An interval with a time of day cannot be added to a date. Cast the date to "
                   "TIMESTAMP.");
  }
  const LocalTime midnight{Checked(Int128{date.days} * kMicrosPerDay)};
  return {static_cast<int32_t>(FloorDiv(ShiftOnce(call, midnight, step).micros, kMicrosPerDay))};
}

// Positive for microseconds, and negative for months.
int64_t UnitNamed(View name) {
  constexpr std::pair<View, int64_t> kUnits[] = {{"year", -12},
                                                 {"quarter", -3},
                                                 {"month", -1},
                                                 {"week", 7 * kMicrosPerDay},
                                                 {"day", kMicrosPerDay},
                                                 {"dayofyear", kMicrosPerDay},
                                                 {"hour", kMicrosPerHour},
                                                 {"minute", kMicrosPerMinute},
                                                 {"second", kMicrosPerSecond},
                                                 {"millisecond", 1000},
                                                 {"microsecond", 1}};
  for (const auto& [spelling, size] : kUnits) {
    if (SameLetters(name, spelling)) return size;
  }
  throw SqlError("INVALID_PARAMETER_VALUE.DATETIME_UNIT",
                 "'" + std::string(name) + "' is not a unit from YEAR to MICROSECOND.");
}

template <class Time>
Time TimestampAdd(Call& call, View unit_name, int64_t count, Time time) {
  const int64_t unit = call.Remembered(unit_name, UnitNamed);
  const Int128 amount = Int128{count} * std::abs(unit);
  if (unit > 0) return Shift(call, time, 0, Checked(amount));
  return Shift(call, time, static_cast<int32_t>(std::clamp<Int128>(amount, INT32_MIN, INT32_MAX)),
               0);
}

struct PlaceInMonth {
  explicit PlaceInMonth(LocalTime time) : date(CivilOf(FloorDiv(time.micros, kMicrosPerDay))) {
    months = date.year * int64_t{12} + date.month;
    micros = date.day * kMicrosPerDay + FloorMod(time.micros, kMicrosPerDay);
  }
  bool is_last_day() const { return date.day == DaysInMonth(date.year, date.month); }

  CivilDate date;
  int64_t months;
  int64_t micros;
};

int64_t TimestampDiff(Call& call, View unit_name, LocalTime start, LocalTime end) {
  const int64_t unit = call.Remembered(unit_name, UnitNamed);
  if (unit > 0) return Checked((Int128{end.micros} - start.micros) / unit);
  const PlaceInMonth from(start);
  const PlaceInMonth to(end);
  const int64_t months = to.months - from.months;
  return (months - (months > 0 && to.micros < from.micros) +
          (months < 0 && to.micros > from.micros)) /
         -unit;
}

double MonthsBetween(LocalTime end, LocalTime start, bool rounded) {
  const PlaceInMonth from(start);
  const PlaceInMonth to(end);
  const auto months = static_cast<double>(to.months - from.months);
  if (from.date.day == to.date.day || (from.is_last_day() && to.is_last_day())) return months;
  const int64_t seconds = to.micros / kMicrosPerSecond - from.micros / kMicrosPerSecond;
  const double exact = months + static_cast<double>(seconds) / (31 * 86'400);
  return rounded ? std::floor(exact * 1e8 + 0.5) / 1e8 : exact;
}

const TimeZone& ZoneNamed(Call& call, View name) { return call.Remembered(name, TimeZone::Named); }
Timestamp FromUtc(Call& call, Timestamp time, View zone) {
  return {ZoneNamed(call, zone).ToLocal(time.micros)};
}
Timestamp ToUtc(Call& call, Timestamp time, View zone) {
  return {ZoneNamed(call, zone).ToUtc(time.micros)};
}
Timestamp InZone(Call& call, LocalTime time, View zone) { return ToUtc(call, {time.micros}, zone); }
LocalTime ClockIn(Call& call, Timestamp time, View zone) {
  return {FromUtc(call, time, zone).micros};
}

ExprPtr ConvertZone(Binding& call) {
  if (call.args.size() == 2) call.args.insert(call.args.begin(), StringLiteral(call.zone()));
  call.Expect(2, TypeId::kTimestampNtz);
  return call.Resolve("$clock_in",
                      {call.Resolve("$in_zone", {call.args[2], call.args[0]}), call.args[1]});
}

template <int64_t kUnit>
int64_t ToEpoch(Timestamp time) {
  return FloorDiv(time.micros, kUnit);
}

template <int64_t kUnit>
Timestamp FromEpoch(int64_t count) {
  return {Checked(Int128{count} * kUnit)};
}

ExprPtr FromSeconds(Binding& call) {
  if (call.ExpectNumber(0).is_integral()) return call.MakeByOverload();
  return call.Cast(call.args[0], TypeId::kTimestamp);
}

const DatetimePattern& PatternOf(Call& call, View pattern) {
  return call.Remembered(pattern, [](View text) { return DatetimePattern(text); });
}

View Format(Call& call, Timestamp time, View pattern) {
  PatternOf(call, pattern).Print(time.micros, call.zone, call.Scratch());
  return call.scratch;
}

// For the functions of a value and a pattern.
ExprPtr ByParserPolicy(Binding& call) {
  const std::string prefix = PatternPrefix(call.config);
  if (!prefix.empty() && call.args.size() == 2 && !call.type(0).is(TypeId::kTimestampNtz)) {
    call.Expect(1, TypeId::kString);
    call.args[1] = Fold(call.Resolve("concat", {StringLiteral(prefix), call.args[1]}));
  }
  return call.MakeByOverload();
}

ExprPtr FromUnixTime(Binding& call) {
  call.Expect(0, TypeId::kLong);
  return call.Resolve("date_format",
                      {call.Resolve("timestamp_seconds", {call.args[0]}),
                       call.args.size() > 1 ? call.args[1] : StringLiteral(kPlainPattern)});
}

template <class Time>
std::optional<Time> Parse(Call& call, View text, View pattern) {
  if (const std::optional<ParsedTime> time = PatternOf(call, pattern).Parse(text)) {
    return Time{std::is_same_v<Time, Timestamp> ? time->ToUtc(call.zone) : time->local};
  }
  return call.Fail("CANNOT_PARSE_TIMESTAMP", "'" + std::string(text.substr(0, 200)) +
                                                 "' is not a time of the pattern '" +
                                                 std::string(pattern) + "'");
}

template <TypeId kResult>
ExprPtr ToTime(Binding& call) {
  if (call.args.size() == 2 && !IsDatetime(call.type(0))) {
    return call.Cast(
        call.Resolve(kResult == TypeId::kTimestampNtz ? "$parse_ntz" : "$parse", call.args),
        kResult);
  }
  if (kResult == TypeId::kTimestamp && call.type(0).is_numeric())
    return call.Cast(call.args[0], kResult);
  if (!IsDatetime(call.type(0))) call.Expect(0, TypeId::kString);
  return call.Cast(call.args[0], kResult);
}

ExprPtr UnixTimestamp(Binding& call) {
  if (call.args.empty()) call.args.push_back(call.Resolve("now", {}));
  if (call.args.size() == 1) call.args.push_back(StringLiteral(kPlainPattern));
  return call.Resolve("unix_seconds", {ToTime<TypeId::kTimestamp>(call)});
}

// A number of seconds with a fraction, as a day-time interval.
ExprPtr SecondsAt(Binding& call, size_t place) {
  call.Expect(place, Type::Decimal(18, 6));
  return call.Cast(call.args[place], TypeId::kDayTimeInterval);
}

std::optional<LocalTime> AtTime(Call& call, Date date, int32_t hour, int32_t minute,
                                Duration seconds) {
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || seconds.micros < 0 ||
      seconds.micros > kMicrosPerMinute) {
    return call.Fail("DATETIME_FIELD_OUT_OF_BOUNDS.WITH_SUGGESTION",
                     "The hour, minute or second is out of its range");
  }
  return LocalTime{Checked(Int128{date.days} * kMicrosPerDay + hour * kMicrosPerHour +
                           minute * kMicrosPerMinute + seconds.micros)};
}

template <TypeId kResult>
ExprPtr MakeTimestamp(Binding& call) {
  if (call.args.size() == 1 && kResult == TypeId::kTimestamp) {
    call.Expect(0, TypeId::kDate);
    return call.Cast(call.args[0], kResult);
  }
  call.CheckCount(6, 7);
  const Exprs& args = call.args;
  const ExprPtr local =
      call.Resolve("$at_time", {call.Resolve("make_date", {args[0], args[1], args[2]}), args[3],
                                args[4], SecondsAt(call, 5)});
  return args.size() == 7 ? call.Resolve("$in_zone", {local, args[6]}) : call.Cast(local, kResult);
}

Months MakeMonths(int32_t years, int32_t months) {
  const int64_t count = years * int64_t{12} + months;
  if (count == static_cast<int32_t>(count)) return {static_cast<int32_t>(count)};
  throw SqlError("INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION",
                 "make_ym_interval was given too many years.");
}

Duration MakeDuration(int32_t days, int32_t hours, int32_t minutes, Duration seconds) {
  return {Checked(Int128{days} * kMicrosPerDay + hours * kMicrosPerHour +
                  minutes * kMicrosPerMinute + seconds.micros)};
}

ExprPtr ResolveMakeDuration(Binding& call) {
  call.args.resize(4, IntLiteral(0));
  call.args[3] = SecondsAt(call, 3);
  return call.MakeByOverload();
}

// The kernel sees numbers as BIGINT and dates as TIMESTAMP_NTZ.
ExprPtr ResolveSequence(Binding& call) {
  const Type type = call.type(0).is_integral() ? call.UnifyAll() : call.Unify({0, 1});
  const bool has_step = call.args.size() == 3;
  if (!type.is_integral() && (!IsDatetime(type) || (has_step && !IsAnyInterval(call.type(2))))) {
    call.Mismatch("SEQUENCE_WRONG_INPUT_TYPES",
                  "it takes integers, or dates or timestamps with an interval");
  }
  const Type wide = type.is_integral()       ? TypeId::kLong
                    : type.is(TypeId::kDate) ? TypeId::kTimestampNtz
                                             : type;
  for (ExprPtr& arg : call.args) {
    if (!IsAnyInterval(arg->type)) arg = call.Cast(arg, wide);
  }
  return call.Cast(call.MakeStrict(Type::Array(wide, false)), Type::Array(type, false));
}

void AppendSequence(const Call& call, int row, VectorBuilder& out) {
  const bool numbers = call.args[0].type().is_integral();
  const int64_t first = call.args[0].At<int64_t>(row);
  const int64_t last = call.args[1].At<int64_t>(row);
  const int direction = last < first ? -1 : 1;
  const Vector* given = call.args.size() == 3 ? &call.args[2] : nullptr;
  const TypeId kind = given != nullptr ? given->type().id() : TypeId::kNull;
  const Int128 amount =
      given != nullptr ? given->ValueAt(row).integer() : direction * (numbers ? 1 : kMicrosPerDay);
  const CalendarInterval parts =
      kind == TypeId::kCalendarInterval ? CalendarInterval(amount)
      : kind == TypeId::kYearMonthInterval
          ? CalendarInterval(static_cast<int32_t>(amount), 0, 0)
          : CalendarInterval(0, static_cast<int32_t>(amount / kMicrosPerDay),
                             static_cast<int64_t>(amount % kMicrosPerDay));
  // With the shortest month, so that it gives a bound on the count.
  const Int128 step = (Int128{parts.months} * 28 + parts.days) * kMicrosPerDay + parts.micros;
  if (first == last) return out.AppendElement(first);
  if (step * direction <= 0) {
    throw SqlError("INVALID_PARAMETER_VALUE.STEP",
                   "The step of `sequence` does not lead from its start to its stop.");
  }
  CheckItemCount(out.size() + (Int128{last} - first) / step);
  for (Int128 times = 0;; ++times) {
    const Int128 next = numbers ? first + step * times
                                : ShiftByCalendar(call, Timestamp{first}, parts, times).micros;
    if ((next - last) * direction > 0) return;
    out.AppendElement(static_cast<int64_t>(next));
  }
}

Vector Sequence(Call& call) {
  VectorBuilder items(call.args[0].type());
  ListPicker out(call.NewResult());
  out.ForEachRow([&](int row) {
    const int before = items.size();
    AppendSequence(call, row, items);
    out.AddAll(before, items.size());
  });
  return out.FinishWith({items.Finish()});
}

int64_t ClockMicros() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return now.tv_sec * kMicrosPerSecond + now.tv_nsec / 1000;
}

thread_local std::optional<int64_t> query_start;

template <TypeId kResult>
ExprPtr Now(Binding& call) {
  return call.Cast(
      MakeLiteral(TypeId::kTimestamp, Value::Integer(query_start.value_or(ClockMicros()))),
      kResult);
}

}  // namespace

QueryClock::QueryClock() : outermost_(!query_start) {
  if (outermost_) query_start = ClockMicros();
}

QueryClock::~QueryClock() {
  if (outermost_) query_start.reset();
}

void RegisterTimestampFunctions(FunctionRegistry& registry) {
  registry.AddScalar<ShiftByMonths<Timestamp>>("$shift_time");
  registry.AddScalar<ShiftByMonths<LocalTime>>("$shift_time");
  registry.AddScalar<ShiftByDuration<Timestamp>>("$shift_time");
  registry.AddScalar<ShiftByDuration<LocalTime>>("$shift_time");
  registry.AddScalar<ShiftOnce<Timestamp>>("$shift_time");
  registry.AddScalar<ShiftOnce<LocalTime>>("$shift_time");
  registry.AddScalar<ShiftDate>("$shift_time");
  registry.AddScalar<TimestampAdd<Timestamp>>("timestampadd");
  registry.AddScalar<TimestampAdd<LocalTime>>("timestampadd");
  registry.AddScalar<TimestampDiff>("timestampdiff");
  registry.Add("sequence", 2, 3, ResolveSequence, Sequence);
  registry.AddScalar<MonthsBetween>("months_between").Default(MakeBoolean(true));

  registry.AddScalar<FromUtc>("from_utc_timestamp");
  registry.AddScalar<ToUtc>("to_utc_timestamp");
  registry.AddScalar<InZone>("$in_zone");
  registry.AddScalar<ClockIn>("$clock_in");
  registry.Add("convert_timezone", 2, 3, ConvertZone);

  registry.AddScalar<ToEpoch<kMicrosPerSecond>>("unix_seconds");
  registry.AddScalar<ToEpoch<1000>>("unix_millis");
  registry.AddScalar<ToEpoch<1>>("unix_micros");
  registry.AddScalar<FromEpoch<kMicrosPerSecond>>("timestamp_seconds");
  registry.Add("timestamp_seconds", 1, 1, FromSeconds);
  registry.AddScalar<FromEpoch<1000>>("timestamp_millis");
  registry.AddScalar<FromEpoch<1>>("timestamp_micros");

  registry.AddScalar<Format>("date_format");
  registry.Add("date_format", 2, 2, ByParserPolicy);
  registry.Add("from_unixtime", 1, 2, FromUnixTime);
  registry.AddScalar<Parse<Timestamp>>("$parse");
  registry.Add("$parse", 2, 2, ByParserPolicy);
  registry.AddScalar<Parse<LocalTime>>("$parse_ntz");
  registry.Add("to_date", 1, 2, ToTime<TypeId::kDate>);
  registry.Add("to_timestamp", 1, 2, ToTime<TypeId::kTimestamp>);
  registry.Add("to_timestamp_ntz", 1, 2, ToTime<TypeId::kTimestampNtz>);
  registry.Add("unix_timestamp", 0, 2, UnixTimestamp);
  registry.AddAlias("to_timestamp_ltz", "to_timestamp");
  registry.AddAlias("to_unix_timestamp", "unix_timestamp");
  registry.AddTry("try_to_date", "to_date");
  registry.AddTry("try_to_timestamp", "to_timestamp");

  registry.AddScalar<AtTime>("$at_time");
  registry.Add("make_timestamp", 1, 7, MakeTimestamp<TypeId::kTimestamp>);
  registry.Add("make_timestamp_ntz", 6, 6, MakeTimestamp<TypeId::kTimestampNtz>);
  registry.AddAlias("make_timestamp_ltz", "make_timestamp");
  registry.AddTry("try_make_timestamp", "make_timestamp");
  registry.AddTry("try_make_timestamp_ltz", "make_timestamp");
  registry.AddTry("try_make_timestamp_ntz", "make_timestamp_ntz");
  registry.AddScalar<MakeMonths>("make_ym_interval").Default(IntLiteral(0)).Default(IntLiteral(0));
  registry.AddScalar<MakeDuration>("make_dt_interval");
  registry.Add("make_dt_interval", 0, 4, ResolveMakeDuration);

  registry.Add("current_date", 0, 0, Now<TypeId::kDate>);
  registry.Add("current_timestamp", 0, 0, Now<TypeId::kTimestamp>);
  registry.Add("localtimestamp", 0, 0, Now<TypeId::kTimestampNtz>);
  registry.Add("current_timezone", 0, 0, [](Binding& call) { return StringLiteral(call.zone()); });
  registry.AddAlias("curdate", "current_date");
  registry.AddAlias("now", "current_timestamp");
}

}  // namespace minispark::sql
