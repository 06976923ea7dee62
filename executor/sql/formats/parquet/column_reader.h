#pragma once

#include <memory>

#include "executor/sql/formats/parquet/page_levels.h"
#include "executor/sql/formats/parquet/page_stream.h"
#include "executor/sql/formats/parquet/rebase.h"

namespace minispark::sql {

// A row group of an open file. All of it must outlive its readers.
struct OpenRowGroup {
  StoredFile& file;
  const ParquetFooter& footer;
  const Rebaser& rebaser;
  int index;
};

// One column of one row group. Throws DamagedData.
class ColumnReader {
 public:
  // The column lies in no list. Its structs lose the fields that `wanted` lacks, as far as they
  // can, and are otherwise read as they are stored.
  static std::unique_ptr<ColumnReader> Open(const OpenRowGroup& group, const ParquetColumn& column,
                                            const Type& wanted);
  virtual ~ColumnReader() = default;

  // There is at least one row, and all come after those of the last call. If it gets `levels`, it
  // appends those of its first leaf.
  //
  // A column within a list gives an element for each item, and also a NULL for each list above it
  // that is empty or NULL. No range refers to those.
  virtual Vector Read(const RowSet& rows, Levels* levels) = 0;
};

}  // namespace minispark::sql
