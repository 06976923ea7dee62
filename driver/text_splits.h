#pragma once

#include <absl/status/statusor.h>

#include <vector>

#include "common/storage/file_system.h"
#include "executor/rdd/text_source.h"

namespace minispark {

struct SplitPolicy {
  int cores = 1;
  int64_t max_bytes = 0;
  int min_partitions = 1;
  // No file is cut.
  bool whole_files = false;
};

// Lays the files end to end and cuts them into splits of equal cost: a few large ones for each
// core, since a task that combines gains from size. Small files share a split, and a compressed
// file is never cut. There is always at least one.
absl::StatusOr<std::vector<internal::TextSplit>> PlanTextSplits(const std::vector<FileInfo>& files,
                                                                const SplitPolicy& policy);

}  // namespace minispark
