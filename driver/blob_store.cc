#include "driver/blob_store.h"

#include <fcntl.h>

#include "common/logging.h"
#include "common/status.h"
#include "common/unnamed_file.h"

namespace minispark {

int64_t BlobStore::Add(ByteWriter bytes) {
  const int64_t id = Insert(std::move(bytes));
  if (const absl::Status moved = MoveOldestToDisk(); !moved.ok()) {
    LogWarning("Old broadcasts stay in memory. %s", moved.message());
  }
  return id;
}

int64_t BlobStore::Add(File file) { return Insert(std::move(file)); }

int64_t BlobStore::Insert(Blob blob) {
  const std::lock_guard lock(mutex_);
  if (const auto* bytes = std::get_if<ByteWriter>(&blob))
    bytes_in_memory_ += sizes_in_memory_[next_id_] = bytes->size();
  blobs_[next_id_] = std::make_shared<const Blob>(std::move(blob));
  return next_id_++;
}

absl::Status BlobStore::MoveOldestToDisk() {
  constexpr size_t kMemoryLimit = 64 << 20;
  const std::lock_guard storing(storing_);
  std::unique_lock lock(mutex_);
  while (bytes_in_memory_ > kMemoryLimit && sizes_in_memory_.size() > 1 && !scratch_dir_.empty()) {
    const auto [id, size] = *sizes_in_memory_.begin();
    sizes_in_memory_.erase(id);
    bytes_in_memory_ -= size;
    const std::shared_ptr<const Blob> blob = blobs_.at(id);
    lock.unlock();
    if (!scratch_.is_open()) {
      MS_ASSIGN_OR_RETURN(scratch_, CreateUnnamedFile(scratch_dir_));
    }
    MS_ASSIGN_OR_RETURN(const uint64_t offset, scratch_.Size());
    MS_RETURN_IF_ERROR(scratch_.Write(std::get<ByteWriter>(*blob).view()));
    lock.lock();
    if (blobs_.contains(id)) blobs_[id] = std::make_shared<const Blob>(Stored{offset, size});
  }
  return absl::OkStatus();
}

void BlobStore::Remove(int64_t id) {
  std::unique_lock lock(mutex_);
  const auto removed = blobs_.extract(id);
  if (const auto size = sizes_in_memory_.extract(id)) bytes_in_memory_ -= size.mapped();
  lock.unlock();
  if (const auto* stored = removed ? std::get_if<Stored>(removed.mapped().get()) : nullptr) {
    fallocate(scratch_.fd(), FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, stored->offset,
              stored->size);
  }
}

absl::StatusOr<rpc::Reply> BlobStore::Read(int64_t id, uint64_t offset, uint64_t length) {
  std::shared_ptr<const Blob> blob;
  {
    const std::lock_guard lock(mutex_);
    const auto found = blobs_.find(id);
    if (found == blobs_.end()) return absl::NotFoundError("it was destroyed");
    blob = found->second;
  }
  const auto* bytes = std::get_if<ByteWriter>(blob.get());
  const auto* stored = std::get_if<Stored>(blob.get());
  if (bytes != nullptr || stored != nullptr) {
    const uint64_t size = bytes != nullptr ? bytes->size() : stored->size;
    if (offset > size || length > size - offset) {
      return absl::OutOfRangeError("the range passes the end of the blob");
    }
  }
  if (bytes != nullptr) return rpc::Reply{blob, bytes->data() + offset, length};
  rpc::Reply reply = rpc::Reply::Allocate(length);
  const File& file = stored != nullptr ? scratch_ : std::get<File>(*blob);
  MS_RETURN_IF_ERROR(
      file.Read(offset + (stored != nullptr ? stored->offset : 0), reply.mutable_data(), length));
  // Removing it meanwhile may have zeroed what was read.
  const std::lock_guard lock(mutex_);
  if (!blobs_.contains(id)) return absl::NotFoundError("it was destroyed");
  return reply;
}

}  // namespace minispark
