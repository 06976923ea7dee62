#include "executor/sql/operators/tail.h"

#include <deque>

namespace minispark::sql {

void TailKernel::Run(TaskContext& task, int partition) const {
  std::deque<Batch> last;
  int64_t held = 0;
  Pull(input_, task, partition, [&](const Batch& batch) {
    held += last.emplace_back(batch).rows;
    for (; !last.empty() && held - last.front().rows >= rows_; last.pop_front())
      held -= last.front().rows;
  });
  internal::Write(task.result, std::vector<Batch>(last.begin(), last.end()));
}

}  // namespace minispark::sql
