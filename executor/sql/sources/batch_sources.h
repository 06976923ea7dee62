// Scans of tables that are RDDs: of batches, or of packed batches. A packed batch is one serialized
// row, so the runtime can ship and cache it, and count its size.
#pragma once

#include <string>

#include "executor/sql/operator.h"

namespace minispark::sql {

using PackedSource = internal::Source<std::string>;

std::string Pack(const Batch& batch);

class PackKernel : public PackedSource {
 public:
  explicit PackKernel(internal::KernelArgs& args)
      : Source(args), input_(args.Parent<BatchSource>()) {}

  void Compute(TaskContext& task, int partition, internal::Sink<std::string>& sink) const override;

 private:
  const BatchSource& input_;
};

// After the tag, the payload is the places of the columns to give, and whether the parent's batches
// are packed. Other columns are not unpacked.
class RddScan : public Operator {
 public:
  explicit RddScan(internal::KernelArgs& args)
      : Operator(args),
        input_(args.Parent<internal::Kernel>()),
        columns_(args.Next<std::vector<int>>()),
        packed_(args.Next<bool>()) {}

 protected:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

 private:
  Batch Unpack(std::string_view bytes) const;

  const internal::Kernel& input_;
  const std::vector<int> columns_;
  const bool packed_;
};

}  // namespace minispark::sql
