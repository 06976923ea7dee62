#pragma once

#include <iterator>

#include "common/serialization/codec.h"

namespace minispark {
namespace internal {

inline constexpr size_t kPageDropInterval = 1 << 20;

// If `position` is in a group that is mapped from disk, lets go of the pages just before it.
void DropPagesBehind(const char* position);

}  // namespace internal

// The values of one key, in the order of the input. It is a view, like std::string_view: cheap to
// copy, valid for as long as its row, and a std::vector once collected. Values are decoded as they
// are read, any number of times, so a group may be larger than memory.
template <class T>
class Group {
 public:
  using value_type = T;

  class iterator {
   public:
    using iterator_category = std::forward_iterator_tag;
    using value_type = T;
    using difference_type = std::ptrdiff_t;
    using reference = std::conditional_t<std::same_as<T, std::string>, GroupText, T>;
    using pointer = const reference*;

    iterator() = default;
    iterator(size_t count, std::string_view bytes)
        : left_(count),
          in_(bytes),
          drop_at_(bytes.data() + std::min(bytes.size(), internal::kPageDropInterval)) {
      if (left_ > 0) internal::Read(in_, value_);
    }

    // By value, since algorithms keep one iterator's value while they advance another.
    reference operator*() const { return value_; }
    pointer operator->() const { return &value_; }
    bool operator==(const iterator& other) const { return left_ == other.left_; }

    [[gnu::always_inline]] iterator& operator++() {
      if (--left_ == 0) return *this;
      internal::Read(in_, value_);
      if (in_.position() > drop_at_) [[unlikely]] {
        internal::DropPagesBehind(in_.position());
        drop_at_ = in_.position() + std::min(in_.remaining(), internal::kPageDropInterval);
      }
      return *this;
    }
    iterator operator++(int) { return std::exchange(*this, ++iterator(*this)); }

   private:
    size_t left_ = 0;
    ByteReader in_;
    const char* drop_at_ = nullptr;
    reference value_{};
  };

  Group() = default;
  Group(size_t count, std::string_view bytes) : count_(count), bytes_(bytes) {}

  iterator begin() const { return {count_, bytes_}; }
  iterator end() const { return {}; }
  size_t size() const { return count_; }
  bool empty() const { return count_ == 0; }
  const std::string_view& bytes() const { return bytes_; }

 private:
  size_t count_ = 0;
  std::string_view bytes_;
};

}  // namespace minispark
