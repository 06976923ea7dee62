#include "driver/blob_store.h"

#include "common/status.h"

namespace minispark {

int64_t BlobStore::Add(ByteWriter bytes) { return Insert(std::move(bytes)); }
int64_t BlobStore::Add(File file) { return Insert(std::move(file)); }

int64_t BlobStore::Insert(Blob blob) {
  const std::lock_guard lock(mutex_);
  blobs_[next_id_] = std::make_shared<const Blob>(std::move(blob));
  return next_id_++;
}

void BlobStore::Remove(int64_t id) {
  std::unique_lock lock(mutex_);
  const auto freed_without_the_lock = blobs_.extract(id);
  lock.unlock();
}

absl::StatusOr<rpc::Reply> BlobStore::Read(int64_t id, uint64_t offset, uint64_t length) {
  std::shared_ptr<const Blob> blob;
  {
    const std::lock_guard lock(mutex_);
    const auto found = blobs_.find(id);
    if (found == blobs_.end()) return absl::NotFoundError("it was destroyed");
    blob = found->second;
  }
  if (const auto* file = std::get_if<File>(blob.get())) {
    rpc::Reply reply = rpc::Reply::Allocate(length);
    MS_RETURN_IF_ERROR(file->Read(offset, reply.mutable_data(), length));
    return reply;
  }
  const auto& bytes = std::get<ByteWriter>(*blob);
  if (offset > bytes.size() || length > bytes.size() - offset) {
    return absl::OutOfRangeError("the range passes the end of the blob");
  }
  return rpc::Reply{blob, bytes.data() + offset, length};
}

}  // namespace minispark
