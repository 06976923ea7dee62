#pragma once

#include <filesystem>
#include <vector>

namespace minispark {

// Tells `FilePath` about the application's files. Call before tasks run.
void SetShippedFiles(std::vector<std::filesystem::path> paths);

}  // namespace minispark
