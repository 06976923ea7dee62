#pragma once

#include "executor/sql/operator.h"

namespace minispark::sql {

// A last kernel. Its result is a list of batches with the partition's last rows: at least as many
// as the payload says, if there are so many.
class TailKernel : public internal::TaskKernel {
 public:
  explicit TailKernel(internal::KernelArgs& args)
      : TaskKernel(args), input_(args.Parent<BatchSource>()), rows_(args.Next<int64_t>()) {}

  void Run(TaskContext& task, int partition) const override;

 private:
  const BatchSource& input_;
  const int64_t rows_;
};

}  // namespace minispark::sql
