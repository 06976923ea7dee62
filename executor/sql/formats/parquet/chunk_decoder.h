#pragma once

#include <optional>

#include "executor/sql/formats/parquet/page_levels.h"
#include "executor/sql/formats/parquet/page_stream.h"

namespace minispark::sql {

// Decodes one leaf of one row group, page by page. It decodes only the entries that are asked for,
// straight into their vector. Texts point into their page. Throws DamagedData.
class ChunkDecoder {
 public:
  // With `keeps_dictionary`, texts stay in their dictionary if they have one.
  ChunkDecoder(StoredFile& file, const ParquetFooter& footer, int group, const ParquetColumn& leaf,
               bool keeps_dictionary);

  // Goes on to the next page that has entries, without reading it, and gives their number.
  int NextPage();
  bool is_last_page() const { return entries_left_ == 0; }
  // The rest requires this.
  void LoadPage();

  const PageLevels& levels() const { return levels_; }
  // For entries of this page, and of later ones.
  Vector NewVector(int size) const;
  // Fills `out` from `at` on. The entries come after those of the last call. One without a value is
  // NULL.
  void Read(const RowSet& entries, Vector& out, int at);

 private:
  bool is_text() const { return leaf_.type.layout() == Layout::kText; }
  bool keeps_codes() const;
  void LoadDictionary();
  void ReadWithNulls(const RowSet& entries, Vector& out, int at);
  void ReadValues(const RowSet& values, Vector& out, int at);
  void ReadCodes(const RowSet& values, uint32_t* codes);

  const ParquetFooter& footer_;
  const ParquetColumn& leaf_;
  const ParquetChunk& chunk_;
  const size_t width_;
  const bool keeps_dictionary_;
  PageStream pages_;
  int64_t entries_left_;

  // The dictionary is loaded with the first page that needs it.
  std::optional<StoredPage> dictionary_page_;
  PageBytes dictionary_bytes_;
  uint32_t dictionary_size_ = 0;
  // Unset if the stored values serve as they are.
  Vector dictionary_;
  const char* dictionary_elements_ = nullptr;

  StoredPage page_;
  PageBytes page_bytes_;
  PageLevels levels_;
  HybridDecoder codes_;
  PlainDecoder plain_;

  std::vector<uint32_t> scratch_codes_;
  std::vector<uint32_t> value_picks_;
  std::vector<uint8_t> nulls_;
};

}  // namespace minispark::sql
