#pragma once

#include <absl/status/statusor.h>

#include <string>

#include "common/file.h"

namespace minispark {

// 64 lower-case hex digits.
absl::StatusOr<std::string> Sha256Of(const File& file);

}  // namespace minispark
