#include "executor/memory/arena.h"

#include <algorithm>

namespace minispark {
namespace {

constexpr size_t kFirstChunk = 4 << 10;
constexpr size_t kPadding = 16;

}  // namespace

void Arena::AddChunk(size_t at_least) {
  const size_t last = chunks_.empty() ? 0 : chunks_.back().size();
  filled_ += last;
  const size_t size = std::clamp(last * 4, kFirstChunk, PageBuffer::kHugePage);
  const PageBuffer& chunk = chunks_.emplace_back(std::max(size, at_least + kPadding));
  next_ = chunk.data();
  end_ = next_ + chunk.size() - kPadding;
}

void Arena::Clear() {
  if (chunks_.empty()) return;
  filled_ = 0;
  if (chunks_.back().size() > PageBuffer::kHugePage) {
    chunks_.clear();
    next_ = end_ = nullptr;
    return;
  }
  chunks_.erase(chunks_.begin(), chunks_.end() - 1);
  next_ = chunks_.back().data();
}

}  // namespace minispark
