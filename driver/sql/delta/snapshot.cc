#include "driver/sql/delta/snapshot.h"

#include <unordered_set>

#include "common/columnar/sql_error.h"
#include "common/status.h"
#include "common/storage/file_system.h"
#include "executor/sql/formats/partition_path.h"

namespace minispark::sql::delta {

std::string PathOf(const std::string& root, const DataFile& file) {
  const std::string path = UnescapeUri(file.uri);
  if (path.starts_with('/')) {
    return IsRemote(root) ? root.substr(0, root.find('/', root.find("://") + 3)) + path : path;
  }
  const size_t colon = file.uri.find_first_of(":/=");
  const bool has_scheme = colon != std::string::npos && file.uri.compare(colon, 2, ":/") == 0;
  return has_scheme ? ValueOrThrow(ValueOrThrow(FileSystem::For(path))->Resolve(path))
                    : root + "/" + path;
}

void CheckFilesExist(const std::string& root, const FileList& files) {
  // A listing costs a request for each thousand files that the folder has.
  constexpr size_t kMostWithoutListing = 16;
  std::unordered_set<std::string> listed;
  if (files.size() > kMostWithoutListing) {
    FileSystem& file_system = *ValueOrThrow(FileSystem::For(root));
    for (FolderEntry& entry : ValueOrThrow(file_system.ListFolder(root, Depth::kAllBelow))) {
      listed.insert(std::move(entry.file.path));
    }
  }
  for (const FilePtr& file : files) {
    const std::string path = PathOf(root, *file);
    if (listed.contains(path) || ValueOrThrow(ValueOrThrow(FileSystem::For(path))->Exists(path))) {
      continue;
    }
    throw SqlError("DELTA_FILE_NOT_FOUND",
                   "This version of the table needs " + path +
                       ", which VACUUM or someone else has removed. Use a later version.");
  }
}

int64_t BytesOf(const FileList& files) {
  int64_t bytes = 0;
  for (const FilePtr& file : files) bytes += file->size;
  return bytes;
}

}  // namespace minispark::sql::delta
