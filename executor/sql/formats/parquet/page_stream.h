#pragma once

#include <memory>
#include <string_view>

#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/parquet/page_header.h"
#include "executor/sql/formats/stored_file.h"

namespace minispark::sql {

// Bytes in a buffer that may go back to a pool with its last owner.
struct PageBytes {
  // This many after them may be read.
  static constexpr int64_t kPadding = 64;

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
  // Frees the compressed bytes of a page, of which a wide scan would hold hundreds.
  void KeepWindowFrom(int64_t offset);

  StoredFile& file_;
  const int codec_;
  int64_t next_;
  const int64_t end_;
  PageBytes window_;
  int64_t window_offset_ = 0;
};

}  // namespace minispark::sql
