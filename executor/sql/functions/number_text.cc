#include <fast_float/fast_float.h>

#include <charconv>
#include <cmath>

#include "common/letters.h"
#include "executor/sql/functions/decimal.h"
#include "executor/sql/functions/scanner.h"
#include "executor/sql/functions/text_conversion.h"

namespace minispark::sql {
namespace {

template <class T>
std::optional<T> ParseFloating(std::string_view text) {
  Scanner in{TrimBlanks(text)};
  const T sign = in.TakeSign() ? -1 : 1;
  if (!in.at_digit() && !in.rest.starts_with('.')) {
    if (SameLetters(in.rest, "nan")) return std::numeric_limits<T>::quiet_NaN();
    if (!SameLetters(in.rest, "inf") && !SameLetters(in.rest, "infinity")) {
      return std::nullopt;
    }
    return sign * std::numeric_limits<T>::infinity();
  }
  const char suffix = LowerAscii(in.rest.back());
  if (suffix == 'd' || suffix == 'f') in.rest.remove_suffix(1);
  T number = 0;
  const auto [end, error] = fast_float::from_chars(in.rest.begin(), in.rest.end(), number);
  if (error == std::errc::invalid_argument || end != in.rest.end()) return std::nullopt;
  return sign * number;
}

template <class T>
void PrintFloating(T number, std::string& out) {
  if (std::isnan(number)) return void(out += "NaN");
  if (std::isinf(number)) return void(out += number < 0 ? "-Infinity" : "Infinity");
  const T size = std::abs(number);
  const bool plain = size == 0 || (size >= static_cast<T>(1e-3) && size < static_cast<T>(1e7));
  char buffer[40];
  const auto format = plain ? std::chars_format::fixed : std::chars_format::scientific;
  const std::string_view text(buffer, std::to_chars(buffer, std::end(buffer), number, format).ptr);
  const std::string_view digits = text.substr(0, text.find('e'));
  out += digits;
  if (digits.find('.') == std::string_view::npos) out += ".0";
  if (plain) return;
  out += 'E';
  PrintInteger(*ParseInteger(text.substr(digits.size() + 1)), out);
}

}  // namespace

std::string_view TrimBlanks(std::string_view text) {
  const auto is_blank = [](unsigned char letter) { return letter <= ' ' || letter == 0x7F; };
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

std::optional<int64_t> ParseInteger(std::string_view text) {
  Scanner in{TrimBlanks(text)};
  const bool negative = in.TakeSign();
  const std::optional<int64_t> head = in.TakeDigits(1, 18);
  if (!head) return std::nullopt;
  Int128 number = *head;
  while (in.at_digit() && FitsInt64(number)) number = number * 10 + *in.TakeDigits(1, 1);
  if (negative) number = -number;
  if (!in.done() || !FitsInt64(number)) return std::nullopt;
  return static_cast<int64_t>(number);
}

std::optional<double> ParseDouble(std::string_view text) { return ParseFloating<double>(text); }

std::optional<float> ParseFloat(std::string_view text) { return ParseFloating<float>(text); }

std::optional<Int128> ParseDecimal(std::string_view text, int precision, int scale,
                                   bool* too_large) {
  Scanner in{TrimBlanks(text)};
  const bool negative = in.TakeSign();
  const auto take_run = [&] {
    const char* begin = in.rest.data();
    while (in.at_digit()) in.rest.remove_prefix(1);
    return std::string_view(begin, in.rest.data());
  };
  const std::string_view whole = take_run();
  const std::string_view fraction = in.Take('.') ? take_run() : "";
  int64_t exponent = 0;
  if (in.TakeWord("e")) {
    const bool tiny = in.TakeSign();
    const std::optional<int64_t> size = in.TakeDigits(1, 10);
    if (!size) return std::nullopt;
    exponent = tiny ? -*size : *size;
  }
  const int64_t count = std::ssize(whole) + std::ssize(fraction);
  if (count == 0 || !in.done()) return std::nullopt;

  const auto digit = [&](int64_t i) {
    if (i < 0 || i >= count) return 0;
    return (i < std::ssize(whole) ? whole[i] : fraction[i - whole.size()]) - '0';
  };
  const int64_t kept = std::ssize(whole) + exponent + scale;
  Int128 digits = 0;
  bool fits = true;
  for (int64_t i = 0; fits && i < kept && (i < count || digits != 0); ++i) {
    fits = digits < kPowersOfTen[precision - 1];
    if (fits) digits = digits * 10 + digit(i);
  }
  digits += digit(kept) >= 5;
  if (fits && FitsPrecision(digits, precision)) return negative ? -digits : digits;
  if (too_large != nullptr) *too_large = true;
  return std::nullopt;
}

std::optional<bool> ParseBoolean(std::string_view text) {
  text = TrimBlanks(text);
  for (const std::string_view word : {"true", "t", "yes", "y", "1"}) {
    if (SameLetters(text, word)) return true;
  }
  for (const std::string_view word : {"false", "f", "no", "n", "0"}) {
    if (SameLetters(text, word)) return false;
  }
  return std::nullopt;
}

void PrintPadded(uint64_t number, size_t width, std::string& out) {
  char buffer[20];
  const size_t size = std::to_chars(buffer, std::end(buffer), number).ptr - buffer;
  if (size < width) out.append(width - size, '0');
  out.append(buffer, size);
}

void PrintHex(std::string_view bytes, std::string_view digits, std::string& out) {
  out.resize(out.size() + 2 * bytes.size());
  char* next = out.data() + out.size() - 2 * bytes.size();
  for (const uint8_t byte : bytes) {
    *next++ = digits[byte >> 4];
    *next++ = digits[byte & 15];
  }
}

void PrintInteger(Int128 number, std::string& out) {
  if (number < 0) out += '-';
  const UInt128 size = number < 0 ? -static_cast<UInt128>(number) : number;
  if (size >> 64 == 0) return PrintPadded(static_cast<uint64_t>(size), 1, out);
  PrintPadded(static_cast<uint64_t>(size / kPowersOfTen[19]), 1, out);
  PrintPadded(static_cast<uint64_t>(size % kPowersOfTen[19]), 19, out);
}

void PrintDouble(double number, std::string& out) { PrintFloating(number, out); }

void PrintFloat(float number, std::string& out) { PrintFloating(number, out); }

void PrintDecimal(Int128 unscaled, int scale, std::string& out) {
  const size_t first_digit = out.size() + (unscaled < 0);
  PrintInteger(unscaled, out);
  if (scale == 0) return;
  const size_t digits = out.size() - first_digit;
  if (digits <= scale) out.insert(first_digit, scale + 1 - digits, '0');
  out.insert(out.size() - scale, 1, '.');
}

}  // namespace minispark::sql
