// The hash of a key. It is the same in every process and for every spelling of an equal key: no
// address, padding or per-process seed goes in.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/serialization/codec.h"

namespace minispark {

// XXH3.
uint64_t Checksum(std::string_view bytes);

namespace internal {

static_assert(std::endian::native == std::endian::little);

inline uint64_t FoldedMultiply(uint64_t a, uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<uint64_t>(product) ^ static_cast<uint64_t>(product >> 64);
}

inline uint64_t HashWord(uint64_t word) {
  return FoldedMultiply(word ^ 0x2D358DCCAA6C78A5, 0x9E3779B97F4A7C15);
}

// Up to 15 bytes in two words, with the length plus one in the last byte: never all zero.
struct ShortText {
  static constexpr size_t kMaxSize = 15;

  // Reads 16 bytes at once unless they cross into the next page, and masks off the excess.
  [[gnu::no_sanitize_address, gnu::no_sanitize_thread]] static ShortText Of(std::string_view text) {
    static constexpr auto kMasks = [] {
      std::array<std::array<uint64_t, 2>, kMaxSize + 1> masks = {};
      for (size_t size = 0; size <= kMaxSize; ++size) {
        for (size_t i = 0; i < size; ++i) masks[size][i / 8] |= uint64_t{0xFF} << (i % 8 * 8);
      }
      return masks;
    }();
    using Unaligned [[gnu::may_alias, gnu::aligned(1)]] = uint64_t;
    const char* data = text.data();
    // Hides the text's true extent, which the compiler would hold against the wide read.
    asm("" : "+r"(data));
    ShortText result;
    if (!text.empty() && reinterpret_cast<uintptr_t>(data) % 4096 <= 4096 - 16) [[likely]] {
      result.low = reinterpret_cast<const Unaligned*>(data)[0] & kMasks[text.size()][0];
      result.high = reinterpret_cast<const Unaligned*>(data)[1] & kMasks[text.size()][1];
    } else {
      result = CopyOf(text);
    }
    result.high |= uint64_t{text.size() + 1} << 56;
    return result;
  }

  static ShortText CopyOf(std::string_view text);

  std::string_view view() const { return {reinterpret_cast<const char*>(this), (high >> 56) - 1}; }
  uint64_t Hash() const { return HashWord(low + FoldedMultiply(high, 0xD6E8FEB86659FD93)); }

  uint64_t low = 0;
  uint64_t high = 0;
};

// A longer text stands in as 56 bits of its checksum under a last byte that no length has.
inline ShortText DigestOfLongText(std::string_view text) {
  return {0, Checksum(text) | uint64_t{0xFF} << 56};
}

inline uint64_t HashText(std::string_view text) {
  return (text.size() <= ShortText::kMaxSize ? ShortText::Of(text) : DigestOfLongText(text)).Hash();
}

// A number's bits. Integers of equal value give equal words, whatever their width.
template <Number T>
uint64_t KeyWord(T key) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<uint64_t>(static_cast<double>(Canonical(key)));
  } else {
    return static_cast<uint64_t>(key);
  }
}

template <Number T>
T KeyFromWord(uint64_t word) {
  if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(std::bit_cast<double>(word));
  } else {
    return static_cast<T>(word);
  }
}

// `scratch` is overwritten.
template <class K>
uint64_t HashKey(const K& key, ByteWriter& scratch) {
  if constexpr (Number<K>) {
    return HashWord(KeyWord(key));
  } else if constexpr (Text<K>) {
    return HashText(key);
  } else {
    scratch.Clear();
    Write<true>(scratch, key);
    return HashText(scratch.view());
  }
}

inline uint32_t PartitionOf(uint64_t hash, uint32_t partitions) {
  return ((hash * 0xBF58476D1CE4E5B9) >> 32) * partitions >> 32;
}

}  // namespace internal
}  // namespace minispark
