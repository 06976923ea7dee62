#pragma once

#include <absl/status/statusor.h>

#include <filesystem>

#include "common/file.h"

namespace minispark {

// An empty file on the disk of `folder`, which vanishes when it is closed.
absl::StatusOr<File> CreateUnnamedFile(const std::filesystem::path& folder);

}  // namespace minispark
