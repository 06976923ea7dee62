#include "executor/sql/formats/value_format.h"

#include <absl/strings/match.h>

#include <algorithm>
#include <limits>

#include "common/letters.h"
#include "executor/sql/formats/conform.h"
#include "executor/sql/functions/cast.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/variant/variant.h"

namespace minispark::sql {
namespace {

constexpr size_t kDateLength = sizeof "2024-01-31" - 1;

std::optional<DatetimePattern> PatternOf(const Options& options, const std::string& name) {
  const std::optional<std::string> pattern = options.Find(name);
  if (!pattern) return std::nullopt;
  return DatetimePattern(*pattern);
}

size_t SkipDigits(std::string_view& text) {
  const size_t digits = std::ranges::find_if_not(text, IsDigit) - text.begin();
  text.remove_prefix(digits);
  return digits;
}

bool Skip(std::string_view& text, std::string_view any_of) {
  if (text.empty() || std::ranges::count(any_of, text[0]) == 0) return false;
  text.remove_prefix(1);
  return true;
}

bool StartsWithDate(std::string_view text) {
  return text.size() >= kDateLength && SkipDigits(text) == 4 && Skip(text, "-") &&
         SkipDigits(text) == 2 && Skip(text, "-") && SkipDigits(text) == 2;
}

std::optional<bool> ParseTrueOrFalse(std::string_view text) {
  if (SameLetters(text, "true")) return true;
  if (SameLetters(text, "false")) return false;
  return std::nullopt;
}

template <class Element, class Parsed>
bool AppendIfFits(const std::optional<Parsed>& value, VectorBuilder& out) {
  if (!value) return false;
  const auto element = static_cast<Element>(*value);
  if (!std::is_floating_point_v<Element> && element != *value) return false;
  out.AppendElement(element);
  return true;
}

}  // namespace

ValueFormat::ValueFormat(const Options& options)
    : zone_(TimeZone::Named(options.Get("timeZone", "UTC"))),
      date_(PatternOf(options, "dateFormat")),
      timestamp_(PatternOf(options, "timestampFormat")),
      timestamp_ntz_(PatternOf(options, "timestampNTZFormat")),
      nan_(options.Get("nanValue", "NaN")),
      infinity_(options.Get("positiveInf", "Inf")),
      negative_infinity_(options.Get("negativeInf", "-Inf")),
      prefers_date_(options.Flag("preferDate", true)) {}

ValueFormat ValueFormat::ForWriting(Options options) {
  const std::string time = "yyyy-MM-dd'T'HH:mm:ss.SSS";
  options.Set("timestampFormat", options.Get("timestampFormat", time + "XXX"));
  options.Set("timestampNTZFormat", options.Get("timestampNTZFormat", time));
  return ValueFormat(options);
}

std::optional<double> ValueFormat::ParseSpecial(std::string_view text) const {
  using Limits = std::numeric_limits<double>;
  if (text == nan_) return Limits::quiet_NaN();
  if (text == infinity_ || text == "Infinity") return Limits::infinity();
  if (text == negative_infinity_ || text == "-Infinity") return -Limits::infinity();
  return std::nullopt;
}

std::optional<int32_t> ValueFormat::ParseDay(std::string_view text) const {
  if (!date_) return ParseDate(text);
  const std::optional<ParsedTime> time = date_->Parse(text);
  return time ? std::optional(time->days()) : std::nullopt;
}

std::optional<int64_t> ValueFormat::ParseMoment(std::string_view text, bool has_zone) const {
  const std::optional<DatetimePattern>& pattern = has_zone ? timestamp_ : timestamp_ntz_;
  std::optional<ParsedTime> time = pattern ? pattern->Parse(text) : ParseTimestamp(text);
  // An inferred column of timestamps may hold dates too.
  if (!time && date_) time = date_->Parse(text);
  if (!time && pattern && text.size() == kDateLength) time = ParseTimestamp(text);
  if (!time) return std::nullopt;
  return has_zone ? time->ToUtc(zone_) : time->local;
}

bool ValueFormat::Parse(std::string_view text, VectorBuilder& out) const {
  const Type& type = out.type();
  switch (type.id()) {
    case TypeId::kString:
    case TypeId::kBinary:
      out.AppendText(text);
      return true;
    case TypeId::kBoolean:
      return AppendIfFits<int8_t>(ParseTrueOrFalse(TrimBlanks(text)), out);
    case TypeId::kByte:
      return AppendIfFits<int8_t>(ParseInteger(text), out);
    case TypeId::kShort:
      return AppendIfFits<int16_t>(ParseInteger(text), out);
    case TypeId::kInt:
      return AppendIfFits<int32_t>(ParseInteger(text), out);
    case TypeId::kLong:
      return AppendIfFits<int64_t>(ParseInteger(text), out);
    case TypeId::kFloat:
      return AppendIfFits<float>(ParseSpecial(text), out) ||
             AppendIfFits<float>(ParseFloat(text), out);
    case TypeId::kDouble:
      return AppendIfFits<double>(ParseSpecial(text), out) ||
             AppendIfFits<double>(ParseDouble(text), out);
    case TypeId::kDecimal: {
      const std::optional<Int128> number = ParseDecimal(text, type.precision(), type.scale());
      return type.layout() == Layout::kInt64 ? AppendIfFits<int64_t>(number, out)
                                             : AppendIfFits<Int128>(number, out);
    }
    case TypeId::kDate:
      return AppendIfFits<int32_t>(ParseDay(text), out);
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return AppendIfFits<int64_t>(ParseMoment(text, type.is(TypeId::kTimestamp)), out);
    case TypeId::kYearMonthInterval:
      return AppendIfFits<int32_t>(ParseInterval(text, type), out);
    case TypeId::kDayTimeInterval:
      return AppendIfFits<int64_t>(ParseInterval(text, type), out);
    case TypeId::kNull:
      out.AppendNull();
      return true;
    default:
      return false;
  }
}

void ValueFormat::Print(const Vector& values, int row, std::string& out) const {
  const Type& type = values.type();
  if (type.is(TypeId::kVariant))
    return VariantToJson(Variant(values.At<Text>(row).view()), zone_, out);
  if (type.layout() == Layout::kText) {
    out += values.At<Text>(row).view();
    return;
  }
  if (type.is(TypeId::kFloat)) return PrintFloat(values.At<float>(row), out);
  if (type.is(TypeId::kDouble)) return PrintDouble(values.At<double>(row), out);
  const Int128 wide = VisitLayout(type.layout(), [&]<class T>(T) -> Int128 {
    if constexpr (IntegerElement<T>) return values.At<T>(row);
    return 0;
  });
  const auto number = static_cast<int64_t>(wide);
  switch (type.id()) {
    case TypeId::kBoolean:
      out += number != 0 ? "true" : "false";
      return;
    case TypeId::kDecimal:
      return PrintDecimal(wide, type.scale(), out);
    case TypeId::kDate:
      return date_ ? date_->Print(number * kMicrosPerDay, TimeZone(), out)
                   : PrintDate(static_cast<int32_t>(number), out);
    case TypeId::kTimestamp:
      return timestamp_ ? timestamp_->Print(number, zone_, out)
                        : PrintTimestamp(zone_.ToLocal(number), out);
    case TypeId::kTimestampNtz:
      return timestamp_ntz_ ? timestamp_ntz_->Print(number, TimeZone(), out)
                            : PrintTimestamp(number, out);
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      return PrintInterval(number, type, out);
    case TypeId::kCalendarInterval:
      return PrintValue(values, row, zone_, "", out);
    default:
      return PrintInteger(wide, out);
  }
}

std::optional<Type> ValueFormat::InferTimestamp(std::string_view text) const {
  if (timestamp_             ? timestamp_->Parse(text)
      : StartsWithDate(text) ? ParseTimestamp(text)
                             : std::nullopt) {
    return TypeId::kTimestamp;
  }
  if (timestamp_ntz_ && timestamp_ntz_->Parse(text)) return TypeId::kTimestampNtz;
  return std::nullopt;
}

Type ValueFormat::Infer(std::string_view text, bool drops_zeros) const {
  const std::string_view trimmed = TrimBlanks(text);
  if (const std::optional<Type> number = InferNumber(trimmed, drops_zeros)) return *number;
  if (ParseSpecial(text)) return TypeId::kDouble;
  const bool may_be_date = date_ || (text.size() == kDateLength && StartsWithDate(text));
  if (prefers_date_ && may_be_date && ParseDay(text)) return TypeId::kDate;
  if (const std::optional<Type> timestamp = InferTimestamp(text)) return *timestamp;
  return ParseTrueOrFalse(text) ? TypeId::kBoolean : TypeId::kString;
}

std::optional<Type> InferNumber(std::string_view text, bool drops_zeros) {
  std::string_view rest = text;
  Skip(rest, "-");
  const bool starts_with_zero = rest.starts_with('0');
  const size_t digits = SkipDigits(rest);
  if (digits > 1 && starts_with_zero && !drops_zeros) return std::nullopt;
  if (digits > 0 && rest.empty()) {
    if (digits <= std::numeric_limits<int32_t>::digits10) return TypeId::kInt;
    if (const std::optional<int64_t> number = ParseInteger(text)) {
      return *number == static_cast<int32_t>(*number) ? TypeId::kInt : TypeId::kLong;
    }
    if (digits > Type::kMaxPrecision) return TypeId::kDouble;
    return Type::Decimal(static_cast<int>(digits), 0);
  }
  if (digits + (Skip(rest, ".") ? SkipDigits(rest) : 0) == 0) return std::nullopt;
  if (Skip(rest, "eE")) {
    Skip(rest, "+-");
    if (SkipDigits(rest) == 0) return std::nullopt;
  }
  return rest.empty() ? std::optional<Type>(TypeId::kDouble) : std::nullopt;
}

Type WiderType(const Type& a, const Type& b) {
  if (a.id() > b.id()) return WiderType(b, a);
  if (a == b || a.is(TypeId::kNull)) return b;
  if (a.id() >= TypeId::kDate && b.id() <= TypeId::kTimestampNtz) {
    return a.is(TypeId::kDate) ? b : a;
  }
  if (!a.is_numeric() || !b.is_numeric()) return TypeId::kString;
  if (a.is_floating() || b.is_floating()) return TypeId::kDouble;
  if (!b.is(TypeId::kDecimal)) return b;
  const int scale = std::max(a.is(TypeId::kDecimal) ? a.scale() : 0, b.scale());
  const int precision = std::max(WholeDigits(a), WholeDigits(b)) + scale;
  return precision > Type::kMaxPrecision ? TypeId::kDouble : Type::Decimal(precision, scale);
}

}  // namespace minispark::sql
