#include "common/units.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_format.h>

#include <array>
#include <charconv>
#include <cmath>

namespace minispark {

std::optional<int64_t> ParseBytes(std::string_view text, int64_t default_unit) {
  double number = 0;
  const auto [rest, error] =
      std::from_chars(text.begin(), text.end(), number, std::chars_format::fixed);
  if (error != std::errc()) return std::nullopt;
  const std::string suffix = absl::AsciiStrToLower(std::string(rest, text.end()));
  double unit = suffix.empty() ? default_unit : suffix == "b" ? 1 : 0;
  double scale = kKiB;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    if (suffix == prefix || suffix == prefix + "b" || suffix == prefix + "ib") unit = scale;
    scale *= kKiB;
  }
  const double bytes = number * unit;
  if (unit == 0 || !(bytes >= 0 && bytes < 0x1p62)) return std::nullopt;
  return std::llround(bytes);
}

std::string FormatBytes(int64_t bytes) {
  if (bytes < kKiB) return absl::StrFormat("%d B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB"};
  double value = static_cast<double>(bytes) / kKiB;
  size_t unit = 0;
  for (; value >= kKiB && unit + 1 < kUnits.size(); ++unit) value /= kKiB;
  return absl::StrFormat("%.1f %s", value, kUnits[unit]);
}

std::string FormatMicros(int64_t micros) {
  if (micros < 10'000) return absl::StrFormat("%.1f ms", micros / 1e3);
  if (micros < 1'000'000) return absl::StrFormat("%d ms", micros / 1000);
  if (micros < 120'000'000) return absl::StrFormat("%.1f s", micros / 1e6);
  return absl::StrFormat("%.1f min", micros / 60e6);
}

std::string Plural(int64_t count, std::string_view noun) {
  return absl::StrFormat("%d %s%s", count, noun, count == 1 ? "" : "s");
}

}  // namespace minispark
