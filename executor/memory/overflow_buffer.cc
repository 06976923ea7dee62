#include "executor/memory/overflow_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <vector>

#include "common/file.h"
#include "common/status.h"
#include "common/units.h"
#include "executor/environment.h"
#include "executor/rdd/group.h"

namespace minispark {
namespace {

thread_local std::vector<std::string_view> mappings;

}  // namespace

// Pages of a mapped file count as the process's memory until they are dropped.
void internal::DropPagesBehind(const char* position) {
  for (const std::string_view mapping : mappings) {
    if (position < mapping.data() || position > mapping.data() + mapping.size()) continue;
    const size_t end = (position - mapping.data()) / kPageDropInterval * kPageDropInterval;
    madvise(const_cast<char*>(mapping.data()), end, MADV_DONTNEED);
  }
}

OverflowBuffer::OverflowBuffer(TaskContext& task)
    : task_(task),
      reservation_(task.memory),
      limit_(std::clamp(reservation_.limit() / 4, 512 * kKiB, 16 * kMiB)) {
  reservation_.Resize(limit_);
}

OverflowBuffer::~OverflowBuffer() { Clear(); }

void OverflowBuffer::Overflow(std::string_view more) {
  if (file_ == nullptr) file_ = std::make_unique<File>(task_.env.CreateSpillFile());
  file_size_ += memory_.size() + more.size();
  task_.metrics.spill_bytes += memory_.size() + more.size();
  ThrowIfError(file_->Write(memory_.view()));
  memory_.Clear();
  // These bytes may be mapped from another such buffer.
  do {
    task_.StopIfKilled();
    const std::string_view part = more.substr(0, internal::kPageDropInterval);
    ThrowIfError(file_->Write(part));
    more.remove_prefix(part.size());
    internal::DropPagesBehind(more.data());
  } while (!more.empty());
}

std::string_view OverflowBuffer::Read(Extent extent) {
  if (file_ == nullptr) return memory_.view().substr(extent.offset, extent.length);
  // Reading a group as long as this drops its pages as it goes.
  if (extent.length > 2 * internal::kPageDropInterval)
    return mapped_.substr(extent.offset, extent.length);
  char* copy = memory_.Reserve(extent.length);
  ThrowIfError(file_->Read(extent.offset, copy, extent.length));
  return {copy, extent.length};
}

std::string_view OverflowBuffer::Seal() {
  if (file_ == nullptr) return memory_.view();
  Overflow({});
  void* data = mmap(nullptr, file_size_, PROT_READ, MAP_SHARED, file_->fd(), 0);
  if (data == MAP_FAILED) ThrowIfError(ErrnoError("map a file in", file_->path()));
  mapped_ = {static_cast<const char*>(data), file_size_};
  mappings.push_back(mapped_);
  return mapped_;
}

void OverflowBuffer::Clear() {
  if (!mapped_.empty()) {
    std::erase_if(mappings, [this](auto each) { return each.data() == mapped_.data(); });
    munmap(const_cast<char*>(mapped_.data()), mapped_.size());
  }
  mapped_ = {};
  file_.reset();
  file_size_ = 0;
  memory_.Clear();
}

}  // namespace minispark
