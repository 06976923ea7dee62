#include "executor/sql/formats/stored_file.h"

#include "common/status.h"
#include "common/storage/file_system.h"

namespace minispark::sql {

StoredFile::StoredFile(const FileInfo& info)
    : file_(InputOrThrow(ValueOrThrow(FileSystem::For(info.path))->Open(info))),
      size_(static_cast<int64_t>(info.size)) {}

StoredFile::~StoredFile() = default;

void StoredFile::Read(int64_t offset, int64_t size, char* out) {
  ThrowIfError(file_->Read(offset, out, size));
  bytes_read_ += size;
}

void StoredFile::WillRead(const std::vector<ByteRange>& ranges) { file_->WillRead(ranges); }

}  // namespace minispark::sql
