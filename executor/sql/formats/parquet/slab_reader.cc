#include "executor/sql/formats/parquet/slab_reader.h"

#include "common/columnar/builder.h"
#include "executor/sql/formats/scan_pipeline.h"

namespace minispark::sql {
namespace {

class SlabReader : public ColumnReader {
 public:
  SlabReader(const OpenRowGroup& group, const ParquetColumn& column, Type wanted,
             int64_t slab_bytes, int64_t page_bytes)
      : group_(group),
        column_(column),
        wanted_(std::move(wanted)),
        slab_bytes_(slab_bytes),
        page_bytes_(page_bytes) {}

  Vector Read(const RowSet& rows, Levels* /*levels*/) override {
    if (pages_ != nullptr) return pages_->Read(rows, nullptr);
    if (rows[rows.count - 1] >= begin_ + slab_.size()) Load(rows[0], rows.span());
    return TakeRows(slab_, {rows.first - begin_, rows.count, rows.picks});
  }

 private:
  void Load(int64_t begin, int least_rows) {
    constexpr int kStepRows = 256;
    slab_ = Vector();
    begin_ = begin;
    pages_ = Open(group_, column_, wanted_);
    slab_ = pages_->Read({begin, least_rows}, nullptr);
    // A dictionary of long texts is smaller than its rows, so it stays.
    if (slab_.Bytes() > page_bytes_) return;
    const int64_t rows_left = group_.footer.groups[group_.index].rows - begin;
    VectorBuilder slab(slab_.type());
    slab.Append(slab_);
    while (slab.size() < rows_left) {
      const auto count = static_cast<int>(std::min<int64_t>(kStepRows, rows_left - slab.size()));
      const Vector more = pages_->Read({begin + slab.size(), count}, nullptr);
      if (slab.bytes() + more.Bytes() > slab_bytes_) break;
      slab.Append(more);
    }
    slab_ = slab.Finish();
    pages_.reset();
  }

  const OpenRowGroup group_;
  const ParquetColumn& column_;
  const Type wanted_;
  const int64_t slab_bytes_;
  const int64_t page_bytes_;
  std::unique_ptr<ColumnReader> pages_;
  Vector slab_;
  int64_t begin_ = 0;
};

}  // namespace

int64_t ReaderBytes(StoredFile& file, const ParquetChunk& chunk, bool peeks) {
  const int64_t level_bytes = chunk.bounds.may_have_nulls ? sizeof(uint32_t) : 0;
  if (!peeks || chunk.entries == 0) return chunk.uncompressed_bytes + level_bytes * chunk.entries;
  PageStream pages(file, chunk);
  for (int64_t bytes = 0;;) {
    const PageHeader header = pages.Next().header;
    bytes += header.uncompressed_bytes;
    if (header.is_data()) return bytes + level_bytes * header.values;
    bytes += header.values * int64_t{sizeof(Text)};
  }
}

std::unique_ptr<ColumnReader> OpenInSlabs(const OpenRowGroup& group, const ParquetColumn& column,
                                          const Type& wanted, int64_t slab_bytes) {
  int64_t page_bytes = 0;
  bool rereads_earlier_pages = false;
  for (const ParquetChunk& chunk : group.footer.groups[group.index].ChunksOf(column)) {
    const int64_t bytes = ReaderBytes(group.file, chunk, /*peeks=*/true);
    page_bytes += bytes;
    // Only the levels of a list's pages tell where its rows are.
    rereads_earlier_pages |= chunk.entries > group.footer.groups[group.index].rows &&
                             chunk.uncompressed_bytes > 2 * bytes;
  }
  if (page_bytes <= slab_bytes || rereads_earlier_pages)
    return ColumnReader::Open(group, column, wanted);
  return std::make_unique<SlabReader>(group, column, wanted, slab_bytes, page_bytes);
}

}  // namespace minispark::sql
