#pragma once

#include <algorithm>

#include "common/columnar/vector.h"

namespace minispark::sql {

// How many rows like these make kMaxBatchBytes. At least one.
inline int64_t RowsThatFit(const Batch& sample) {
  return std::max<int64_t>(1, kMaxBatchBytes * sample.rows / (1 + sample.Bytes()));
}

}  // namespace minispark::sql
