#pragma once

#include "common/columnar/vector.h"

namespace minispark::sql {

// Exactly what the values of a column that is not nested span.
struct ColumnRange {
  void Add(const Vector& values);

  // NULL if there is no value. NaN does not count.
  Value least;
  Value most;
  int64_t nulls = 0;
  bool has_nan = false;
};

}  // namespace minispark::sql
