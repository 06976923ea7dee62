// The small steps that the parsers and printers of values share.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "common/letters.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {

inline bool IsDigit(char letter) { return letter >= '0' && letter <= '9'; }

// Each `Take` moves on only if it finds what it looks for.
struct Scanner {
  bool done() const { return rest.empty(); }
  bool at_digit() const { return !done() && IsDigit(rest[0]); }

  bool Take(char letter) {
    if (!rest.starts_with(letter)) return false;
    rest.remove_prefix(1);
    return true;
  }

  // In any case.
  bool TakeWord(std::string_view word) {
    if (!SameLetters(rest.substr(0, word.size()), word)) return false;
    rest.remove_prefix(word.size());
    return true;
  }

  // Whether there was a minus. It also takes a plus.
  bool TakeSign() { return !Take('+') && Take('-'); }

  // `most` is at most 18.
  std::optional<int64_t> TakeDigits(size_t least, size_t most) {
    int64_t number = 0;
    size_t count = 0;
    for (; count < most && count < rest.size() && IsDigit(rest[count]); ++count) {
      number = number * 10 + (rest[count] - '0');
    }
    if (count < least) return std::nullopt;
    rest.remove_prefix(count);
    return number;
  }

  // The digits after a second's point, as microseconds.
  int64_t TakeFraction(size_t most = -1) {
    int64_t micros = 0;
    for (int64_t weight = kMicrosPerSecond / 10; most > 0 && at_digit(); weight /= 10, --most) {
      micros += *TakeDigits(1, 1) * weight;
    }
    return micros;
  }

  std::string_view rest;
};

// With zeros in front, up to `width` digits.
void PrintPadded(uint64_t number, size_t width, std::string& out);

// `number` is below 100.
inline void WriteTwoDigits(uint32_t number, char* out) {
  out[0] = static_cast<char>('0' + number / 10);
  out[1] = static_cast<char>('0' + number % 10);
}

// The digits of all bases.
inline constexpr std::string_view kUpperDigits = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
inline constexpr std::string_view kLowerDigits = "0123456789abcdefghijklmnopqrstuvwxyz";

// Two of `digits` for each byte.
void PrintHex(std::string_view bytes, std::string_view digits, std::string& out);

}  // namespace minispark::sql
