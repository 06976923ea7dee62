#include "executor/sql/functions/utf8.h"

#include <bit>
#include <cstring>

#include "common/serialization/bytes.h"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace minispark::sql {

bool IsAscii(std::string_view text) {
  uint8_t bits = 0;
  for (const char byte : text) bits |= byte;
  return bits < 0x80;
}

int32_t CountChars(std::string_view text) {
  if (IsAscii(text)) return static_cast<int32_t>(text.size());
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

}  // namespace minispark::sql
