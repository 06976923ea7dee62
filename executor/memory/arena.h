#pragma once

#include <string_view>
#include <vector>

#include "common/serialization/bytes.h"
#include "executor/memory/page_buffer.h"

namespace minispark {

// Bytes that stay where they are until all are freed at once.
class Arena {
 public:
  // Unaligned. At least 16 bytes after the result may be read, also if `size` is 0.
  char* Allocate(size_t size) {
    if (static_cast<size_t>(end_ - next_) <= size) [[unlikely]] {
      AddChunk(size);
    }
    return std::exchange(next_, next_ + size);
  }

  std::string_view Copy(std::string_view text) {
    char* copy = Allocate(text.size());
    CopyBytes(copy, text.data(), text.size());
    return {copy, text.size()};
  }

  // Frees everything but one chunk, which is used again.
  void Clear();

  size_t used() const { return filled_ + (chunks_.empty() ? 0 : next_ - chunks_.back().data()); }

 private:
  void AddChunk(size_t at_least);

  std::vector<PageBuffer> chunks_;
  // The size of all chunks but the last.
  size_t filled_ = 0;
  char* next_ = nullptr;
  char* end_ = nullptr;
};

}  // namespace minispark
