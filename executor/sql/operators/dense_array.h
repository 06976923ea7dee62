#pragma once

#include <algorithm>
#include <cstring>

#include "executor/memory/page_buffer.h"

namespace minispark::sql {

// An array of plain values for a table that is read at random: large ones lie on huge pages, which
// are reused. New elements are arbitrary unless it says otherwise.
template <class T>
class DenseArray {
 public:
  DenseArray() = default;
  explicit DenseArray(size_t size, bool zeroed = false)
      : memory_(std::max<size_t>(size, 1) * sizeof(T), zeroed), size_(size) {}

  void Resize(size_t size) {
    if (size * sizeof(T) > memory_.size()) {
      PageBuffer larger(std::max(size * sizeof(T), 2 * memory_.size()));
      if (size_ > 0) std::memcpy(larger.data(), memory_.data(), size_ * sizeof(T));
      memory_ = std::move(larger);
    }
    size_ = size;
  }

  T* data() const { return reinterpret_cast<T*>(memory_.data()); }
  T& operator[](size_t index) const { return data()[index]; }
  size_t size() const { return size_; }
  int64_t bytes() const { return static_cast<int64_t>(memory_.size()); }

 private:
  PageBuffer memory_;
  size_t size_ = 0;
};

}  // namespace minispark::sql
