#pragma once

#include <memory>
#include <vector>

#include "common/storage/file_info.h"

namespace minispark {
class InputFile;
struct ByteRange;
}  // namespace minispark

namespace minispark::sql {

// A file whose reads throw.
class StoredFile {
 public:
  explicit StoredFile(const FileInfo& info);
  ~StoredFile();

  void Read(int64_t offset, int64_t size, char* out);
  void WillRead(const std::vector<ByteRange>& ranges);
  int64_t size() const { return size_; }
  int64_t bytes_read() const { return bytes_read_; }

 private:
  const std::unique_ptr<InputFile> file_;
  const int64_t size_;
  int64_t bytes_read_ = 0;
};

}  // namespace minispark::sql
