// Between batches and the frames that Python reads and writes, which are Arrow streams. The payload
// of each is the schema.
#pragma once

#include "executor/sql/operator.h"

namespace minispark::sql {

class BatchesToArrow : public internal::Source<std::string> {
 public:
  explicit BatchesToArrow(internal::KernelArgs& args)
      : Source(args), input_(args.Parent<BatchSource>()), schema_(args.Next<Schema>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<std::string>& sink) const override;

 private:
  const BatchSource& input_;
  const Schema schema_;
};

class ArrowToBatches : public BatchSource {
 public:
  explicit ArrowToBatches(internal::KernelArgs& args)
      : Source(args),
        input_(args.Parent<internal::Source<std::string>>()),
        schema_(args.Next<Schema>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<Batch>& sink) const override;

 private:
  const internal::Source<std::string>& input_;
  const Schema schema_;
};

}  // namespace minispark::sql
