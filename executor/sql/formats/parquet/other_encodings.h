// The encodings that only Arrow's decoders know: those of booleans, DELTA and BYTE_STREAM_SPLIT.
#pragma once

#include "executor/sql/formats/parquet/page_stream.h"

namespace parquet {
class ColumnDescriptor;
}

namespace minispark::sql {

// The `count` values of a page as PLAIN, with a byte for each boolean. Throws DamagedData.
PageBytes ToPlain(const parquet::ColumnDescriptor& leaf, const PageHeader& header,
                  std::string_view values, int count);

}  // namespace minispark::sql
