#include "executor/rdd/action_kernels.h"

#include "common/error.h"
#include "executor/environment.h"

namespace minispark::internal {

void CheckResultSize(const TaskContext& task) {
  const int64_t limit = task.env.max_result_bytes;
  if (limit > 0 && task.result.size() > limit) throw PermanentError(ResultTooLargeMessage(limit));
}

}  // namespace minispark::internal
