#include "executor/rdd/action_kernels.h"

#include "common/error.h"
#include "executor/environment.h"

namespace minispark::internal {

void CheckResultSize(TaskContext& task) {
  const int64_t limit = task.env.max_result_bytes;
  if (limit > 0 && task.result.size() > limit) throw PermanentError(ResultTooLargeMessage(limit));
  // Doubling would touch twice the memory. Room that stays untouched costs none.
  constexpr size_t kLarge = 8 << 20;
  const size_t size = task.result.size();
  if (size > kLarge && task.result.capacity() - size < size / 4) task.result.Reserve(7 * size);
}

}  // namespace minispark::internal
