// The forms in which a hash table holds keys.
#pragma once

#include "common/serialization/hash.h"

namespace minispark::internal {

// A number. All zero marks an empty slot.
struct WordKey {
  // Moves the one key that looks empty from zero to a number that hardly occurs.
  static constexpr uint64_t kBias = 0x8E3779B97F4A7C15;

  bool empty() const { return biased == 0; }
  uint64_t word() const { return biased ^ kBias; }
  uint64_t Hash() const { return HashWord(word()); }

  uint64_t biased = 0;
};

// Any other key, as bytes: up to 15 inline, else as a digest and a pointer to the length and the
// bytes.
struct BytesKey : ShortText {
  bool empty() const { return high == 0; }
  bool is_long() const { return high >> 56 == 0xFF; }
  uint64_t Hash() const { return ShortText{is_long() ? 0 : low, high}.Hash(); }

  // The start of a stored key's bytes.
  void Prefetch() const {
    if (!is_long()) return;
    __builtin_prefetch(std::bit_cast<const char*>(low));
    __builtin_prefetch(std::bit_cast<const char*>(low) + 64);
  }

  std::string_view bytes() const {
    if (!is_long()) return view();
    const auto* stored = std::bit_cast<const char*>(low);
    return {stored + sizeof(uint32_t), ByteReader({stored, sizeof(uint32_t)}).Get<uint32_t>()};
  }
};

// Operators by key give their keys by rising rank, whether they spill or not. That makes the order
// of every RDD repeatable, which sampling, zipping and recovery rely on.
inline uint64_t RankOfWord(uint64_t word) {
  return word ^ uint64_t { 1 } << 63;
}

// The key under which a spill is sorted: the rank, then the key unless the rank is all of it.
template <class K>
class SpillKeys {
 public:
  // Valid until the next call.
  std::string_view Encode(const K& key) {
    uint64_t rank = 0;
    if constexpr (Number<K>) {
      rank = RankOfWord(KeyWord(key));
    } else {
      rank = HashKey(key, bytes_);
    }
    bytes_.Clear();
    bytes_.Put(__builtin_bswap64(rank));
    if constexpr (!Number<K>) Write<true>(bytes_, key);
    return bytes_.view();
  }

  static K Decode(std::string_view bytes) {
    ByteReader in(bytes);
    const uint64_t rank = __builtin_bswap64(in.Get<uint64_t>());
    if constexpr (Number<K>) {
      return KeyFromWord<K>(RankOfWord(rank));
    } else {
      return Read<K>(in);
    }
  }

 private:
  ByteWriter bytes_;
};

}  // namespace minispark::internal
