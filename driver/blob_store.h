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
// Past a limit, the oldest move from memory to a scratch file. Thread-safe.
class BlobStore {
 public:
  // Without a folder for that file, all stay in memory.
  void set_scratch_dir(std::string dir) { scratch_dir_ = std::move(dir); }

  int64_t Add(ByteWriter bytes);
  int64_t Add(File file);
  void Remove(int64_t id);

  // Bytes in memory are not copied.
  absl::StatusOr<rpc::Reply> Read(int64_t id, uint64_t offset, uint64_t length);

 private:
  struct Stored {
    uint64_t offset;
    uint64_t size;
  };
  using Blob = std::variant<ByteWriter, File, Stored>;

  int64_t Insert(Blob blob);
  absl::Status MoveOldestToDisk();

  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<const Blob>> blobs_;
  int64_t next_id_ = 0;
  std::map<int64_t, size_t> sizes_in_memory_;
  size_t bytes_in_memory_ = 0;

  std::string scratch_dir_;
  // Guards writing to the file. Readers do not wait for it.
  std::mutex storing_;
  File scratch_;
};

}  // namespace minispark
