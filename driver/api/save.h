#pragma once

#include <string>

#include "common/storage/write_options.h"
#include "driver/lineage.h"

namespace minispark::internal {

// Runs `kernel`, which takes a StagingSpec and writes a PartFile, on every partition, and publishes
// the files as the new folder `path`. If anything fails, the folder does not appear.
void SaveParts(ActionRun& action, const NodePtr& input, int kernel, const std::string& path,
               Compression compression, Durability durability = Durability::kCached);

}  // namespace minispark::internal
