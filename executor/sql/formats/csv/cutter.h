#pragma once

#include <vector>

#include "executor/sql/formats/scan_spec.h"

namespace minispark::sql {

// Where records start, about every `bytes`. A line feed may as well lie within quotes, so this may
// have to read the whole file.
std::vector<uint64_t> CutCsv(const ScanSpec& spec, const FileInfo& file, uint64_t bytes);

}  // namespace minispark::sql
