#include "executor/sql/functions/calendar_interval.h"

#include <cmath>

#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"

namespace minispark::sql {
namespace {

using MaybeInterval = std::optional<CalendarInterval>;

// With room for overflow.
struct Parts {
  MaybeInterval Narrow() const {
    if (months != static_cast<int32_t>(months) || days != static_cast<int32_t>(days) ||
        !FitsInt64(micros)) {
      return std::nullopt;
    }
    return CalendarInterval(static_cast<int32_t>(months), static_cast<int32_t>(days),
                            static_cast<int64_t>(micros));
  }

  Int128 months = 0;
  Int128 days = 0;
  Int128 micros = 0;
};

struct Unit {
  std::string_view name;
  Int128 Parts::* part;
  int64_t size;
};

constexpr Unit kUnits[] = {{"year", &Parts::months, 12},
                           {"month", &Parts::months, 1},
                           {"week", &Parts::days, 7},
                           {"day", &Parts::days, 1},
                           {"hour", &Parts::micros, kMicrosPerHour},
                           {"minute", &Parts::micros, kMicrosPerMinute},
                           {"second", &Parts::micros, kMicrosPerSecond},
                           {"millisecond", &Parts::micros, 1000},
                           {"microsecond", &Parts::micros, 1}};

// Whether there were blanks, or the text ends.
bool TakeBlanks(Scanner& in) {
  const size_t before = in.rest.size();
  in.rest = TrimBlanks(in.rest);
  return in.done() || in.rest.size() < before;
}

// One amount with its unit, and the blanks after it.
bool TakePart(Scanner& in, Parts& total) {
  const int sign = in.TakeSign() ? -1 : 1;
  TakeBlanks(in);
  const std::optional<int64_t> whole = in.TakeDigits(1, 18);
  const bool has_point = in.Take('.');
  if (!whole && !(has_point && in.at_digit())) return false;
  const int64_t fraction = has_point ? in.TakeFraction(9) : 0;
  if (!TakeBlanks(in)) return false;
  for (const Unit& unit : kUnits) {
    if (!in.TakeWord(unit.name)) continue;
    in.TakeWord("s");
    total.*unit.part += sign * (Int128{whole.value_or(0)} * unit.size + fraction);
    return (!has_point || unit.size == kMicrosPerSecond) && TakeBlanks(in);
  }
  return false;
}

MaybeInterval Checked(const Call& call, const Parts& parts) {
  const MaybeInterval interval = parts.Narrow();
  return interval ? interval : call.Overflow();
}

MaybeInterval Make(Call& call, int32_t years, int32_t months, int32_t weeks, int32_t days,
                   int32_t hours, int32_t minutes, Duration seconds) {
  return Checked(call,
                 {Int128{years} * 12 + months, Int128{weeks} * 7 + days,
                  Int128{hours} * kMicrosPerHour + minutes * kMicrosPerMinute + seconds.micros});
}

ExprPtr ResolveMake(Binding& call) {
  call.args.resize(7, IntLiteral(0));
  call.Expect(6, Type::Decimal(18, 6));
  call.args[6] = call.Cast(call.args[6], TypeId::kDayTimeInterval);
  return call.MakeByOverload();
}

template <int kSign>
MaybeInterval Add(Call& call, CalendarInterval a, CalendarInterval b) {
  constexpr Int128 kFactor = kSign;
  return Checked(call, {a.months + kFactor * b.months, a.days + kFactor * b.days,
                        a.micros + kFactor * b.micros});
}

MaybeInterval Negate(Call& call, CalendarInterval interval) {
  return Add<-1>(call, {0, 0, 0}, interval);
}

// A fraction of a month is dropped, and one of a day becomes time.
template <bool kDivide>
MaybeInterval Scale(Call& call, CalendarInterval interval, double factor) {
  if (kDivide && factor == 0) return call.Fail("INTERVAL_DIVIDED_BY_ZERO", "Division by zero");
  const auto scaled = [=](double amount) { return kDivide ? amount / factor : amount * factor; };
  const double months = scaled(interval.months);
  const double days = scaled(interval.days);
  const double micros = std::floor(scaled(static_cast<double>(interval.micros)) +
                                   (days - std::trunc(days)) * kMicrosPerDay + 0.5);
  if (!(std::abs(months) + std::abs(days) + std::abs(micros) < 0x1p100)) return call.Overflow();
  return Checked(
      call, {static_cast<Int128>(months), static_cast<Int128>(days), static_cast<Int128>(micros)});
}

Months MonthsOf(CalendarInterval interval) { return {interval.months}; }
Duration TimeOf(CalendarInterval interval) { return {interval.micros}; }
int32_t DaysIn(CalendarInterval interval) {
  return static_cast<int32_t>(interval.days + interval.micros / kMicrosPerDay);
}

}  // namespace

std::optional<CalendarInterval> ParseCalendarInterval(std::string_view text) {
  Scanner in{TrimBlanks(text)};
  if (in.TakeWord("interval") && !TakeBlanks(in)) return std::nullopt;
  Parts total;
  do {
    if (!TakePart(in, total)) return std::nullopt;
  } while (!in.done());
  return total.Narrow();
}

void PrintCalendarInterval(CalendarInterval interval, std::string& out) {
  const size_t start = out.size();
  const std::pair<int64_t, const char*> parts[] = {
      {interval.months / 12, " years "},
      {interval.months % 12, " months "},
      {interval.days, " days "},
      {interval.micros / kMicrosPerHour, " hours "},
      {interval.micros % kMicrosPerHour / kMicrosPerMinute, " minutes "}};
  for (const auto& [count, unit] : parts) {
    if (count == 0) continue;
    PrintInteger(count, out);
    out += unit;
  }
  const int64_t micros = interval.micros % kMicrosPerMinute;
  if (micros == 0 && out.size() > start) return out.pop_back();
  PrintDecimal(micros, 6, out);
  while (out.back() == '0') out.pop_back();
  if (out.back() == '.') out.pop_back();
  out += " seconds";
}

void RegisterCalendarIntervalFunctions(FunctionRegistry& registry) {
  registry.AddScalar<Make>("make_interval");
  registry.Add("make_interval", 0, 7, ResolveMake);
  registry.AddTry("try_make_interval", "make_interval");
  registry.AddScalar<Add<1>>("+");
  registry.AddScalar<Add<-1>>("-");
  registry.AddScalar<Negate>("negative");
  registry.AddScalar<Scale<false>>("*");
  registry.AddScalar<Scale<true>>("/");
  registry.AddScalar<MonthsOf>("$interval_months");
  registry.AddScalar<DaysIn>("$interval_days");
  registry.AddScalar<TimeOf>("$interval_time");
}

}  // namespace minispark::sql
