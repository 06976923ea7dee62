#pragma once

#include <cstdint>
#include <string>

namespace minispark {

// An input file as it was when the job was planned.
struct FileInfo {
  std::string path;
  uint64_t size = 0;
  // Differs once the file has been changed or replaced.
  uint64_t version = 0;
};

}  // namespace minispark
