#pragma once

#include <compare>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "common/serialization/bytes.h"

namespace minispark::sql {

// A string or binary value in 16 bytes. A short one lies within, padded with zeros. A longer one
// has its first four bytes here, and points to them all.
class Text {
 public:
  static constexpr size_t kInlineBytes = 12;

  // Value-initialize it, as `Text{}`, for the empty text.
  Text() = default;
  // Unless they are few, the bytes are not copied.
  explicit Text(std::string_view bytes) : words_{bytes.size(), 0} {
    if (bytes.size() <= kInlineBytes) {
      CopyBytes(reinterpret_cast<char*>(words_) + 4, bytes.data(), bytes.size());
    } else {
      *this = OfPadded(bytes.data(), bytes.size());
    }
  }

  // Much faster, for where 12 bytes from `data` on may be read whatever the size.
  static Text OfPadded(const char* data, uint32_t size) {
    uint32_t head = 0;
    uint64_t tail = 0;
    std::memcpy(&head, data, sizeof head);
    std::memcpy(&tail, data + sizeof head, sizeof tail);
    if (size < 4) head &= (uint32_t{1} << (8 * size)) - 1;
    if (size < kInlineBytes) tail &= size <= 4 ? 0 : (uint64_t{1} << (8 * (size - 4))) - 1;
    Text text;
    text.words_[0] = size | uint64_t{head} << 32;
    text.words_[1] = size <= kInlineBytes ? tail : reinterpret_cast<uintptr_t>(data);
    return text;
  }

  uint32_t size() const { return static_cast<uint32_t>(words_[0]); }
  bool is_inline() const { return size() <= kInlineBytes; }
  // May point into this object.
  const char* data() const {
    // The second word is the rest of a short text, or the address of a long one.
    return is_inline() ? reinterpret_cast<const char*>(words_) + 4
                       : reinterpret_cast<const char*>(words_[1]);  // NOLINT(*-int-to-ptr)
  }
  std::string_view view() const { return {data(), size()}; }

  // Together they identify an inline text.
  uint64_t low_word() const { return words_[0]; }
  uint64_t high_word() const { return words_[1]; }

  bool operator==(const Text& other) const {
    if (words_[0] != other.words_[0]) return false;
    return words_[1] == other.words_[1] ||
           (!is_inline() && std::memcmp(data(), other.data(), size()) == 0);
  }
  // By unsigned bytes.
  std::strong_ordering operator<=>(const Text& other) const {
    const uint32_t head = __builtin_bswap32(words_[0] >> 32);
    const uint32_t other_head = __builtin_bswap32(other.words_[0] >> 32);
    if (head != other_head) return head <=> other_head;
    if (!is_inline() || !other.is_inline()) return view() <=> other.view();
    if (words_[1] == other.words_[1]) return size() <=> other.size();
    return __builtin_bswap64(words_[1]) <=> __builtin_bswap64(other.words_[1]);
  }

 private:
  uint64_t words_[2];
};

}  // namespace minispark::sql
