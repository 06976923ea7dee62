// Strings as characters. A byte that starts no valid sequence counts as one character.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "common/serialization/load.h"

namespace minispark::sql {

// For reading eight bytes at a time.
inline constexpr uint64_t kHighBits = 0x8080'8080'8080'8080;

inline bool IsContinuation(char byte) { return (byte & 0xC0) == 0x80; }

// In bytes, of the character at `at`.
inline size_t CharSize(std::string_view text, size_t at) {
  const auto lead = static_cast<uint8_t>(text[at]);
  const size_t size = lead < 0xC2 ? 1 : lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : lead < 0xF5 ? 4 : 1;
  return std::min(size, text.size() - at);
}

// Removes the first character and gives it.
inline std::string_view TakeChar(std::string_view& text) {
  const std::string_view first = text.substr(0, CharSize(text, 0));
  text.remove_prefix(first.size());
  return first;
}

// The first `count` characters, or as many as there are.
inline std::string_view FirstChars(std::string_view text, int64_t count) {
  size_t at = 0;
  for (; count >= 8 && at + 8 <= text.size() && (LoadAs<uint64_t>(&text[at]) & kHighBits) == 0;
       count -= 8)
    at += 8;
  for (; count > 0 && at < text.size(); --count) at += CharSize(text, at);
  return text.substr(0, at);
}

inline std::string_view SkipChars(std::string_view text, int64_t count) {
  return text.substr(FirstChars(text, count).size());
}

bool IsAscii(std::string_view text);
int32_t CountChars(std::string_view text);
char32_t CodePointOf(std::string_view character);
void AppendCodePoint(char32_t code, std::string& out);

// As std::string_view::find, and faster on short texts.
size_t FindBytes(std::string_view text, std::string_view part);

// Throws for a string longer than any row may be.
void CheckTextSize(int64_t bytes);

// Cut short between characters, and quoted, for a message.
std::string Excerpt(std::string_view text);

}  // namespace minispark::sql
