// `minispark new`.

#include <filesystem>
#include <fstream>

#include "common/status.h"
#include "deploy/cli/commands.h"
#include "deploy/ui/embedded.h"

namespace minispark::cli {
namespace {

constexpr char kBuildFile[] = R"(cmake_minimum_required(VERSION 3.25)
project(word_count LANGUAGES CXX)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

find_package(minispark REQUIRED)
add_executable(word_count word_count.cc)
# For SQL and DataFrames, link minispark::sql.
target_link_libraries(word_count PRIVATE minispark::minispark)
)";

}  // namespace

absl::Status WriteStarterProject(const std::string& folder) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::create_directories(folder, error);
  const bool is_empty = !error && fs::is_empty(folder, error);
  if (error) return ErrnoError("make the folder", folder, error.value());
  if (!is_empty) return absl::AlreadyExistsError(folder + " is not empty. Name a new folder.");
  const std::pair<const char*, std::string_view> files[] = {
      {"CMakeLists.txt", kBuildFile},
      {"word_count.cc", ui::EmbeddedFile("word_count.cc").value()},
      {".gitignore", "build/\n"}};
  for (const auto& [name, text] : files) {
    const fs::path path = fs::path(folder) / name;
    if (!(std::ofstream(path) << text << std::flush)) return ErrnoError("write", path.string());
  }
  absl::PrintF(
      "Wrote a job that counts words. In %s, run:\n\n"
      "  cmake -B build && cmake --build build\n"
      "  minispark submit build/word_count YOUR_TEXT NEW_FOLDER\n",
      folder);
  return absl::OkStatus();
}

}  // namespace minispark::cli
