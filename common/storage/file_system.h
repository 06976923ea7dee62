// Where jobs read and write their data. A path's scheme picks the file system.
#pragma once

#include <absl/status/statusor.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "common/storage/file_info.h"
#include "common/storage/write_options.h"

namespace minispark {

// As a FileInfo's version, for a file that is known never to change, so that it need not be listed.
inline constexpr uint64_t kAnyVersion = 0;

// A file or a folder. A folder has only its path.
struct FolderEntry {
  FileInfo file;
  bool is_folder = false;
  // When it was last written, in microseconds since 1970. S3 counts whole seconds.
  int64_t modified_at = 0;
};

enum class Depth { kChildren, kAllBelow };

struct ByteRange {
  uint64_t offset = 0;
  uint64_t size = 0;
};

// Where the copies of a part of a file lie.
struct StoredBlock {
  ByteRange range;
  std::vector<std::string> hosts;
};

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

// Not thread-safe.
class InputFile {
 public:
  virtual ~InputFile() = default;
  // Reads exactly `size` bytes.
  virtual absl::Status Read(uint64_t offset, char* buffer, size_t size) = 0;
  // Tells what will be read next, the most urgent first, in place of what was told before.
  virtual void WillRead(const std::vector<ByteRange>& /*ranges*/) {}
};

class OutputFile {
 public:
  virtual ~OutputFile() = default;
  virtual absl::Status Write(std::string_view bytes) = 0;
  virtual absl::Status Close() = 0;
};

// A new output folder in the making. Tasks add files with `FileSystem::CreateStaged`, which readers
// do not see. Destroying this discards whatever was not published.
class StagedFolder {
 public:
  struct Rename {
    std::string staged_name;
    std::string final_name;
  };

  virtual ~StagedFolder() = default;
  // A hidden folder that lasts as long as this object.
  virtual std::string staging_path() const = 0;
  // Unique to this output. The final names of files that join others must contain it.
  std::string id() const {
    const std::string path = staging_path();
    return path.substr(path.rfind('-') + 1);
  }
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

  // The spelling that listings use: absolute, and with no slash at its end.
  virtual absl::StatusOr<std::string> Resolve(const std::string& path) = 0;

  // The files that a file, a folder or a glob names, sorted, with absolute paths. Names that start
  // with '_' or '.' count only when spelled out. Fails if there is no such path.
  virtual absl::StatusOr<std::vector<FileInfo>> List(const std::string& pattern) = 0;

  // The same with subfolders, and a tree for each match. Names like `_day=1` count too.
  virtual absl::StatusOr<std::vector<FileTree>> ListTrees(const std::string& pattern) = 0;

  // The files and folders in a folder, hidden ones too, sorted by path. `folder` is no glob. Takes
  // no request for each file. NotFound if there is no such folder.
  virtual absl::StatusOr<std::vector<FolderEntry>> ListFolder(const std::string& folder,
                                                              Depth depth) = 0;

  // NotFound if there is no such path.
  virtual absl::StatusOr<FolderEntry> Inspect(const std::string& path) = 0;
  // Fails if the storage does not tell.
  virtual absl::StatusOr<bool> Exists(const std::string& path) = 0;
  // When a listed file was last written, in microseconds since 1970.
  virtual absl::StatusOr<int64_t> ModifiedAt(const FileInfo& file) = 0;
  // Empty if no host is nearer to the file than another.
  virtual absl::StatusOr<std::vector<StoredBlock>> BlocksOf(const FileInfo& /*file*/) {
    return std::vector<StoredBlock>();
  }

  // With its parents. It may exist.
  virtual absl::Status MakeFolder(const std::string& path) = 0;
  // A file, or a folder with all that it holds. There need be none.
  virtual absl::Status Remove(const std::string& path) = 0;

  // This call or a read fails if the file is no longer as `file` describes it.
  virtual absl::StatusOr<std::unique_ptr<InputFile>> Open(const FileInfo& file) = 0;

  // Fails if the file exists, and on a local disk if its folder does not.
  virtual absl::StatusOr<std::unique_ptr<OutputFile>> Create(
      const std::string& path, Durability durability = Durability::kCached) = 0;

  // The file appears whole or not at all, with its folders, and survives a power failure. Of
  // several writers exactly one succeeds, and the others get AlreadyExists. After any other error,
  // the file may have been written or not.
  virtual absl::Status PutIfAbsent(const std::string& path, std::string_view bytes) = 0;
  // The same, but in place of a file that is there. Readers see the old content or the new.
  virtual absl::Status Put(const std::string& path, std::string_view bytes) = 0;

  // One attempt's file for a StagedFolder. By the time that it is closed, `on_staged` has been
  // given the staged name to publish it by: the one in `names`, or else a receipt for an upload.
  virtual absl::StatusOr<std::unique_ptr<OutputFile>> CreateStaged(
      const std::string& staging_path, const StagedFolder::Rename& names,
      const std::function<void(std::string)>& on_staged, Durability durability) {
    on_staged(names.staged_name);
    return Create(staging_path + "/" + names.staged_name, durability);
  }

  // Nothing at `path` changes until the folder is published.
  virtual absl::StatusOr<std::unique_ptr<StagedFolder>> StageFolder(
      const std::string& path, IfExists if_exists = IfExists::kFail) = 0;
};

// Whether the path has a scheme other than file:.
bool IsRemote(std::string_view path);

// All of a small file. NotFound if there is none.
absl::StatusOr<std::string> ReadWhole(const std::string& path);
absl::StatusOr<std::string> ReadWhole(const FileInfo& file);

// `FileSystem::List` for each of several patterns that commas separate, as in Spark.
absl::StatusOr<std::vector<FileInfo>> ListInputs(const std::string& patterns);

}  // namespace minispark
