#include "executor/rdd/collection_source.h"

#include "common/status.h"
#include "executor/environment.h"

namespace minispark::internal {

std::string_view CollectionSlices::BytesOf(TaskContext& task, int partition,
                                           std::string& storage) const {
  const uint64_t offset = offsets[partition];
  const uint64_t length = offsets[partition + 1] - offset;
  if (!blob) return inline_bytes.substr(offset, length);
  storage = ValueOrThrow(task.env.driver.ReadBlob(*blob, offset, length));
  return storage;
}

}  // namespace minispark::internal
