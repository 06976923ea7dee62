#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

namespace minispark {

// A block of raw memory, aligned to a cache line. Large ones lie on huge pages and are reused:
// touching a page for the first time is a leading cost on virtual machines.
class PageBuffer {
 public:
  static constexpr size_t kHugePage = 2 << 20;

  // How much freed memory the process keeps for reuse.
  static void SetPoolLimit(int64_t bytes);

  PageBuffer() = default;
  explicit PageBuffer(size_t size, bool zeroed = false);
  PageBuffer(PageBuffer&& other) noexcept { *this = std::move(other); }
  PageBuffer& operator=(PageBuffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~PageBuffer();

  char* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  char* data_ = nullptr;
  size_t size_ = 0;
};

// Fresh zero pages, aligned to a huge page. `size` is a multiple of one. Free with munmap.
char* MapHugePages(size_t size);

}  // namespace minispark
