// The last kernels of actions that bring a result to the driver.
#pragma once

#include "executor/kernel.h"

namespace minispark::internal {

// Call it as the task's result grows. Throws if that alone passes spark.driver.maxResultSize.
void CheckResultSize(TaskContext& task);

// The result is a count and that many rows, at most as many as the payload says.
template <class T>
class CollectKernel : public TaskKernel {
 public:
  explicit CollectKernel(KernelArgs& args)
      : TaskKernel(args), parent_(args.Parent<Source<T>>()), limit_(args.Next<uint64_t>()) {}

  void Run(TaskContext& task, int partition) const override {
    uint64_t count = 0;
    task.result.Put(count);
    try {
      parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) {
        rows = rows.first(std::min<uint64_t>(rows.size(), limit_ - count));
        for (const T& row : rows) Write(task.result, row);
        count += rows.size();
        CheckResultSize(task);
        if (count == limit_) throw StopCompute();
      });
    } catch (const StopCompute&) {
      task.StopIfKilled();
    }
    std::memcpy(task.result.data(), &count, sizeof count);
    task.metrics.output_rows += count;
  }

 private:
  const Source<T>& parent_;
  const uint64_t limit_;
};

template <class T>
class CountKernel : public TaskKernel {
 public:
  explicit CountKernel(KernelArgs& args) : TaskKernel(args), parent_(args.Parent<Source<T>>()) {}

  void Run(TaskContext& task, int partition) const override {
    int64_t count = 0;
    parent_.ForEachBatch(task, partition, [&](std::span<const T> rows) { count += rows.size(); });
    Write(task.result, count);
  }

 private:
  const Source<T>& parent_;
};

}  // namespace minispark::internal
