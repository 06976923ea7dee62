#include "executor/rdd/retained_text.h"

#include <sys/mman.h>

#include <algorithm>

#include "common/file.h"
#include "common/serialization/views.h"
#include "common/status.h"
#include "executor/environment.h"
#include "executor/task_context.h"

namespace minispark {

RetainedText::RetainedText(TaskContext& task) : task_(task) {}

RetainedText::~RetainedText() {
  for (const std::string_view chunk : chunks_)
    munmap(const_cast<char*>(chunk.data()), chunk.size());
}

bool RetainedText::Covers(std::string_view text) const {
  return internal::Encloses({first_.data(), first_.size()}, text) ||
         std::ranges::any_of(chunks_, [&](auto chunk) { return internal::Encloses(chunk, text); });
}

void RetainedText::AddChunk(size_t at_least) {
  constexpr size_t kFirstBytes = 1 << 20;
  if (next_ == nullptr && at_least <= kFirstBytes) {
    first_ = PageBuffer(kFirstBytes);
    next_ = first_.data();
    end_ = next_ + kFirstBytes;
    return;
  }
  if (!chunks_.empty()) {
    if (file_ == nullptr) file_ = std::make_unique<File>(task_.env.CreateSpillFile());
    const std::string_view full = chunks_.back();
    ThrowIfError(file_->Write(full));
    if (mmap(const_cast<char*>(full.data()), full.size(), PROT_READ, MAP_SHARED | MAP_FIXED,
             file_->fd(), file_size_) == MAP_FAILED) {
      ThrowIfError(ErrnoError("map", file_->path()));
    }
    file_size_ += full.size();
    task_.metrics.spill_bytes += full.size();
  }
  const size_t size = (at_least / PageBuffer::kHugePage + 2) * PageBuffer::kHugePage;
  next_ = MapHugePages(size);
  end_ = next_ + size;
  chunks_.emplace_back(next_, size);
}

}  // namespace minispark
