// What a scan of files can tell about where each row came from.
#pragma once

#include "driver/sql/table.h"

namespace minispark::sql {

// The column for `input_file_name()`, which spells the path otherwise than `_metadata` does.
inline constexpr char kFileUriColumn[] = "file_uri";

// The fields of Spark's `_metadata`. None for a table that is not of files.
Schema MetadataFieldsOf(const Table& table);

// The same table with those fields and kFileUriColumn as its last columns. Null if it is not of
// files.
TablePtr WithMetadataColumns(const TablePtr& table);

}  // namespace minispark::sql
