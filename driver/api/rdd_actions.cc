#include "driver/api/rdd_actions.h"

#include <absl/strings/str_format.h>

#include "common/error.h"

namespace minispark::internal {

void ThrowEmptyRdd(const char* operation) {
  throw Error(absl::StrFormat("%s needs at least one row, but the RDD is empty.", operation));
}

void ThrowSumOverflow() {
  throw PermanentError("The sum does not fit 64 bits. Map the rows to double first.");
}

uint64_t CheckCount(int64_t count, const char* operation) {
  if (count >= 0) return count;
  throw Error(absl::StrFormat("%s needs a count of at least 0, not %d.", operation, count));
}

}  // namespace minispark::internal
