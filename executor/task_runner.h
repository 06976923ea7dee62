#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <vector>

#include "executor/kernel.h"
#include "proto/execution.pb.h"

namespace minispark {

// A stage's plan, made into kernels by the first task that needs them. Thread-safe.
class StageProgram {
 public:
  explicit StageProgram(proto::StagePlan plan) : plan_(std::move(plan)) {}

  const internal::TaskKernel& Root();

 private:
  const proto::StagePlan plan_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<internal::Kernel>> kernels_;
};

// Runs the task on this thread and says how it went, whatever it throws. A successful task's
// result stays in `task.result`. `queued` is when the task reached the executor.
proto::TaskReport RunTask(StageProgram& program, TaskContext& task,
                          std::chrono::steady_clock::time_point queued);

}  // namespace minispark
