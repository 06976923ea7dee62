#pragma once

#include <memory>

#include "executor/sql/formats/parquet/footer.h"
#include "executor/sql/formats/parquet/page_stream.h"

namespace minispark::sql {

// One top-level column of one row group. Throws DamagedData.
class ColumnReader {
 public:
  virtual ~ColumnReader() = default;
  // There is at least one row, and all come after those of the last call.
  virtual Vector Read(const RowSet& rows) = 0;
};

// For a chunk that `is_flat`. It decodes only the rows that are asked for, straight into their
// vector. Texts point into their page, and stay in their dictionary if they have one.
std::unique_ptr<ColumnReader> ReadFlatColumn(StoredFile& file, const ParquetFooter& footer,
                                             int group, int column);

// For any chunk. It decodes all rows, `batch_rows` at a time.
std::unique_ptr<ColumnReader> ReadColumnWithArrow(StoredFile& file, const ParquetFooter& footer,
                                                  int group, int column, int batch_rows);

}  // namespace minispark::sql
