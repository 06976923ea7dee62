#pragma once

#include <arrow/type_fwd.h>

#include <vector>

namespace minispark::sql {

// For each leaf of a column that has these chunks: false if a sample shows that its values seldom
// repeat. Arrow's writer would hash a megabyte of them in each row group to find that out.
std::vector<bool> LeavesWorthADictionary(const arrow::ArrayVector& chunks);

}  // namespace minispark::sql
