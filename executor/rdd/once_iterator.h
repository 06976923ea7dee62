#pragma once

#include <iterator>
#include <optional>

#include "common/error.h"

namespace minispark::internal {

[[noreturn]] inline void ThrowReadTwice() {
  throw PermanentError(
      "These rows are a stream, and have been read to their end. To go over them again, as "
      "std::max_element does, copy them into a std::vector first.");
}

// The iterator of a range that is read once. The range has `const T* current()`, which is null at
// the end, and `Advance()`.
template <class Range, class T>
class OnceIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = T;
  using difference_type = std::ptrdiff_t;
  using pointer = const T*;
  using reference = const T&;

  OnceIterator() = default;
  explicit OnceIterator(Range* range) : range_(range) {}

  const T& operator*() const {
    if (AtEnd()) ThrowReadTwice();
    return *range_->current();
  }
  const T* operator->() const { return &**this; }
  bool operator==(const OnceIterator& other) const { return AtEnd() == other.AtEnd(); }
  OnceIterator& operator++() {
    range_->Advance();
    return *this;
  }
  // Holds a copy of the row, so that `*it++` works.
  std::optional<T> operator++(int) {
    std::optional<T> row(std::in_place, **this);
    range_->Advance();
    return row;
  }

 private:
  bool AtEnd() const { return range_ == nullptr || range_->current() == nullptr; }

  Range* range_ = nullptr;
};

}  // namespace minispark::internal
