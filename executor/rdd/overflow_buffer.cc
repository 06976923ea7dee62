#include "executor/rdd/overflow_buffer.h"

#include <sys/mman.h>

#include <algorithm>
#include <vector>

#include "common/file.h"
#include "common/serialization/hash.h"
#include "common/status.h"
#include "common/units.h"
#include "executor/environment.h"
#include "executor/rdd/group.h"
#include "executor/shuffle/frame.h"

namespace minispark {
namespace {

// Small enough to stay in the processor's cache between its checksum and its copy.
constexpr size_t kPartBytes = 256 << 10;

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
  WriteOut(memory_.view());
  memory_.Clear();
  WriteOut(more);
}

void OverflowBuffer::WriteOut(std::string_view bytes) {
  while (!bytes.empty()) {
    task_.StopIfKilled();
    const std::string_view part = bytes.substr(0, kPartBytes);
    parts_.push_back({part.size(), Checksum(part)});
    ThrowIfError(file_->Write(part));
    file_size_ += part.size();
    task_.metrics.spill_bytes += part.size();
    bytes.remove_prefix(part.size());
    // These bytes may be mapped from another such buffer.
    internal::DropPagesBehind(bytes.data());
  }
}

void OverflowBuffer::Verify() {
  char* copy = memory_.Reserve(kPartBytes);
  size_t offset = 0;
  for (const Part part : parts_) {
    task_.StopIfKilled();
    ThrowIfError(file_->Read(offset, copy, part.size));
    if (Checksum({copy, part.size}) != part.checksum) ThrowDamaged(*file_, offset);
    offset += part.size;
  }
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
  Verify();
  void* data = mmap(nullptr, file_size_, PROT_READ, MAP_SHARED, file_->fd(), 0);
  if (data == MAP_FAILED) ThrowIfError(ErrnoError("map", file_->path()));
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
  parts_.clear();
  memory_.Clear();
}

}  // namespace minispark
