#pragma once

#include <absl/strings/str_format.h>

#include <algorithm>
#include <string>

#include "common/storage/compression.h"

namespace minispark::internal {

// The name under which a partition is saved. The numbers are equally long, so that the names sort
// as the partitions do.
inline std::string PartName(size_t part, size_t parts, Compression compression) {
  const int digits = std::max<int>(5, std::to_string(parts - 1).size());
  return absl::StrFormat("part-%0*d%s", digits, part, std::string(ExtensionOf(compression)));
}

}  // namespace minispark::internal
