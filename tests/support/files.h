// Files for tests. Everything here throws when it fails.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace minispark::test {

using Lines = std::vector<std::string>;

// A new, empty folder, removed with this object.
class TempDir {
 public:
  TempDir();
  TempDir(const TempDir&) = delete;
  TempDir& operator=(const TempDir&) = delete;
  ~TempDir();

  const std::string& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ + "/" + name; }

  // Makes or replaces the file, with its folders, and gives its path.
  std::string Write(const std::string& name, std::string_view content) const;
  // The same, compressed by zlib itself.
  std::string WriteGzip(const std::string& name, std::string_view content) const;

 private:
  std::string path_;
};

std::string Contents(const std::string& path);

// Sorted, with the hidden ones.
std::vector<std::string> NamesIn(const std::string& folder);

// The lines of a job's output folder, part file after part file.
Lines LinesOfParts(const std::string& folder);

}  // namespace minispark::test
