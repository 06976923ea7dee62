#include "common/installation.h"

#include <cstdlib>

#include "common/host.h"

namespace minispark {
namespace {

constexpr char kLibraryPath[] = "LD_LIBRARY_PATH";

}  // namespace

std::filesystem::path Installation() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
}

std::string LibraryFolder() {
  return GetEnv(kLibraryFolderVariable).value_or(Installation() / "lib");
}

std::map<std::string, std::string> VariablesForCopiedJob() {
  const std::string folder = LibraryFolder();
  const std::optional<std::string> rest = GetEnv(kLibraryPath);
  return {{kLibraryFolderVariable, folder}, {kLibraryPath, rest ? folder + ":" + *rest : folder}};
}

void RestoreLibraryPath() {
  const std::optional<std::string> folder = GetEnv(kLibraryFolderVariable);
  const std::optional<std::string> path = GetEnv(kLibraryPath);
  if (!folder || !path) return;
  if (path == folder) unsetenv(kLibraryPath);
  if (path->starts_with(*folder + ":"))
    setenv(kLibraryPath, path->substr(folder->size() + 1).c_str(), /*replace=*/1);
}

}  // namespace minispark
