#include "executor/shipped_files.h"

#include <absl/strings/str_format.h>

#include "common/error.h"
#include "executor/task_context.h"

namespace minispark {
namespace {

std::vector<std::filesystem::path>& ShippedFiles() {
  static auto* paths = new std::vector<std::filesystem::path>;
  return *paths;
}

}  // namespace

void SetShippedFiles(std::vector<std::filesystem::path> paths) {
  ShippedFiles() = std::move(paths);
}

std::string FilePath(const std::string& name) {
  for (const std::filesystem::path& path : ShippedFiles()) {
    if (path.filename() == name) return path;
  }
  throw PermanentError(absl::StrFormat("No file named '%s' was given with --files.", name));
}

}  // namespace minispark
