#include "executor/sql/functions/cast.h"

#include <charconv>
#include <cmath>

#include "executor/sql/display.h"
#include "executor/sql/functions/calendar.h"
#include "executor/sql/functions/calendar_interval.h"
#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/coercion.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/scalar.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/variant/casts.h"

// Most casts between numbers take two steps, through BIGINT, DOUBLE or a decimal, which keeps the
// loops few. The common ones take one.
namespace minispark::sql {
namespace {

const Type& SourceOf(const Call& call) { return call.args[0].type(); }

Vector Through(Call& call, const Type& step) {
  call.args[0] = CastVector(call.args[0], step, call);
  return CastKernel(call);
}

// The same bytes under a type of the same layout.
Vector Relabel(const Vector& flat, const Type& type) {
  Vector result = Vector::Flat(type, flat.size());
  std::memcpy(result.mutable_data<char>(), flat.data<char>(), WidthOf(type.layout()) * flat.size());
  AddNullsOf(flat, result);
  result.KeepTextOf(flat);
  return result;
}

// Casts the argument's bytes as if they were of another type.
Vector CastAs(Call& call, const Type& source) {
  call.args[0] = Relabel(call.args[0], source);
  return CastKernel(call);
}

std::nullopt_t Refuse(const Call& call, const char* condition, const Value& value,
                      const char* why) {
  if (call.on_error != OnError::kThrow) return std::nullopt;
  constexpr size_t kLongest = 200;
  return call.Fail(condition, "The " + SourceOf(call).ToString() + " '" +
                                  Display(value, SourceOf(call)).substr(0, kLongest) + "' " + why +
                                  " " + call.type.ToString());
}

std::nullopt_t TooLarge(const Call& call, const Value& value) {
  return Refuse(call,
                call.type.is(TypeId::kDecimal) ? "NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION"
                                               : "CAST_OVERFLOW",
                value, "does not fit the type");
}

std::nullopt_t Malformed(const Call& call, std::string_view text) {
  if (call.on_error != OnError::kThrow) return std::nullopt;
  return Refuse(call, "CAST_INVALID_INPUT", Value::Bytes(std::string(text)), "is not a valid");
}

// For a result of any integer layout, whose values `wide` has as BIGINTs. It does not check them.
Vector Truncated(Call& call, const Vector& wide) {
  if (call.type.layout() == Layout::kInt64) return wide;
  call.args[0] = wide;
  return VisitInteger(call.type.layout(), [&]<class T>(T) {
    return MapAll<int64_t, T>(call, [](int64_t number) { return static_cast<T>(number); });
  });
}

bool Fits(Int128 number, const Type& type) {
  const Int128 limit = Int128{1} << (8 * WidthOf(type.layout()) - 1);
  return number >= -limit && number < limit;
}

// `fn` gives an optional int64_t that fits the call's type, or is to be cut to it.
template <class In, class Fn>
Vector MapToInteger(Call& call, const Fn& fn) {
  const Type type = call.type.layout() == Layout::kInt64 ? call.type : TypeId::kLong;
  return Truncated(call, MapRows<In>(Call{.type = type, .rows = call.rows, .args = call.args}, fn));
}

// `fn` gives the optional digits.
template <class In, class Fn>
Vector MapToDecimal(Call& call, const Fn& fn) {
  return VisitDecimal(call.type.layout(), [&]<class Out>(Out) {
    return MapRows<In>(call, [&](In value) { return std::optional<Out>(fn(value)); });
  });
}

// Without ANSI mode, a fraction is dropped.
std::string_view WithoutFraction(std::string_view text) {
  text = TrimBlanks(text);
  const size_t point = text.find_last_not_of("0123456789");
  if (point == std::string_view::npos || text[point] != '.') return text;
  const std::string_view whole = text.substr(0, point);
  if (whole.empty() || whole == "-" || whole == "+") return "0";
  return IsDigit(whole.back()) ? whole : text;
}

std::optional<int64_t> ParseIntegerLayout(const Call& call, std::string_view text) {
  const Type& to = call.type;
  if (to.is_integral()) {
    const auto number =
        ParseInteger(call.on_error == OnError::kLegacy ? WithoutFraction(text) : text);
    return number && Fits(*number, to) ? number : std::nullopt;
  }
  if (to.is(TypeId::kBoolean)) return ParseBoolean(text);
  if (to.is(TypeId::kDate)) return ParseDate(text);
  if (IsInterval(to)) return ParseInterval(text, to);
  const std::optional<ParsedTime> time = ParseTimestamp(text);
  if (!time) return std::nullopt;
  return to.is(TypeId::kTimestamp) ? time->ToUtc(call.zone) : time->local;
}

Vector FromString(Call& call) {
  using View = std::string_view;
  const Type& to = call.type;
  const auto checked = [&](auto parsed, View text) {
    return parsed ? parsed : Malformed(call, text);
  };
  if (to.is(TypeId::kBinary)) return Relabel(call.args[0], to);
  if (to.is(TypeId::kCalendarInterval)) return MapRows<View>(call, ParseCalendarInterval);
  if (to.is(TypeId::kFloat))
    return MapRows<View>(call, [&](View text) { return checked(ParseFloat(text), text); });
  if (to.is(TypeId::kDouble))
    return MapRows<View>(call, [&](View text) { return checked(ParseDouble(text), text); });
  if (!to.is(TypeId::kDecimal)) {
    return MapToInteger<View>(
        call, [&](View text) { return checked(ParseIntegerLayout(call, text), text); });
  }
  return MapToDecimal<View>(call, [&](View text) -> std::optional<Int128> {
    bool too_large = false;
    const std::optional<Int128> digits = ParseDecimal(text, to.precision(), to.scale(), &too_large);
    return too_large ? TooLarge(call, Value::Bytes(std::string(text))) : checked(digits, text);
  });
}

Vector IntegersToString(Call& call) {
  const Vector numbers = CastVector(call.args[0], TypeId::kLong, call);
  Vector result = call.NewResult();
  Text* texts = result.mutable_data<Text>();
  std::array<char, 24> digits = {};
  for (int row = 0; row < call.rows; ++row) {
    const size_t size =
        std::to_chars(digits.begin(), digits.end(), numbers.data<int64_t>()[row]).ptr -
        digits.data();
    texts[row] = size <= Text::kInlineBytes ? Text::OfPadded(digits.data(), size)
                                            : result.CopyText({digits.data(), size});
  }
  return result;
}

Vector ToString(Call& call) {
  if (SourceOf(call).is(TypeId::kBinary)) return Relabel(call.args[0], call.type);
  if (SourceOf(call).is_integral()) return IntegersToString(call);
  return WriteTexts(call, call.NewResult(), [&](int row, std::string& out) {
    PrintValue(call.args[0], row, call.zone, "null", out);
  });
}

// The argument has the layout of a decimal, and this scale and at most this precision.
Vector BetweenDecimals(Call& call, int precision, int scale) {
  const Type& to = call.type;
  const int zeros = to.scale() - scale;
  return VisitDecimal(SourceOf(call).layout(), [&]<class In>(In) {
    if (zeros >= 0 && precision + zeros <= to.precision()) {
      return VisitDecimal(to.layout(), [&]<class Out>(Out) {
        const auto factor = static_cast<UInt128>(kPowersOfTen[zeros]);
        return MapAll<In, Out>(call, [=](In digits) { return static_cast<Out>(digits * factor); });
      });
    }
    return MapToDecimal<In>(call, [&](In digits) {
      const std::optional<Int128> rescaled = Rescale({digits, scale}, to);
      return rescaled ? rescaled : TooLarge(call, Value::Integer(digits));
    });
  });
}

// For a TIMESTAMP or an interval: how much of it is the number 1.
int64_t UnitOf(const Type& type) {
  return IsInterval(type) ? SizeOfUnit(type.id(), type.last_unit()) : kMicrosPerSecond;
}

Vector FromLong(Call& call) {
  const Type& to = call.type;
  if (to.is(TypeId::kDecimal)) return BetweenDecimals(call, 19, 0);
  if (to.is_floating()) {
    return VisitFloating(to.layout(), [&]<class T>(T) {
      return MapAll<int64_t, T>(call, [](int64_t number) { return static_cast<T>(number); });
    });
  }
  const int64_t unit = to.is_integral() ? 1 : UnitOf(to);
  return MapToInteger<int64_t>(call, [&](int64_t number) -> std::optional<int64_t> {
    const Int128 amount = Int128{number} * unit;
    if (Fits(amount, to) || (to.is_integral() && call.on_error == OnError::kLegacy)) return amount;
    if (to.is(TypeId::kTimestamp)) return number < 0 ? INT64_MIN : INT64_MAX;
    return TooLarge(call, Value::Integer(number));
  });
}

Vector FromInteger(Call& call) {
  if (call.type.is(TypeId::kBinary)) {
    const size_t width = WidthOf(SourceOf(call).layout());
    call.args[0] = CastVector(call.args[0], TypeId::kLong, call);
    return MapRows<int64_t>(call, [&](int64_t number) {
      const auto bytes = std::bit_cast<std::array<char, 8>>(__builtin_bswap64(number));
      return std::string(bytes.end() - width, bytes.end());
    });
  }
  if (SourceOf(call).is(TypeId::kLong)) return FromLong(call);
  const Type& to = call.type;
  const bool as_is = to.is(TypeId::kDecimal) && to.scale() == 0 && to.layout() == Layout::kInt64 &&
                     to.precision() >= DecimalTypeOf(SourceOf(call)).precision();
  if (!to.is(TypeId::kLong) && !as_is) return Through(call, TypeId::kLong);
  return VisitInteger(SourceOf(call).layout(), [&]<class T>(T) {
    return MapAll<T, int64_t>(call, [](T number) -> int64_t { return number; });
  });
}

Vector FromDouble(Call& call) {
  const Type& to = call.type;
  if (to.is(TypeId::kFloat)) {
    return MapAll<double, float>(call, [](double number) { return static_cast<float>(number); });
  }
  if (to.is(TypeId::kDecimal)) {
    return MapToDecimal<double>(call, [&](double number) -> std::optional<Int128> {
      if (!std::isfinite(number)) return std::nullopt;
      const std::optional<Int128> digits = DecimalOf(number, to);
      return digits ? digits : TooLarge(call, Value::Real(number));
    });
  }
  return MapToInteger<double>(call, [&](double number) -> std::optional<int64_t> {
    const bool timestamp = to.is(TypeId::kTimestamp);
    if (timestamp && !std::isfinite(number)) {
      return Refuse(call, "CAST_INVALID_INPUT", Value::Real(number), "is not a valid");
    }
    const double amount = timestamp ? number * kMicrosPerSecond : number;
    const auto whole = Saturate<int64_t>(amount);
    if (std::abs(amount) <= 0x1p63 && Fits(whole, to)) return whole;
    if (call.on_error != OnError::kLegacy) return TooLarge(call, Value::Real(number));
    return to.layout() == Layout::kInt64 ? whole : Saturate<int32_t>(amount);
  });
}

Vector FromDecimal(Call& call) {
  const Type from = SourceOf(call);
  const Type& to = call.type;
  if (to.is(TypeId::kDecimal)) return BetweenDecimals(call, from.precision(), from.scale());
  if (to.is(TypeId::kFloat)) return Through(call, TypeId::kDouble);
  if (to.is(TypeId::kDouble)) {
    return VisitDecimal(from.layout(), [&]<class T>(T) {
      return MapRows<T>(call, [&](T digits) { return ToDouble({digits, from.scale()}); });
    });
  }
  call.args[0] = CastVector(call.args[0], Type::Decimal(Type::kMaxPrecision, from.scale()), call);
  const Type whole = Type::Decimal(Type::kMaxPrecision, 0);
  return MapToInteger<Int128>(call, [&](Int128 digits) -> std::optional<int64_t> {
    const Decimal value{digits, from.scale()};
    std::optional<Int128> amount = digits / kPowersOfTen[from.scale()];
    if (IsInterval(to)) amount = MultiplyDecimals(value, {UnitOf(to), 0}, whole);
    if (to.is(TypeId::kTimestamp)) amount = WholeQuotient(value, {1, 6}, whole);
    if (amount && (Fits(*amount, to) || (to.is_integral() && call.on_error == OnError::kLegacy))) {
      return static_cast<int64_t>(*amount);
    }
    return TooLarge(call, Value::Integer(digits));
  });
}

Vector BetweenDatetimes(Call& call) {
  const Type& to = call.type;
  if (SourceOf(call).is(TypeId::kDate)) {
    return MapRows<int32_t>(call, [&](int32_t days) -> std::optional<int64_t> {
      const std::optional<int64_t> local = MicrosOf(days);
      if (!local) return TooLarge(call, Value::Integer(days));
      return to.is(TypeId::kTimestamp) ? call.zone.ToUtc(*local) : *local;
    });
  }
  const bool zoned = SourceOf(call).is(TypeId::kTimestamp);
  return MapToInteger<int64_t>(call, [&](int64_t micros) {
    if (to.is(TypeId::kTimestamp)) return call.zone.ToUtc(micros);
    const int64_t local = zoned ? call.zone.ToLocal(micros) : micros;
    return to.is(TypeId::kDate) ? FloorDiv(local, kMicrosPerDay) : local;
  });
}

// From a TIMESTAMP to a number, or from an interval to a number or another interval.
Vector FromAmountOfTime(Call& call) {
  const Type from = SourceOf(call);
  const Type to = call.type;
  if (!to.is_integral() && !IsInterval(to) && UnitOf(from) == kMicrosPerSecond) {
    return CastAs(call, Type::Decimal(Type::kMaxShortPrecision, 6));
  }
  Vector amounts = call.args[0];
  if (from.layout() == Layout::kInt32)
    amounts = CastVector(Relabel(amounts, TypeId::kInt), TypeId::kLong, call);
  call.args[0] = amounts;
  if (IsInterval(to)) {
    const int64_t unit = UnitOf(to) == kMicrosPerSecond ? 1 : UnitOf(to);
    return MapToInteger<int64_t>(call, [&](int64_t amount) { return amount - amount % unit; });
  }
  const int64_t unit = UnitOf(from);
  call.args[0] = MapRows<int64_t>(
      Call{.type = TypeId::kLong, .rows = call.rows, .args = call.args},
      [&](int64_t amount) { return IsInterval(from) ? amount / unit : FloorDiv(amount, unit); });
  return CastKernel(call);
}

Vector BetweenNested(Call& call) {
  const Vector& input = call.args[0];
  const Schema& targets = call.type.children();
  std::vector<Vector> children;
  if (call.type.is(TypeId::kStruct)) {
    for (size_t i = 0; i < targets.size(); ++i) {
      children.push_back(CastVector(FieldOf(input, i), targets[i].type, call));
    }
    Vector result = call.NewResult();
    result.SetChildren(std::move(children));
    return result;
  }
  const Lists lists(input);
  for (size_t i = 0; i < targets.size(); ++i) {
    children.push_back(CastVector(lists.items(i), targets[i].type, call));
  }
  return WithItems(call.type, lists.vector, std::move(children));
}

void PrintNested(const Vector& vector, int row, const TimeZone& zone, std::string_view null_text,
                 std::string& out) {
  const Type& type = vector.type();
  out += type.is(TypeId::kArray) ? '[' : '{';
  if (type.is(TypeId::kStruct)) {
    for (size_t i = 0; i < type.children().size(); ++i) {
      if (i > 0) out += ", ";
      PrintValue(vector.child(i), vector.EntryOf(row), zone, null_text, out);
    }
  } else {
    const Range range = vector.At<Range>(row);
    for (uint32_t item = range.offset; item < range.offset + range.size; ++item) {
      if (item > range.offset) out += ", ";
      PrintValue(vector.child(0), item, zone, null_text, out);
      if (type.is(TypeId::kMap)) PrintValue(vector.child(1), item, zone, null_text, out += " -> ");
    }
  }
  out += type.is(TypeId::kArray) ? ']' : '}';
}

}  // namespace

void PrintValue(const Vector& vector, int row, const TimeZone& zone, std::string_view null_text,
                std::string& out) {
  const Type& type = vector.type();
  if (vector.IsNull(row)) return void(out += null_text);
  if (type.is_nested()) return PrintNested(vector, row, zone, null_text, out);
  if (type.is(TypeId::kVariant))
    return VariantToJson(Variant(vector.At<Text>(row).view()), zone, out);
  if (type.is(TypeId::kCalendarInterval))
    return PrintCalendarInterval(CalendarInterval(vector.At<Int128>(row)), out);
  if (type.layout() == Layout::kText) return void(out += vector.At<Text>(row).view());
  if (type.is(TypeId::kFloat)) return PrintFloat(vector.At<float>(row), out);
  if (type.is(TypeId::kDouble)) return PrintDouble(vector.At<double>(row), out);
  if (type.layout() == Layout::kInt128)
    return PrintDecimal(vector.At<Int128>(row), type.scale(), out);
  const int64_t number =
      VisitInteger(type.layout(), [&]<class T>(T) -> int64_t { return vector.At<T>(row); });
  if (type.is_numeric()) return PrintDecimal(number, type.scale(), out);
  if (type.is(TypeId::kBoolean)) return void(out += number != 0 ? "true" : "false");
  if (type.is(TypeId::kDate)) return PrintDate(static_cast<int32_t>(number), out);
  if (IsInterval(type)) return PrintInterval(number, type, out);
  PrintTimestamp(type.is(TypeId::kTimestamp) ? zone.ToLocal(number) : number, out);
}

Vector CastKernel(Call& call) {
  const Type from = SourceOf(call);
  const Type& to = call.type;
  if (from == to) return call.args[0];
  if (from.is(TypeId::kVariant)) return CastVariants(VariantsOf(call.args[0]), to, call);
  if (to.is(TypeId::kVariant)) return ToVariants(call);
  if (to.is(TypeId::kString) && !from.is(TypeId::kNull)) return ToString(call);
  if (from.is(TypeId::kNull) || (from.is(TypeId::kDate) && !IsDatetime(to))) {
    return Vector::Nulls(to, call.rows);
  }
  if (from.is(TypeId::kString)) return FromString(call);
  if (from.is_nested()) return BetweenNested(call);
  if (IsDatetime(from) && IsDatetime(to)) return BetweenDatetimes(call);
  if (to.is(TypeId::kBoolean)) {
    if (!from.is(TypeId::kDouble)) return Through(call, TypeId::kDouble);
    return MapAll<double, int8_t>(call, [](double number) { return number != 0; });
  }
  if (from.is(TypeId::kBoolean)) {
    if (!to.is(TypeId::kTimestamp)) return CastAs(call, TypeId::kByte);
    return MapAll<int8_t, int64_t>(call, [](int8_t truth) -> int64_t { return truth; });
  }
  if (from.is_integral()) return FromInteger(call);
  if (from.is(TypeId::kDecimal)) return FromDecimal(call);
  if (from.is(TypeId::kDouble)) return FromDouble(call);
  if (!from.is(TypeId::kFloat)) return FromAmountOfTime(call);
  if (!to.is(TypeId::kDouble)) return Through(call, TypeId::kDouble);
  return MapAll<float, double>(call, [](float number) { return number; });
}

Vector CastVector(const Vector& input, const Type& to, const Call& settings) {
  if (input.size() == 0) return Vector::Nulls(to, 0).Flatten();
  const Vector flat = input.is_constant() ? input.entries() : input.Flatten();
  Call cast{to, settings.on_error, settings.zone, settings.expr, flat.size(), {flat}};
  const Vector result = CastKernel(cast);
  return input.is_constant() ? result.Repeat(0, input.size()) : result.Flatten();
}

}  // namespace minispark::sql
