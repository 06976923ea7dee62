#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>

#ifdef __SSE2__
#include <emmintrin.h>

#include "common/serialization/load.h"
#endif

namespace minispark::sql {

// The compiler turns operations on it into those of the machine's vectors.
using ByteVector = uint8_t __attribute__((vector_size(16)));

// For the result of a comparison. Its size if no byte is set.
template <class Mask>
unsigned FirstSet(Mask mask) {
#ifdef __SSE2__
  return std::countr_zero(_mm_movemask_epi8(std::bit_cast<__m128i>(mask)) | 1U << sizeof mask);
#else
  static_assert(std::endian::native == std::endian::little);
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(mask);
  return (low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(high)) / 8;
#endif
}

// The first byte that matches, or else `end`. `matches` takes both a uint8_t and a ByteVector, so
// it joins its comparisons with `|` and `&`.
template <class Matches>
[[gnu::always_inline]] inline const char* FindByte(const char* at, const char* end,
                                                   Matches matches) {
  for (; end - at >= std::ptrdiff_t{sizeof(ByteVector)}; at += sizeof(ByteVector)) {
    const unsigned first = FirstSet(matches(LoadAs<ByteVector>(at)));
    if (first < sizeof(ByteVector)) return at + first;
  }
  while (at < end && !matches(static_cast<uint8_t>(*at))) ++at;
  return at;
}

}  // namespace minispark::sql
