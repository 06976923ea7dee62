// For row groups so wide that a page of every column does not fit in a task's memory.
#pragma once

#include "executor/sql/formats/parquet/column_reader.h"

namespace minispark::sql {

// About what the reader of a leaf holds: a page, its levels and the dictionary. Without `peeks` it
// reads nothing, and assumes that the chunk is one page. Throws DamagedData.
int64_t ReaderBytes(StoredFile& file, const ParquetChunk& chunk, bool peeks);

// A reader that holds no page between calls. It copies about `slab_bytes` of rows ahead, and
// decompresses a page again for each slab. It gives no levels. Where that would not pay, it is the
// ordinary reader.
std::unique_ptr<ColumnReader> OpenInSlabs(const OpenRowGroup& group, const ParquetColumn& column,
                                          const Type& wanted, int64_t slab_bytes);

}  // namespace minispark::sql
