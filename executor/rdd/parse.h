// Helpers that take a line apart in user functions.
#pragma once

#include <fast_float/fast_float.h>

#include <charconv>
#include <string_view>

#include "common/serialization/hash.h"

namespace minispark {
namespace internal {

[[noreturn]] void ThrowNotANumber(std::string_view text, bool whole, std::errc why);

// One to eight digits at once, with no branch on their number. Negative for any other text.
inline int32_t ParseFewDigits(std::string_view text) {
  if (text.size() - 1 >= 8) return -1;
  constexpr uint64_t kEachByte = 0x0101010101010101;
  // Leading zeros are shifted in.
  uint64_t digits = (ShortText::Of(text).low ^ '0' * kEachByte) << (64 - 8 * text.size());
  if (((digits | (digits + 6 * kEachByte)) & 0xF0 * kEachByte) != 0) return -1;
  digits = (digits * 10 + (digits >> 8)) & 0x00FF00FF00FF00FF;
  digits = (digits * 100 + (digits >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<int32_t>(digits * 10'000 + (digits >> 32));
}

template <class Number>
Number ParseAny(std::string_view text) {
  Number number = 0;
  const bool plus = text.starts_with('+') && !text.starts_with("+-");
  std::from_chars_result result = {};
  if constexpr (std::is_floating_point_v<Number>) {
    const auto parsed = fast_float::from_chars(text.begin() + plus, text.end(), number);
    result = {parsed.ptr, parsed.ec};
  } else {
    result = std::from_chars(text.begin() + plus, text.end(), number);
  }
  if (result.ec != std::errc() || result.ptr != text.end()) [[unlikely]] {
    ThrowNotANumber(text, std::is_integral_v<Number>, result.ec);
  }
  return number;
}

}  // namespace internal

// The number that the text spells, with nothing before or after it. Throws an Error that quotes the
// text otherwise.
template <class Number>
Number Parse(std::string_view text) {
  if constexpr (std::is_integral_v<Number> && sizeof(Number) >= sizeof(int32_t)) {
    if (const int32_t number = internal::ParseFewDigits(text); number >= 0) return number;
  }
  return internal::ParseAny<Number>(text);
}

// What comes before and after the first `separator`. Without one, the text and an empty view.
inline std::pair<std::string_view, std::string_view> SplitOnce(std::string_view text,
                                                               char separator) {
  const size_t at = text.find(separator);
  if (at == std::string_view::npos) return {text, text.substr(text.size())};
  return {text.substr(0, at), text.substr(at + 1)};
}

}  // namespace minispark
