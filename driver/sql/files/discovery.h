#pragma once

#include "driver/sql/files/files.h"
#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql {

// Lists the source's files, and reads their partition columns from folders such as
// `day=2024-01-31`. Of `table`, it uses the format and the options, and sets `files` and
// `partitioning`.
void DiscoverFiles(const FileSource& source, ScanSpec& table);

}  // namespace minispark::sql
