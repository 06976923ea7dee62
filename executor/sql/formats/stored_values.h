// What the decoders of binary formats share.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>

#include "common/columnar/sql_error.h"
#include "common/serialization/load.h"

namespace minispark::sql {

// What the decoders throw. Their caller adds the file and the column.
class DamagedData : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// To a finer unit of time, which throws on overflow.
inline int64_t ScaleUp(int64_t time, int64_t factor) {
  int64_t scaled = 0;
  if (__builtin_mul_overflow(time, factor, &scaled)) {
    throw SqlError("DATETIME_OVERFLOW", "A stored time is too large to count in microseconds.");
  }
  return scaled;
}

}  // namespace minispark::sql
