#include "executor/task_context.h"

#include "common/error.h"
#include "executor/blocks/shared_value.h"
#include "executor/environment.h"

namespace minispark {

const TaskInfo& CurrentTask() {
  const TaskContext* task = TaskContext::Current();
  if (task == nullptr) throw Error("CurrentTask() works only on a task's own thread.");
  return task->info;
}

TaskContext::TaskContext(Environment& environment, const TaskInfo& task_info)
    : env(environment), info(task_info), memory{environment.budget} {
  current_ = this;
}

TaskContext::~TaskContext() { current_ = nullptr; }

void TaskContext::FailFetch(FetchFailure failure) {
  StopIfKilled();
  if (!fetch_failure_) fetch_failure_ = std::move(failure);
  throw Error(fetch_failure_->message);
}

void TaskContext::Pin(std::shared_ptr<const internal::SharedValue> value, int64_t broadcast) {
  for (const Pinned& pinned : pinned_) {
    if (pinned.value == value) return;
  }
  pinned_.push_back({broadcast, std::move(value)});
}

void TaskContext::RequireLongLived(std::string_view text) {
  if (text.empty() || IsReadOnlyData(text)) return;
  for (const Pinned& pinned : pinned_) {
    if (pinned.value->Covers(text)) return;
  }
  throw PermanentError(
      "A function returned a std::string_view that points neither into its input, a broadcast nor "
      "a literal, so the text may be gone. Return std::string instead.");
}

}  // namespace minispark
