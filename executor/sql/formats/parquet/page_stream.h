#pragma once

#include <memory>
#include <string_view>

#include "common/storage/file_info.h"
#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/parquet/page_header.h"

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

// Bytes in a buffer that goes back to a pool with its last owner. 64 more after them may be read.
struct PageBytes {
  std::shared_ptr<const void> owner;
  std::string_view bytes;
};

struct StoredPage {
  PageHeader header;
  // Past the header.
  int64_t offset = 0;
};

// The pages of one column chunk. A page is read only if it is loaded. Throws DamagedData.
class PageStream {
 public:
  PageStream(StoredFile& file, const ParquetChunk& chunk)
      : file_(file), codec_(chunk.codec), next_(chunk.offset), end_(next_ + chunk.stored_bytes) {}

  StoredPage Next();
  // Verifies its checksum, if it has one, and decompresses it.
  PageBytes Load(const StoredPage& page);

 private:
  // At least `size` bytes from `offset` on, unless the file ends first.
  std::string_view Fetch(int64_t offset, int64_t size);

  StoredFile& file_;
  const int codec_;
  int64_t next_;
  const int64_t end_;
  PageBytes window_;
  int64_t window_offset_ = 0;
};

}  // namespace minispark::sql
