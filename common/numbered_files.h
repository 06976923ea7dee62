// A log in the files PATH, PATH.1, PATH.2 and so on, of which some may have been removed.
#pragma once

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>

namespace minispark {

// A position in such a log is a file's number above an offset of this many bits.
inline constexpr int kFileOffsetBits = 36;

inline std::string NumberedPath(const std::string& path, uint64_t number) {
  return number == 0 ? path : absl::StrCat(path, ".", number);
}

// Always with 0.
inline std::set<uint64_t> FileNumbers(const std::filesystem::path& path) {
  const std::string prefix = path.filename().string() + ".";
  std::set<uint64_t> numbers = {0};
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(path.parent_path(), ignored)) {
    const std::string name = entry.path().filename();
    uint64_t number = 0;
    if (name.starts_with(prefix) && absl::SimpleAtoi(name.substr(prefix.size()), &number)) {
      numbers.insert(number);
    }
  }
  return numbers;
}

}  // namespace minispark
