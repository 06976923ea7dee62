#include "tests/support/files.h"

#include <zlib.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "common/file.h"
#include "common/status.h"
#include "tests/support/text.h"

namespace minispark::test {

namespace fs = std::filesystem;

TempDir::TempDir() : path_(fs::canonical(fs::temp_directory_path()) / "minispark-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) ThrowIfError(ErrnoError("create", path_));
}

TempDir::~TempDir() { RemoveTree(path_); }

std::string TempDir::Write(const std::string& name, std::string_view content) const {
  std::string path = *this / name;
  fs::create_directories(fs::path(path).parent_path());
  ThrowIfError(WriteFileAtomically(path, content));
  return path;
}

std::string TempDir::WriteGzip(const std::string& name, std::string_view content) const {
  std::string path = Write(name, "");
  gzFile file = gzopen(path.c_str(), "wb1");
  const int written = gzwrite(file, content.data(), content.size());
  if (gzclose(file) != Z_OK || written != content.size()) throw Error("Cannot write " + path);
  return path;
}

std::string Contents(const std::string& path) { return ValueOrThrow(ReadFile(path)); }

std::vector<std::string> NamesIn(const std::string& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

Lines LinesOfParts(const std::string& folder) {
  std::string text;
  for (const std::string& name : NamesIn(folder)) {
    if (name.starts_with("part-")) text += Contents(fs::path(folder) / name);
  }
  return PlainLines(text);
}

}  // namespace minispark::test
