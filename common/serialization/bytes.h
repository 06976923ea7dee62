#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string_view>
#include <utility>

namespace minispark {

// No row, line or key may be larger.
inline constexpr size_t kMaxRowBytes = size_t{1} << 30;
[[noreturn]] void ThrowRowTooLarge();

// memcpy, with short lengths handled inline.
inline void CopyBytes(char* to, const char* from, size_t size) {
  if (size > 16) {
    std::memcpy(to, from, size);
  } else if (size >= 8) {
    std::memcpy(to, from, 8);
    std::memcpy(to + size - 8, from + size - 8, 8);
  } else if (size >= 4) {
    std::memcpy(to, from, 4);
    std::memcpy(to + size - 4, from + size - 4, 4);
  } else if (size > 0) {
    to[0] = from[0];
    to[size / 2] = from[size / 2];
    to[size - 1] = from[size - 1];
  }
}

// A growing buffer of bytes. Unlike std::string, it never fills what it reserves.
class ByteWriter {
 public:
  ByteWriter() = default;
  ByteWriter(ByteWriter&& other) noexcept { *this = std::move(other); }
  ByteWriter& operator=(ByteWriter&& other) noexcept {
    std::swap(begin_, other.begin_);
    std::swap(next_, other.next_);
    std::swap(end_, other.end_);
    return *this;
  }
  ~ByteWriter() { std::free(begin_); }

  // Room for `size` more bytes. `Advance` makes those that were written count.
  char* Reserve(size_t size) {
    if (static_cast<size_t>(end_ - next_) < size) [[unlikely]] {
      Grow(size);
    }
    return next_;
  }
  void Advance(size_t size) { next_ += size; }

  void Append(std::string_view bytes) {
    CopyBytes(Reserve(bytes.size()), bytes.data(), bytes.size());
    next_ += bytes.size();
  }

  template <class T>
  void Put(const T& value) {
    std::memcpy(Reserve(sizeof value), &value, sizeof value);
    next_ += sizeof value;
  }

  void PutVarint(uint64_t value) {
    char* out = Reserve(10);
    for (; value >= 0x80; value >>= 7) *out++ = static_cast<char>(value | 0x80);
    *out++ = static_cast<char>(value);
    next_ = out;
  }

  // The length, then the bytes.
  void PutText(std::string_view text) {
    PutVarint(text.size());
    Append(text);
  }

  void Truncate(size_t size) { next_ = begin_ + size; }
  void Clear() { next_ = begin_; }

  char* data() const { return begin_; }
  size_t size() const { return next_ - begin_; }
  size_t capacity() const { return end_ - begin_; }
  bool empty() const { return next_ == begin_; }
  std::string_view view() const { return {begin_, size()}; }

 private:
  void Grow(size_t more);

  char* begin_ = nullptr;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

[[noreturn]] void ThrowTruncated();

// Reads what a ByteWriter wrote. Throws rather than pass the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes = {}) : next_(bytes.begin()), end_(bytes.end()) {}

  std::string_view Take(size_t size) {
    if (remaining() < size) [[unlikely]] {
      ThrowTruncated();
    }
    return {std::exchange(next_, next_ + size), size};
  }

  template <class T>
  T Get() {
    T value;
    std::memcpy(&value, Take(sizeof value).data(), sizeof value);
    return value;
  }

  uint64_t GetVarint() {
    uint64_t byte = Get<uint8_t>();
    if (byte < 0x80) [[likely]] {
      return byte;
    }
    uint64_t value = byte & 0x7F;
    for (int shift = 7; byte >= 0x80; shift += 7) {
      if (shift > 63) ThrowTruncated();
      byte = Get<uint8_t>();
      value |= (byte & 0x7F) << shift;
    }
    return value;
  }

  std::string_view GetText() { return Take(GetVarint()); }

  const char* position() const { return next_; }
  size_t remaining() const { return end_ - next_; }
  bool empty() const { return next_ == end_; }

 private:
  const char* next_;
  const char* end_;
};

}  // namespace minispark
