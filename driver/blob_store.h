#pragma once

#include <absl/status/statusor.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <variant>

#include "common/file.h"
#include "common/rpc/server.h"
#include "common/serialization/bytes.h"

namespace minispark {

// The bytes that the driver hands out by number: broadcasts, collections and shipped files.
// Thread-safe.
class BlobStore {
 public:
  int64_t Add(ByteWriter bytes);
  int64_t Add(File file);
  void Remove(int64_t id);

  // Bytes in memory are not copied.
  absl::StatusOr<rpc::Reply> Read(int64_t id, uint64_t offset, uint64_t length);

 private:
  using Blob = std::variant<ByteWriter, File>;

  int64_t Insert(Blob blob);

  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<const Blob>> blobs_;
  int64_t next_id_ = 0;
};

}  // namespace minispark
