#pragma once

#include <absl/status/statusor.h>

#include <filesystem>
#include <string>

#include "common/file.h"

namespace minispark {

// A folder that lives as long as this object. If its owner is killed, the next `Create` or `Sweep`
// with the same parent and prefix removes it.
class ScratchDir {
 public:
  static absl::StatusOr<ScratchDir> Create(const std::filesystem::path& parent,
                                           const std::string& prefix, int mode = 0700);
  static void Sweep(const std::filesystem::path& parent, const std::string& prefix);

  ScratchDir(ScratchDir&&) noexcept = default;
  ~ScratchDir();

  const std::filesystem::path& path() const { return path_; }

 private:
  ScratchDir() = default;

  File lock_;
  std::filesystem::path path_;
};

}  // namespace minispark
