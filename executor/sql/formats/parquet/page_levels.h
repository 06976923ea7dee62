// A page has an entry for each value, and one for each NULL or empty list on the way to a value. An
// entry's definition level tells how far down that way it exists, and its repetition level in which
// list it is a further item: 0 starts a row.
#pragma once

#include <vector>

#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/parquet/hybrid_decoder.h"
#include "executor/sql/formats/parquet/page_header.h"

namespace minispark::sql {

// One of each for each entry.
struct Levels {
  std::vector<uint8_t> repetition;
  std::vector<uint8_t> definition;
};

// Those of one page at a time. Throws DamagedData.
class PageLevels {
 public:
  explicit PageLevels(const ParquetColumn& leaf) : leaf_(leaf) {}

  // Gives what follows the levels.
  std::string_view Load(const PageHeader& header, std::string_view page);

  int values() const { return values_; }
  // Whether some entries have no value.
  bool has_nulls() const { return values_ < entries_; }
  // If so: for each entry, and for the page's end.
  const uint32_t* values_before() const { return values_before_.data(); }
  // Of a leaf within a list.
  const std::vector<uint8_t>& repetition() const { return levels_.repetition; }

  void AppendTo(Levels& out, const RowSet& entries) const;

 private:
  // Leaves `out` empty if all are `usual`.
  void Decode(std::string_view bytes, int encoding, int most, int usual, std::vector<uint8_t>& out);
  void CountValues();

  const ParquetColumn& leaf_;
  HybridDecoder decoder_;
  int entries_ = 0;
  int values_ = 0;
  Levels levels_;
  std::vector<uint32_t> values_before_;
};

}  // namespace minispark::sql
