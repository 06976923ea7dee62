// Parquet stores each field of a struct by itself, so a scan can treat it as any other column: read
// it alone, filter on it first, and skip row groups by its statistics.
#pragma once

#include "driver/sql/table.h"

namespace minispark::sql {

// The same table with such columns after its stored ones. Null if it is not of Parquet files.
TablePtr WithFieldColumns(const TablePtr& table);
std::string FieldColumnName(const Field& owner, const Field& field);

}  // namespace minispark::sql
