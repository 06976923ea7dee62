#include "executor/sql/formats/csv/numbers.h"

#include <absl/strings/ascii.h>

#include <algorithm>

namespace minispark::sql {

DecimalMark MarkOfLocale(const Options& options) {
  constexpr std::string_view kLanguagesWithComma =
      " af az be bg bs ca cs da de el es et eu fi fr gl hr hu hy id is it ka kk lt lv mk nb nl nn "
      "no pl pt ro ru sk sl sq sr sv tr uk uz vi ";
  constexpr std::string_view kRegionsWithPoint =
      " de-ch de-li it-ch es-mx es-us es-pe es-gt es-do ";
  std::string locale = absl::AsciiStrToLower(options.Get("locale"));
  if (locale.empty()) return DecimalMark::kUnknown;
  std::ranges::replace(locale, '_', '-');
  const auto is_among = [](std::string_view list, const std::string& name) {
    return list.find(" " + name + " ") != std::string_view::npos;
  };
  return is_among(kLanguagesWithComma, locale.substr(0, locale.find('-'))) &&
                 !is_among(kRegionsWithPoint, locale)
             ? DecimalMark::kComma
             : DecimalMark::kPoint;
}

std::optional<std::string> PlainNumber(std::string_view text, DecimalMark mark) {
  constexpr size_t kGroup = sizeof ",000" - 1;
  const char point = mark == DecimalMark::kComma ? ',' : '.';
  const char group = mark == DecimalMark::kComma ? '.' : ',';
  std::string plain(TrimBlanks(text));
  const size_t sign = plain.starts_with('-') ? 1 : 0;
  size_t whole_end = std::min(plain.size(), plain.find(point));
  if (whole_end < plain.size()) plain[whole_end] = '.';
  if (plain.find(group) < whole_end) {
    for (; whole_end > sign + kGroup && plain[whole_end - kGroup] == group; whole_end -= kGroup) {
      if (!std::all_of(&plain[whole_end - kGroup + 1], &plain[whole_end], absl::ascii_isdigit))
        break;
      plain.erase(whole_end - kGroup, 1);
    }
    if (whole_end >= sign + kGroup || plain[sign] == '0' || plain.find(group) < whole_end) {
      return std::nullopt;
    }
  }
  if (!InferNumber(plain, /*drops_zeros=*/true)) return std::nullopt;
  return plain;
}

bool ParseLocalNumber(std::string_view text, DecimalMark mark, const ValueFormat& format,
                      VectorBuilder& out) {
  if (mark != DecimalMark::kComma && format.Parse(text, out)) return true;
  const std::optional<std::string> plain = PlainNumber(text, mark);
  return plain && format.Parse(*plain, out);
}

DecimalMark MarkOfNumber(std::string_view text) {
  if (text.find_first_of(",.") == std::string_view::npos) return DecimalMark::kUnknown;
  const bool with_point = PlainNumber(text, DecimalMark::kPoint).has_value();
  if (with_point == PlainNumber(text, DecimalMark::kComma).has_value())
    return DecimalMark::kUnknown;
  return with_point ? DecimalMark::kPoint : DecimalMark::kComma;
}

}  // namespace minispark::sql
