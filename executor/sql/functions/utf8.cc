#include "executor/sql/functions/utf8.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "common/serialization/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace minispark::sql {
namespace {

// Nullopt unless the bytes that continue a character are just those that their lead bytes announce.
// It is for a text of at least eight bytes.
std::optional<int32_t> CountRegularChars(std::string_view text) {
  static_assert(std::endian::native == std::endian::little);
  constexpr uint64_t kLowBits = kHighBits >> 7;
  int32_t count = static_cast<int32_t>(text.size());
  uint64_t announced = 0;
  uint64_t trouble = 0;
  for (size_t at = 0; at < text.size(); at += 8) {
    const size_t from = std::min(at, text.size() - 8);
    const uint64_t word = LoadAs<uint64_t>(&text[from]) >> 8 * (at - from);
    // Each mask has the high bit of the bytes that it is about.
    const uint64_t continuations = word & ~(word << 1) & kHighBits;
    const uint64_t leads = word & word << 1 & kHighBits;
    const uint64_t of_three = leads & word << 2;
    const uint64_t of_four = of_three & word << 3;
    const uint64_t below_c2 = leads & ~((word & 0x3E * kLowBits) + 0x7F * kLowBits);
    const uint64_t above_f3 = of_four & (word << 4 | word << 5);
    announced |= leads << 8 | of_three << 16 | of_four << 24;
    trouble |= (announced ^ continuations) | below_c2 | above_f3;
    announced = leads >> 56 | of_three >> 48 | of_four >> 40;
    count -= std::popcount(continuations);
  }
  return trouble == 0 ? std::optional(count) : std::nullopt;
}

}  // namespace

bool IsAscii(std::string_view text) {
  if (text.size() < 8) return std::ranges::all_of(text, [](uint8_t byte) { return byte < 0x80; });
  uint64_t bits = LoadAs<uint64_t>(text.end() - 8);
  for (size_t at = 0; at + 8 < text.size(); at += 8) bits |= LoadAs<uint64_t>(&text[at]);
  return (bits & kHighBits) == 0;
}

int32_t CountChars(std::string_view text) {
  if (IsAscii(text)) return static_cast<int32_t>(text.size());
  if (const auto count = text.size() < 8 ? std::nullopt : CountRegularChars(text)) return *count;
  int32_t count = 0;
  for (size_t at = 0; at < text.size(); at += CharSize(text, at)) ++count;
  return count;
}

char32_t CodePointOf(std::string_view character) {
  char32_t code = static_cast<uint8_t>(character[0]);
  if (character.size() == 1) return code < 0x80 ? code : 0xFFFD;
  code &= 0x7F >> character.size();
  for (const char byte : character.substr(1)) code = code << 6 | (byte & 0x3F);
  return code;
}

void AppendCodePoint(char32_t code, std::string& out) {
  const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out += static_cast<char>(more == 0 ? code : 0xFF80 >> more | code >> 6 * more);
  for (int i = more - 1; i >= 0; --i) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
}

size_t FindBytes(std::string_view text, std::string_view part) {
#ifdef __SSE2__
  // Tests 16 places at a time for three of the part's bytes, and branches only once for every 64.
  // Blocks that would pass the end overlap the ones before them.
  constexpr size_t kBlock = sizeof(__m128i);
  if (part.size() >= 2 && text.size() >= part.size() - 1 + kBlock) {
    const size_t last_block = text.size() - (part.size() - 1) - kBlock;
    const auto matches = [&](size_t at, size_t offset) {
      return _mm_cmpeq_epi8(_mm_loadu_si128(reinterpret_cast<const __m128i*>(&text[at + offset])),
                            _mm_set1_epi8(part[offset]));
    };
    for (size_t first = 0;; first = std::min(first + 4 * kBlock, last_block)) {
      uint64_t places = 0;
      for (size_t i = 0; i < 4; ++i) {
        const size_t at = std::min(first + i * kBlock, last_block);
        const __m128i all =
            matches(at, 0) & matches(at, part.size() / 2) & matches(at, part.size() - 1);
        places |= static_cast<uint64_t>(_mm_movemask_epi8(all)) << (at - first);
      }
      for (; places != 0; places &= places - 1) {
        const size_t place = first + std::countr_zero(places);
        if (std::memcmp(&text[place], part.data(), part.size()) == 0) return place;
      }
      if (first + 3 * kBlock >= last_block) return std::string_view::npos;
    }
  }
#endif
  return text.find(part);
}

void CheckTextSize(int64_t bytes) {
  if (bytes > static_cast<int64_t>(kMaxRowBytes)) ThrowRowTooLarge();
}

std::string Excerpt(std::string_view text) {
  size_t size = std::min<size_t>(text.size(), 100);
  while (size > 0 && size < text.size() && IsContinuation(text[size])) --size;
  return "'" + std::string(text.substr(0, size)) + (size < text.size() ? "...'" : "'");
}

}  // namespace minispark::sql
