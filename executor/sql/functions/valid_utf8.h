// For text that may not be UTF-8 at all.
#pragma once

#include <unicode/utf8.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "executor/sql/functions/utf8.h"

namespace minispark::sql {

// Removes one character and gives it, or removes as much of a broken one as could start a
// character.
inline std::optional<char32_t> TakeValidChar(std::string_view& text) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  int32_t size = 0;
  UChar32 code = 0;
  // NOLINTNEXTLINE(bugprone-inc-dec-in-conditions): within the macro of ICU.
  U8_NEXT(bytes, size, static_cast<int32_t>(text.size()), code);
  text.remove_prefix(size);
  return code >= 0 ? std::optional<char32_t>(code) : std::nullopt;
}

inline bool IsValidUtf8(std::string_view text) {
  if (IsAscii(text)) return true;
  while (!text.empty()) {
    if (!TakeValidChar(text)) return false;
  }
  return true;
}

// The text itself if it is valid. Else a copy in the empty `buffer`, with U+FFFD for each broken
// character.
inline std::string_view Mended(std::string_view text, std::string& buffer) {
  if (IsValidUtf8(text)) return text;
  while (!text.empty()) {
    const char* start = text.data();
    buffer += TakeValidChar(text) ? std::string_view(start, text.data()) : "\uFFFD";
  }
  return buffer;
}

}  // namespace minispark::sql
