// format_string, by the rules of Java's Formatter, and format_number.
#include <charconv>
#include <cmath>

#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
constexpr int kMaxFractionDigits = 340;

// Puts commas into the digits before the point.
void GroupThousands(std::string& number) {
  const size_t first = number.starts_with('-');
  for (size_t at = std::min(number.find('.'), number.size()); at > first + 3;)
    number.insert(at -= 3, 1, ',');
}

std::string Spelled(double number, std::chars_format format, int precision) {
  char text[2 * kMaxFractionDigits];
  return {text, std::to_chars(text, std::end(text), number, format,
                              std::min(precision, kMaxFractionDigits))
                    .ptr};
}

// Of an integer or a decimal, rounded half up or filled with zeros.
std::string ExactFixed(Decimal value, int precision) {
  const int scale = std::min(value.scale, precision);
  std::string text;
  PrintDecimal(DivideHalfUp(value.digits, kPowersOfTen[value.scale - scale]), scale, text);
  if (scale == 0 && precision > 0) text += '.';
  return text.append(precision - scale, '0');
}

// Java rounds a number's shortest spelling, and half up.
std::string RealFixed(double number, int precision) {
  const int scale = std::min(precision, 20);
  const std::optional<Int128> digits =
      DecimalOf(std::abs(number), Type::Decimal(Type::kMaxPrecision, scale));
  if (!digits) return Spelled(number, std::chars_format::fixed, precision);
  return (std::signbit(number) ? "-" : "") + ExactFixed({*digits, scale}, precision);
}

// %[argument$][flags][width][.precision]conversion
struct Specifier {
  // `in` stands after the percent sign.
  explicit Specifier(Scanner& in) {
    Scanner ahead = in;
    if (const auto number = ahead.TakeDigits(1, 9); number && ahead.Take('$')) {
      argument = number;
      in = ahead;
    }
    flags = in.rest.substr(0, in.rest.find_first_not_of("-+ 0,("));
    in.rest.remove_prefix(flags.size());
    width = in.TakeDigits(1, 6).value_or(0);
    if (in.Take('.')) precision = in.TakeDigits(1, 3);
    if (!in.done()) conversion = TakeChar(in.rest)[0];
  }

  bool Has(char flag) const { return flags.find(flag) != View::npos; }

  std::optional<int64_t> argument;
  View flags;
  int64_t width = 0;
  std::optional<int> precision;
  char conversion = 0;
};

[[noreturn]] void ThrowBadFormat(const std::string& cause) {
  throw SqlError("INVALID_PARAMETER_VALUE.PATTERN", "The format of format_string " + cause + ".");
}

std::string Digits(const Specifier& spec, const Value& value, const Type& type) {
  const char conversion = LowerAscii(spec.conversion);
  const bool whole = conversion == 'd' || conversion == 'x' || conversion == 'o';
  if (!type.is_numeric() || whole != type.is_integral()) {
    ThrowBadFormat(std::string("cannot write a ") + type.ToString() + " as %" + spec.conversion);
  }
  if (conversion == 'd') return ExactFixed({value.integer(), 0}, 0);
  if (whole) {
    char text[32];
    const uint64_t bits =
        static_cast<uint64_t>(value.integer()) & UINT64_MAX >> (64 - 8 * WidthOf(type.layout()));
    return {text, std::to_chars(text, std::end(text), bits, conversion == 'x' ? 16 : 8).ptr};
  }
  const int precision = spec.precision.value_or(6);
  const Decimal decimal{value.integer(), type.scale()};
  if (conversion == 'e')
    return Spelled(type.is_floating() ? value.real() : ToDouble(decimal),
                   std::chars_format::scientific, precision);
  return type.is_floating() ? RealFixed(value.real(), precision) : ExactFixed(decimal, precision);
}

std::string FormatValue(const Specifier& spec, const Vector& arg, int row, const TimeZone& zone) {
  const char conversion = LowerAscii(spec.conversion);
  const Value value = arg.ValueAt(row);
  std::string text;
  if (conversion == 'b')
    return value.is_null() || (arg.type().is(TypeId::kBoolean) && value.integer() == 0) ? "false"
                                                                                        : "true";
  if (conversion == 's' || value.is_null() ||
      (arg.type().is_floating() && !std::isfinite(value.real()))) {
    PrintValue(arg, row, zone, "null", text);
    return std::string(FirstChars(text, spec.precision.value_or(INT32_MAX)));
  }
  text = Digits(spec, value, arg.type());
  if (spec.Has(',')) GroupThousands(text);
  if (text[0] == '-' && spec.Has('(')) text = "(" + text.substr(1) + ")";
  if (IsDigit(text[0]) && (spec.Has('+') || spec.Has(' ')))
    text.insert(0, 1, spec.Has('+') ? '+' : ' ');
  if (spec.Has('0') && text.size() < spec.width)
    text.insert(text.find_first_not_of("+- ("), spec.width - text.size(), '0');
  return text;
}

void AppendFormatted(const Call& call, int row, std::string& out) {
  int64_t last_argument = 0;
  for (Scanner in{call.args[0].At<Text>(row).view()}; !in.done();) {
    if (!in.Take('%')) {
      out += TakeChar(in.rest);
      continue;
    }
    const Specifier spec(in);
    if (spec.conversion == '%' || spec.conversion == 'n') {
      out += spec.conversion == '%' ? '%' : '\n';
      continue;
    }
    if (View("bBsSdxXoeEf").find(spec.conversion) == View::npos)
      ThrowBadFormat("may have only %b, %s, %d, %x, %o, %e, %f, %n and %%");
    const int64_t argument = spec.argument ? *spec.argument : ++last_argument;
    if (argument < 1 || argument >= call.args.size())
      ThrowBadFormat("asks for argument " + std::to_string(argument) + ", which it lacks");
    std::string text = FormatValue(spec, call.args[argument], row, call.zone);
    if (spec.conversion < 'a') {
      for (char& letter : text) letter = static_cast<char>(std::toupper(letter));
    }
    out += text.insert(spec.Has('-') ? text.size() : 0,
                       std::max<int64_t>(0, spec.width - CountChars(text)), ' ');
  }
}

ExprPtr ResolveFormatString(Binding& call) {
  call.Expect(0, TypeId::kString);
  return call.Make(TypeId::kString, call.args[0]->nullable);
}

Vector FormatString(Call& call) {
  Vector result = Vector::Flat(call.type, call.rows);
  AddNullsOf(call.args[0], result);
  for (int row = 0; row < call.rows; ++row) {
    std::string& out = call.Scratch();
    if (!result.IsNull(row)) AppendFormatted(call, row, out);
    result.mutable_data<Text>()[row] = result.CopyText(out);
  }
  return result;
}

ExprPtr ResolveFormatNumber(Binding& call) {
  if (call.type(1).is(TypeId::kString)) ThrowUnsupported("format_number with a pattern");
  call.Expect(1, TypeId::kInt);
  if (call.ExpectNumber(0).is(TypeId::kDecimal)) call.args[0] = call.Resolve("bround", call.args);
  return call.Make(TypeId::kString);
}

Vector FormatNumber(Call& call) {
  const Type type = call.args[0].type();
  const auto format = [&]<class T>(T number, int32_t precision) -> std::optional<std::string> {
    if (precision < 0) return std::nullopt;
    std::string text;
    if constexpr (std::is_same_v<T, double>) {
      if (!std::isfinite(number)) return std::isnan(number) ? "NaN" : number < 0 ? "-∞" : "∞";
      text = Spelled(number, std::chars_format::fixed, precision);
    } else {
      text = ExactFixed({number, type.scale()}, std::min(precision, kMaxFractionDigits));
    }
    GroupThousands(text);
    return text;
  };
  call.args[0] = CastVector(
      call.args[0],
      type.is_floating() ? TypeId::kDouble : Type::Decimal(Type::kMaxPrecision, type.scale()),
      call);
  return type.is_floating() ? MapRows<double, int32_t>(call, format)
                            : MapRows<Int128, int32_t>(call, format);
}

}  // namespace

void RegisterFormatFunctions(FunctionRegistry& registry) {
  registry.Add("format_string", 1, Function::kAny, ResolveFormatString, FormatString);
  registry.Add("format_number", 2, 2, ResolveFormatNumber, FormatNumber);
  registry.AddAlias("printf", "format_string");
}

}  // namespace minispark::sql
