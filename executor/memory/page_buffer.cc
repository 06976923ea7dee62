#include "executor/memory/page_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <mutex>
#include <new>
#include <tuple>

namespace minispark {
namespace {

constexpr std::align_val_t kCacheLine{64};

size_t RoundUp(size_t size) {
  return (size + PageBuffer::kHugePage - 1) & ~(PageBuffer::kHugePage - 1);
}

class Pool {
 public:
  static Pool& Get() {
    static auto* pool = new Pool;
    return *pool;
  }

  void SetLimit(int64_t bytes) {
    const std::lock_guard lock(mutex_);
    limit_ = bytes;
  }

  // Also gives how many of the first bytes were in use before. The rest are fresh, and zero.
  std::pair<char*, size_t> Take(size_t size) {
    const std::lock_guard lock(mutex_);
    if (const auto same = std::ranges::find(free_, size, &Block::size); same != free_.end()) {
      char* data = same->data;
      bytes_ -= size;
      free_.erase(same);
      return {data, size};
    }
    // Moving a page to a new address costs far less than getting a fresh one.
    char* data = MapHugePages(size);
    size_t reused = 0;
    for (; reused < size && !free_.empty(); reused += PageBuffer::kHugePage) {
      Block& oldest = free_.back();
      if (mremap(oldest.data + oldest.size - PageBuffer::kHugePage, PageBuffer::kHugePage,
                 PageBuffer::kHugePage, MREMAP_MAYMOVE | MREMAP_FIXED,
                 data + reused) == MAP_FAILED) {
        throw std::bad_alloc();
      }
      bytes_ -= PageBuffer::kHugePage;
      oldest.size -= PageBuffer::kHugePage;
      if (oldest.size == 0) free_.pop_back();
    }
    return {data, reused};
  }

  void Give(char* data, size_t size) {
    const std::lock_guard lock(mutex_);
    free_.push_front({data, size});
    for (bytes_ += size; bytes_ > limit_; free_.pop_back()) {
      munmap(free_.back().data, free_.back().size);
      bytes_ -= free_.back().size;
    }
  }

 private:
  struct Block {
    char* data;
    size_t size;
  };

  std::mutex mutex_;
  // The most recently freed first.
  std::deque<Block> free_;
  size_t bytes_ = 0;
  size_t limit_ = 0;
};

}  // namespace

char* MapHugePages(size_t size) {
  const size_t padded = size + PageBuffer::kHugePage;
  void* mapped = mmap(nullptr, padded, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = RoundUp(address) - address;
  char* data = static_cast<char*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(data + size, padded - lead - size);
  madvise(data, size, MADV_HUGEPAGE);
  return data;
}

void PageBuffer::SetPoolLimit(int64_t bytes) { Pool::Get().SetLimit(bytes); }

PageBuffer::PageBuffer(size_t size, bool zeroed) : size_(size) {
  size_t used_before = size;
  if (size < kHugePage) {
    data_ = static_cast<char*>(operator new(size, kCacheLine));
  } else {
    std::tie(data_, used_before) = Pool::Get().Take(RoundUp(size));
  }
  if (zeroed) std::memset(data_, 0, std::min(size, used_before));
}

PageBuffer::~PageBuffer() {
  if (size_ < kHugePage) {
    operator delete(data_, kCacheLine);
  } else {
    Pool::Get().Give(data_, RoundUp(size_));
  }
}

}  // namespace minispark
