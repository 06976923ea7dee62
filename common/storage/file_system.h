// Where jobs read and write their data. A path's scheme picks the file system.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/storage/file_info.h"
#include "common/storage/write_options.h"

namespace minispark {

// The files in a folder and all folders below it. A lone file's root is its folder.
struct FileTree {
  std::string root;
  std::vector<FileInfo> files;
};

// What publishing does about a folder that is there.
enum class IfExists {
  kFail,
  // The files join it one by one, so their names must be new. `_SUCCESS` is absent meanwhile.
  kAdd,
  kReplace,
  // As kAdd, but each subfolder that gets files loses what it held.
  kReplaceSubfolders,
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
  // Makes the folder appear with these files and `_SUCCESS`. Final names may lie in subfolders.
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

  // The same with subfolders, and a tree for each match. Names like `_day=1` count too.
  virtual absl::StatusOr<std::vector<FileTree>> ListTrees(const std::string& pattern) = 0;

  virtual bool Exists(const std::string& path) = 0;
  virtual bool IsFolder(const std::string& path) = 0;
  // When a file was last written, in microseconds since 1970.
  virtual absl::StatusOr<int64_t> ModifiedAt(const std::string& path) = 0;
  // A file, or a folder with all that it holds. There need be none.
  virtual absl::Status Remove(const std::string& path) = 0;

  // Fails if the file is no longer as `file` describes it.
  virtual absl::StatusOr<std::unique_ptr<InputFile>> Open(const FileInfo& file) = 0;

  // Fails if the file exists, or its folder does not.
  virtual absl::StatusOr<std::unique_ptr<OutputFile>> Create(
      const std::string& path, Durability durability = Durability::kCached) = 0;

  // Nothing at `path` changes until the folder is published.
  virtual absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(
      const std::string& path, IfExists if_exists = IfExists::kFail) = 0;
};

// `FileSystem::List` for each of several patterns that commas separate, as in Spark.
absl::StatusOr<std::vector<FileInfo>> ListInputs(const std::string& patterns);

}  // namespace minispark
