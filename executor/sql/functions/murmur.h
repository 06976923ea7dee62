#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

namespace minispark::sql {

// Spark's 32-bit Murmur3. It differs from the usual one after the last whole word: it mixes in each
// remaining byte as a word of its own, with its sign.
inline uint32_t Murmur3(std::string_view bytes, uint32_t hash) {
  for (size_t at = 0; at < bytes.size();) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    auto word = static_cast<uint32_t>(static_cast<int8_t>(bytes[at]));
    const bool whole = at + sizeof word <= bytes.size();
    if (whole) std::memcpy(&word, &bytes[at], sizeof word);
    at += whole ? sizeof word : 1;
    hash = std::rotl(hash ^ std::rotl(word * 0xCC9E2D51, 15) * 0x1B873593, 13) * 5 + 0xE6546B64;
  }
  hash ^= bytes.size();
  hash = (hash ^ hash >> 16) * 0x85EBCA6B;
  hash = (hash ^ hash >> 13) * 0xC2B2AE35;
  return hash ^ hash >> 16;
}

}  // namespace minispark::sql
