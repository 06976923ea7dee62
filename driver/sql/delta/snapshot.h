#pragma once

#include "common/columnar/type.h"
#include "driver/sql/delta/actions.h"

namespace minispark::sql::delta {

// One version of a table.
struct Snapshot {
  std::string root;
  int64_t version = -1;
  Protocol protocol;
  Metadata metadata;
  // As the metadata has it. Partition columns may be anywhere.
  Schema schema;
  // In the order in which they were added.
  FileList files;
  // Those that older versions use, and that VACUUM may yet have to keep.
  FileList removed;
  std::map<std::string, int64_t> applications;
};
using SnapshotPtr = std::shared_ptr<const Snapshot>;

// Where the file lies.
std::string PathOf(const std::string& root, const DataFile& file);

// Throws unless all of the version's files are still there.
void CheckFilesExist(const std::string& root, const FileList& files);

int64_t BytesOf(const FileList& files);

}  // namespace minispark::sql::delta
