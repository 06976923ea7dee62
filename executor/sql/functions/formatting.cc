// format_string, by the rules of Java's Formatter, and format_number.
#include <absl/strings/ascii.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "executor/sql/functions/call_helpers.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/families.h"
#include "executor/sql/functions/nested.h"
#include "executor/sql/functions/registry.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql {
namespace {

using View = std::string_view;
constexpr int kMaxFractionDigits = 340;

// Puts commas into the digits before the point.
void GroupThousands(std::string& number, size_t size = 3) {
  const size_t first = number.starts_with('-');
  for (size_t at = std::min(number.find('.'), number.size()); at > first + size;)
    number.insert(at -= size, 1, ',');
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
    flags = in.rest.substr(0, in.rest.find_first_not_of("-+ 0,(#<"));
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
  const bool whole =
      conversion == 'c' || conversion == 'd' || conversion == 'x' || conversion == 'o';
  if (!type.is_numeric() || whole != type.is_integral()) {
    ThrowBadFormat(std::string("cannot write a ") + type.ToString() + " as %" + spec.conversion);
  }
  if (conversion == 'd') return ExactFixed({value.integer(), 0}, 0);
  if (conversion == 'c') {
    if (value.integer() < 0 || value.integer() > 0x10FFFF)
      ThrowBadFormat("needs a code point for %c");
    std::string letter;
    AppendCodePoint(static_cast<char32_t>(value.integer()), letter);
    return letter;
  }
  if (whole) {
    char text[32];
    const uint64_t bits =
        static_cast<uint64_t>(value.integer()) & UINT64_MAX >> (64 - 8 * WidthOf(type.layout()));
    return std::string(!spec.Has('#')      ? ""
                       : conversion == 'x' ? "0x"
                                           : "0")
        .append(text, std::to_chars(text, std::end(text), bits, conversion == 'x' ? 16 : 8).ptr);
  }
  int precision = spec.precision.value_or(6);
  const Decimal decimal{value.integer(), type.scale()};
  if (conversion != 'f') {
    // The precision of %g counts all digits.
    if (conversion == 'g') precision = std::max(precision, 1) - 1;
    std::string text = Spelled(type.is_floating() ? value.real() : ToDouble(decimal),
                               std::chars_format::scientific, precision);
    const int64_t exponent = *ParseInteger(View(text).substr(text.find('e') + 1));
    if (conversion == 'e' || exponent < -4 || exponent > precision) return text;
    precision -= static_cast<int>(exponent);
  }
  return type.is_floating() ? RealFixed(value.real(), precision) : ExactFixed(decimal, precision);
}

std::string FormatValue(const Specifier& spec, const Vector& arg, int row, const TimeZone& zone) {
  const char conversion = LowerAscii(spec.conversion);
  // %s needs no copy of the value: like a NULL, it goes through `PrintValue`.
  const Value value = conversion == 's' ? Value() : arg.ValueAt(row);
  std::string text;
  if (conversion == 'b')
    return value.is_null() || (arg.type().is(TypeId::kBoolean) && value.integer() == 0) ? "false"
                                                                                        : "true";
  if (value.is_null() || (arg.type().is_floating() && !std::isfinite(value.real()))) {
    PrintValue(arg, row, zone, "null", text);
    if (spec.precision) text.resize(FirstChars(text, *spec.precision).size());
    return text;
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
  int64_t argument = 0;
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
    if (View("bBsScCdxXoeEfgG").find(spec.conversion) == View::npos)
      ThrowBadFormat("may have only %b, %s, %c, %d, %x, %o, %e, %f, %g, %n and %%");
    if (!spec.Has('<')) argument = spec.argument ? *spec.argument : ++last_argument;
    if (argument < 1 || argument >= call.args.size())
      ThrowBadFormat("asks for argument " + std::to_string(argument) + ", which it lacks");
    std::string text = FormatValue(spec, call.args[argument], row, call.zone);
    if (spec.conversion < 'a') absl::AsciiStrToUpper(&text);
    out += text.insert(spec.Has('-') ? text.size() : 0,
                       std::max<int64_t>(0, spec.width - CountChars(text)), ' ');
  }
}

ExprPtr ResolveFormatString(Binding& call) {
  call.Expect(0, TypeId::kString);
  return call.Make(TypeId::kString, call.args[0]->nullable);
}

Vector FormatString(Call& call) {
  return WriteTexts(call, NullWherever(call, {0}),
                    [&](int row, std::string& out) { AppendFormatted(call, row, out); });
}

// A pattern of Java's DecimalFormat, such as "$#,##0.00;(#)".
class DecimalPattern {
 public:
  explicit DecimalPattern(View pattern) {
    Scanner in{pattern.empty() ? "#,##0" : pattern};
    affixes_[0].prefix = TakeAffix(in);
    const View digits = TakeDigits(in);
    if (digits.empty() || in.rest.starts_with('E') || std::ranges::count(digits, '.') > 1) {
      ThrowUnsupported("the pattern '" + std::string(pattern) + "' in format_number");
    }
    affixes_[0].suffix = TakeAffix(in);
    affixes_[1] = {"-" + affixes_[0].prefix, affixes_[0].suffix};
    if (in.Take(';')) {
      affixes_[1].prefix = TakeAffix(in);
      TakeDigits(in);
      affixes_[1].suffix = TakeAffix(in);
    }
    const View whole = digits.substr(0, digits.find('.'));
    const View fraction = digits.substr(std::min(whole.size() + 1, digits.size()));
    least_whole_ = digits.find('0') == View::npos ? 1 : std::ranges::count(whole, '0');
    least_fraction_ = std::ranges::count(fraction, '0');
    most_fraction_ = static_cast<int>(std::min<size_t>(fraction.size(), kMaxFractionDigits));
    if (const size_t comma = whole.rfind(','); comma != View::npos)
      group_ = whole.size() - comma - 1;
  }

  int most_fraction() const { return most_fraction_; }
  bool is_percent() const { return is_percent_; }

  // `number` has the most digits after its point that the pattern allows.
  std::string Apply(std::string number) const {
    const Affixes& affixes = affixes_[number.starts_with('-')];
    number.erase(0, number.find_first_not_of("-0"));
    const size_t whole = std::min(number.find('.'), number.size());
    while (number.size() > whole + 1 + least_fraction_ && number.back() == '0') number.pop_back();
    if (number.ends_with('.')) number.pop_back();
    if (whole < least_whole_) number.insert(0, least_whole_ - whole, '0');
    if (group_ > 0) GroupThousands(number, group_);
    return affixes.prefix + (number.empty() ? "0" : number) + affixes.suffix;
  }

 private:
  static constexpr View kDigitSigns = "#0,.";

  struct Affixes {
    std::string prefix;
    std::string suffix;
  };

  static View TakeDigits(Scanner& in) {
    const View digits = in.rest.substr(0, in.rest.find_first_not_of(kDigitSigns));
    in.rest.remove_prefix(digits.size());
    return digits;
  }

  std::string TakeAffix(Scanner& in) {
    std::string text;
    for (bool quoted = false; !in.done();) {
      const char letter = in.rest[0];
      if (!quoted && (letter == ';' || kDigitSigns.find(letter) != View::npos)) break;
      is_percent_ |= !quoted && letter == '%';
      in.rest.remove_prefix(1);
      if (letter == '\'' && !in.Take('\'')) {
        quoted = !quoted;
      } else {
        text += letter;
      }
    }
    return text;
  }

  // Of a positive number, and of a negative one.
  Affixes affixes_[2];
  size_t least_whole_ = 0;
  size_t least_fraction_ = 0;
  int most_fraction_ = 0;
  size_t group_ = 0;
  bool is_percent_ = false;
};

// Rounded half to even.
std::string Fixed(double number, int precision) {
  return Spelled(number, std::chars_format::fixed, precision);
}

std::string Fixed(Decimal number, int precision) {
  // What rounds to zero keeps its sign.
  if (number.digits < 0) return "-" + Fixed({-number.digits, number.scale}, precision);
  if (precision < number.scale) {
    const Int128 unit = kPowersOfTen[number.scale - precision];
    const Int128 rest = number.digits % unit;
    if (rest == unit / 2 && number.digits / unit % 2 == 0) number.digits -= rest;
  }
  return ExactFixed(number, std::min(precision, kMaxFractionDigits));
}

double Percent(double number) { return number * 100; }
Decimal Percent(Decimal number) {
  if (number.scale >= 2) return {number.digits, number.scale - 2};
  if (!FitsPrecision(number.digits, Type::kMaxPrecision - 2)) {
    throw SqlError("ARITHMETIC_OVERFLOW", "The number is too large for a percentage.");
  }
  return {number.digits * 100, number.scale};
}

// The second argument is a pattern, or the number of digits after the point.
ExprPtr ResolveFormatNumber(Binding& call) {
  call.ExpectNumber(0);
  if (!call.type(1).is(TypeId::kString)) call.Expect(1, TypeId::kInt);
  return call.Make(TypeId::kString);
}

template <class Number>
std::optional<std::string> Formatted(Call& call, Number number, View text) {
  const auto& pattern = call.Remembered(text, [](View source) { return DecimalPattern(source); });
  return pattern.Apply(
      Fixed(pattern.is_percent() ? Percent(number) : number, pattern.most_fraction()));
}

template <class Number>
std::optional<std::string> Formatted(Call&, Number number, int32_t precision) {
  if (precision < 0) return std::nullopt;
  std::string text = Fixed(number, precision);
  GroupThousands(text);
  return text;
}

template <class Format>
Vector FormatNumberBy(Call& call) {
  const Type type = call.args[0].type();
  if (!type.is_floating()) {
    call.args[0] = CastVector(call.args[0], Type::Decimal(Type::kMaxPrecision, type.scale()), call);
    return MapRows<Int128, Format>(call, [&](Int128 digits, Format format) {
      return Formatted(call, Decimal{digits, type.scale()}, format);
    });
  }
  call.args[0] = CastVector(call.args[0], TypeId::kDouble, call);
  return MapRows<double, Format>(call, [&](double x, Format format) -> std::optional<std::string> {
    if (!std::isfinite(x)) return std::isnan(x) ? "NaN" : x < 0 ? "-∞" : "∞";
    return Formatted(call, x, format);
  });
}

Vector FormatNumber(Call& call) {
  return call.args[1].type().is(TypeId::kString) ? FormatNumberBy<View>(call)
                                                 : FormatNumberBy<int32_t>(call);
}

}  // namespace

void RegisterFormatFunctions(FunctionRegistry& registry) {
  registry.Add("format_string", 1, Function::kAny, ResolveFormatString, FormatString);
  registry.Add("format_number", 2, 2, ResolveFormatNumber, FormatNumber);
  registry.AddAlias("printf", "format_string");
}

}  // namespace minispark::sql
