// Where jobs read and write their data. A path's scheme picks the file system.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/storage/write_options.h"

namespace minispark {

// An input file as it was when the job was planned.
struct FileInfo {
  std::string path;
  uint64_t size = 0;
  // Differs once the file has been changed or replaced.
  uint64_t version = 0;
};

class InputFile {
 public:
  virtual ~InputFile() = default;
  // Reads exactly `size` bytes.
  virtual absl::Status Read(uint64_t offset, char* buffer, size_t size) = 0;
};

class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual absl::Status Write(std::string_view bytes) = 0;
  virtual absl::Status Close() = 0;
};

// A new output folder in the making. Tasks create files under `staging_path()`, which readers do
// not see. Destroying this discards whatever was not published.
class StagedFolder {
 public:
  struct Rename {
    std::string staged_name;
    std::string final_name;
  };

  virtual ~StagedFolder() = default;
  virtual std::string staging_path() const = 0;
  // Makes the folder appear with just these files and `_SUCCESS`. Fails if it exists by now.
  virtual absl::Status Publish(const std::vector<Rename>& files,
                               Durability durability = Durability::kCached) = 0;
};

// Thread-safe.
class FileSystem {
 public:
  // Fails by name for a scheme that is not supported.
  static absl::StatusOr<FileSystem*> For(const std::string& path);

  virtual ~FileSystem() = default;

  // The files that a file, a folder or a glob names, sorted, with absolute paths. Names that start
  // with '_' or '.' count only when spelled out. Fails if there is no such path.
  virtual absl::StatusOr<std::vector<FileInfo>> List(const std::string& pattern) = 0;

  virtual bool IsFolder(const std::string& path) = 0;

  // Fails if the file is no longer as `file` describes it.
  virtual absl::StatusOr<std::unique_ptr<InputFile>> Open(const FileInfo& file) = 0;

  // Fails if the file exists, or its folder does not.
  virtual absl::StatusOr<std::unique_ptr<OutputFile>> Create(
      const std::string& path, Durability durability = Durability::kCached) = 0;

  // Fails if something exists at `path`.
  virtual absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(const std::string& path) = 0;
};

// `FileSystem::List` for each of several patterns that commas separate, as in Spark.
absl::StatusOr<std::vector<FileInfo>> ListInputs(const std::string& patterns);

}  // namespace minispark
