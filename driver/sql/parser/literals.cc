#include "driver/sql/parser/literals.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include "driver/sql/parser/spelling.h"
#include "executor/sql/functions/text_conversion.h"
#include "executor/sql/functions/utf8.h"

namespace minispark::sql::parsing {
namespace {

// Nothing unless there are just `count` digits.
std::optional<uint32_t> ReadDigits(std::string_view text, size_t count, int base) {
  if (text.size() < count) return std::nullopt;
  uint32_t number = 0;
  const char* end = text.data() + count;
  if (std::from_chars(text.data(), end, number, base).ptr != end) return std::nullopt;
  return number;
}

void AppendUtf8(uint32_t code, std::string& out) {
  AppendCodePoint(code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? '?' : code, out);
}

// `text` follows a backslash. Gives how much of it was used.
size_t AppendEscape(std::string_view text, std::string& out) {
  const size_t digits = text[0] == 'u' ? 4 : 8;
  if (const auto code = ReadDigits(text.substr(1), digits, 16);
      code && Lower(text.substr(0, 1)) == "u") {
    const std::string_view rest = text.substr(digits + 1);
    const uint32_t low =
        rest.starts_with("\\u") ? ReadDigits(rest.substr(2), 4, 16).value_or(0) : 0;
    const bool is_pair = *code >> 10 == 0xD800 >> 10 && low >> 10 == 0xDC00 >> 10;
    AppendUtf8(is_pair ? 0x10000 + ((*code & 0x3FF) << 10) + (low & 0x3FF) : *code, out);
    return digits + (is_pair ? 7 : 1);
  }
  if (const auto code = ReadDigits(text, 3, 8); code && *code < 0x80) {
    out += static_cast<char>(*code);
    return 3;
  }
  // These two keep their backslash, for LIKE.
  if (text[0] == '%' || text[0] == '_') out += '\\';
  const size_t known = std::string_view("0bnrtZ").find(text[0]);
  out += known == std::string_view::npos ? text[0] : "\0\b\n\r\t\x1A"[known];
  return 1;
}

[[noreturn]] void FailOutOfRange(std::string_view text, const Type& type, const ast::Position& at) {
  at.Fail("INVALID_NUMERIC_LITERAL_RANGE",
          "The number " + std::string(text) + " does not fit in " + Upper(type.ToString()) + ".");
}

Type CheckedDecimal(Int128 precision, Int128 scale, const ast::Position& at) {
  if (precision > Type::kMaxPrecision)
    at.Fail("DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "A decimal has at most 38 digits.");
  if (precision < 1 || scale < 0 || scale > precision)
    at.Fail("UNSUPPORTED_DATATYPE",
            "A decimal needs a digit, and a scale from 0 to its precision.");
  return Type::Decimal(static_cast<int>(precision), static_cast<int>(scale));
}

ast::ExprPtr DecimalLiteral(std::string_view text, const ast::Position& at) {
  const size_t exponent_at = text.find_first_of("eE");
  std::string digits(text.substr(0, exponent_at));
  const size_t point = digits.find('.');
  Int128 scale = point == std::string::npos ? 0 : digits.size() - point - 1;
  if (exponent_at != std::string::npos)
    scale -= ParseInteger(text.substr(exponent_at + 1)).value_or(INT64_MAX);
  std::erase(digits, '.');
  digits.erase(0, digits.find_first_not_of("-0"));
  const Int128 precision = std::max<Int128>(digits.size(), 1) - std::min<Int128>(scale, 0);
  const Type type = CheckedDecimal(std::max(precision, scale), std::max<Int128>(scale, 0), at);
  const auto unscaled = ParseDecimal(text, type.precision(), type.scale());
  if (!unscaled) FailOutOfRange(text, type, at);
  return ast::Literal(type, Value::Integer(*unscaled), at);
}

struct Unit {
  std::string_view names;
  TypeId type;
  // Among the units of the type.
  int place;
  int64_t amount;
};

const Unit* FindUnit(std::string_view name) {
  using enum TypeId;
  static constexpr std::array<Unit, 9> kUnits = {{
      {"year years", kYearMonthInterval, 0, 12},
      {"month months", kYearMonthInterval, 1, 1},
      {"week weeks", kDayTimeInterval, 0, 7 * kMicrosPerDay},
      {"day days", kDayTimeInterval, 0, kMicrosPerDay},
      {"hour hours", kDayTimeInterval, 1, 3600 * kMicrosPerSecond},
      {"minute minutes", kDayTimeInterval, 2, 60 * kMicrosPerSecond},
      {"second seconds", kDayTimeInterval, 3, kMicrosPerSecond},
      {"millisecond milliseconds", kDayTimeInterval, 3, 1000},
      {"microsecond microseconds", kDayTimeInterval, 3, 1},
  }};
  for (const Unit& unit : kUnits) {
    if (IsAmong(name, unit.names)) return &unit;
  }
  return nullptr;
}

// One amount with its unit, such as -'3' DAYS.
struct IntervalPart {
  int sign = 1;
  std::string amount;
  Lexeme unit;
};

std::optional<IntervalPart> ScanIntervalPart(std::string_view text, size_t offset) {
  Lexeme amount = Scan(text, offset);
  const int sign = amount.Is("-") ? -1 : 1;
  if (amount.Is("+ -")) amount = Scan(text, amount.span.end);
  if (amount.kind != Lexeme::Kind::kNumber && amount.kind != Lexeme::Kind::kString) return {};
  const Lexeme unit = Scan(text, amount.span.end);
  if (FindUnit(unit.text) == nullptr) return {};
  return IntervalPart{sign, Unquote(amount), unit};
}

[[noreturn]] void FailInterval(const std::string& problem, const ast::Position& at) {
  at.Fail("INVALID_INTERVAL_FORMAT", "The interval is not valid: " + problem + ".");
}

// Adds up "1 DAY 2 HOURS". Null if there is no such part.
ast::ExprPtr SumOfParts(std::string_view text, size_t& offset, const ast::Position& at) {
  std::optional<Type> type;
  Int128 total = 0;
  while (const auto part = ScanIntervalPart(text, offset)) {
    const Unit& unit = *FindUnit(part->unit.text);
    const bool is_seconds = unit.amount == kMicrosPerSecond;
    const std::optional<Int128> count = is_seconds
                                            ? ParseDecimal(part->amount, 19, 6)
                                            : std::optional<Int128>(ParseInteger(part->amount));
    if (!count) FailInterval("'" + part->amount + "' is not a whole number", at);
    total += part->sign * *count * (is_seconds ? 1 : unit.amount);
    const int64_t most = unit.type == TypeId::kYearMonthInterval ? INT32_MAX : INT64_MAX;
    if (total > most || total < -most - 1) FailInterval("it is too long", at);
    if (type && !type->is(unit.type))
      FailInterval("it mixes months with days or times. Use make_interval", at);
    type = Type::Interval(unit.type, std::min(unit.place, type ? type->first_unit() : unit.place),
                          std::max(unit.place, type ? type->last_unit() : unit.place));
    offset = part->unit.span.end;
  }
  return type ? ast::Literal(*type, Value::Integer(total), at) : nullptr;
}

}  // namespace

std::string Unquote(const Lexeme& lexeme) {
  std::string_view text = lexeme.text;
  const bool is_string = lexeme.kind == Lexeme::Kind::kString;
  if (!is_string && lexeme.kind != Lexeme::Kind::kQuotedName) return std::string(text);
  const char quote = text.back();
  const bool is_raw = text[0] != quote;
  text = text.substr(is_raw ? 2 : 1, text.size() - (is_raw ? 3 : 2));
  std::string out;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\\' && is_string && !is_raw) {
      i += AppendEscape(text.substr(i + 1), out);
    } else {
      out += text[i];
      if (text[i] == quote) ++i;
    }
  }
  return out;
}

ast::ExprPtr NumberLiteral(std::string_view text, const ast::Position& at) {
  const std::string_view number = text.substr(0, text.find_last_of("0123456789.") + 1);
  const std::string suffix = Lower(text.substr(number.size()));
  const bool has_exponent = number.find_first_of("eE") != std::string_view::npos;
  if (suffix == "d" || suffix == "f" || (suffix.empty() && has_exponent)) {
    const Type type = suffix == "f" ? TypeId::kFloat : TypeId::kDouble;
    const double real = suffix == "f" ? ParseFloat(number).value_or(INFINITY)
                                      : ParseDouble(number).value_or(INFINITY);
    if (std::isinf(real)) FailOutOfRange(text, type, at);
    return ast::Literal(type, Value::Real(real), at);
  }
  const std::optional<int64_t> integer = ParseInteger(number);
  if (suffix == "bd" || (suffix.empty() && !integer)) return DecimalLiteral(number, at);
  const auto fits = [&](int64_t most) {
    return integer && *integer <= most && *integer >= -most - 1;
  };
  Type type = suffix.empty() && fits(INT32_MAX) ? TypeId::kInt : TypeId::kLong;
  if (suffix == "s") type = TypeId::kShort;
  if (suffix == "y") type = TypeId::kByte;
  if (!fits(INT64_MAX >> (64 - 8 * WidthOf(type.layout())))) FailOutOfRange(text, type, at);
  return ast::Literal(type, Value::Integer(*integer), at);
}

ast::ExprPtr StringLiteral(std::string text, const ast::Position& at) {
  return ast::Literal(TypeId::kString, Value::Bytes(std::move(text)), at);
}

ast::ExprPtr TypedLiteral(const std::string& type, const std::string& text,
                          const ast::Position& at) {
  if (IsAmong(type, "date timestamp timestamp_ltz timestamp_ntz")) {
    return ast::Make(ast::Expr{.kind = ast::Expr::Kind::kTypedText,
                               .type = NamedType(type, {}, at),
                               .value = Value::Bytes(text),
                               .position = at});
  }
  if (!SameLetters(type, "x")) {
    at.Fail("UNSUPPORTED_TYPED_LITERAL",
            "There are no literals of the type " + Upper(type) +
                ". Use DATE, TIMESTAMP, TIMESTAMP_NTZ, TIMESTAMP_LTZ, INTERVAL or X.");
  }
  const std::string digits = (text.size() % 2 == 1 ? "0" : "") + text;
  std::string bytes;
  for (size_t i = 0; i < digits.size(); i += 2) {
    const auto byte = ReadDigits(std::string_view(digits).substr(i), 2, 16);
    if (!byte) at.Fail("INVALID_TYPED_LITERAL", "'" + text + "' is not hexadecimal.");
    bytes += static_cast<char>(*byte);
  }
  return ast::Literal(TypeId::kBinary, Value::Bytes(std::move(bytes)), at);
}

ast::ExprPtr IntervalLiteral(std::string_view text, size_t& offset, const ast::Position& at) {
  const auto first = ScanIntervalPart(text, offset);
  if (!first) {
    const Lexeme quoted = Scan(text, offset);
    if (quoted.kind != Lexeme::Kind::kString) return nullptr;
    const std::string parts = Unquote(quoted);
    size_t used = Scan(parts, 0).Is("interval") ? Scan(parts, 0).span.end : 0;
    ast::ExprPtr sum = SumOfParts(parts, used, at);
    if (sum == nullptr || Scan(parts, used).kind != Lexeme::Kind::kEnd)
      at.Fail("INVALID_TYPED_LITERAL",
              "'" + parts + "' is not an interval such as '1 day 2 hours'.");
    offset = quoted.span.end;
    return sum;
  }
  if (const Lexeme to = Scan(text, first->unit.span.end); to.Is("to")) {
    const Lexeme last = Scan(text, to.span.end);
    const Type type = IntervalType(first->unit.text, last.text, at);
    const auto amount = ParseInterval(first->amount, type);
    if (!amount) FailInterval("'" + first->amount + "' is no " + Upper(type.ToString()), at);
    offset = last.span.end;
    return ast::Literal(type, Value::Integer(Int128{first->sign} * *amount), at);
  }
  ast::ExprPtr sum = SumOfParts(text, offset, at);
  // The standard's precision, as in DAY (3), changes nothing.
  const Lexeme open = Scan(text, offset);
  const Lexeme digits = Scan(text, open.span.end);
  const Lexeme close = Scan(text, digits.span.end);
  if (open.Is("(") && digits.kind == Lexeme::Kind::kNumber && close.Is(")"))
    offset = close.span.end;
  return sum;
}

Type NamedType(const std::string& name, const ast::Exprs& parameters, const ast::Position& at) {
  using enum TypeId;
  static constexpr std::array<std::pair<std::string_view, TypeId>, 16> kNames = {{
      {"void", kNull},
      {"boolean", kBoolean},
      {"tinyint byte", kByte},
      {"smallint short", kShort},
      {"int integer", kInt},
      {"bigint long", kLong},
      {"float real", kFloat},
      {"double", kDouble},
      {"decimal dec numeric", kDecimal},
      {"string varchar char character", kString},
      {"binary", kBinary},
      {"date", kDate},
      {"timestamp timestamp_ltz", kTimestamp},
      {"timestamp_ntz", kTimestampNtz},
      {"interval", kCalendarInterval},
      {"variant", kVariant},
  }};
  const bool are_integers =
      std::ranges::all_of(parameters, [](const ast::ExprPtr& p) { return p->type.is(kInt); });
  for (const auto& [names, id] : kNames) {
    if (!IsAmong(name, names) || !are_integers) continue;
    if (parameters.empty() || (id == kString && parameters.size() == 1)) return id;
    if (id == kDecimal && parameters.size() <= 2) {
      return CheckedDecimal(parameters[0]->value.integer(),
                            parameters.size() == 2 ? parameters[1]->value.integer() : 0, at);
    }
  }
  if (IsAmong(name, "time geometry geography"))
    at.Fail("UNSUPPORTED_DATATYPE", "minispark does not support the type " + Upper(name) + ".");
  at.Fail("UNSUPPORTED_DATATYPE", "There is no data type " + Upper(name) +
                                      (parameters.empty() ? "." : " with such parameters."));
}

Type IntervalType(std::string_view first_unit, std::string_view last_unit,
                  const ast::Position& at) {
  const Unit* first = FindUnit(first_unit);
  const Unit* last = FindUnit(last_unit);
  if (first == nullptr || last == nullptr || first->type != last->type ||
      first->place > last->place)
    FailInterval("its units must run from YEAR to MONTH, or from DAY to SECOND", at);
  return Type::Interval(first->type, first->place, last->place);
}

}  // namespace minispark::sql::parsing
