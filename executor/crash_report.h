// What a job's process says as it dies of a signal: which one, in which task, and the stack.
#pragma once

#include "common/logging.h"

namespace minispark {

// From now on a crash is reported in the log and, with `on_terminal`, on standard error. The signal
// then ends the process as it would have. A signal that the job handles itself stays the job's.
void ReportCrashes(bool on_terminal);

// While one lives, a report names this task, and survives an overflow of this thread's stack.
class CrashScope {
 public:
  explicit CrashScope(const TaskTag& task);
  CrashScope(const CrashScope&) = delete;
  CrashScope& operator=(const CrashScope&) = delete;
  ~CrashScope();
};

}  // namespace minispark
