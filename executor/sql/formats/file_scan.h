#pragma once

#include "executor/sql/formats/scan_spec.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

// The payload is a tag and a ScanSpec.
class FileScan : public Operator {
 public:
  explicit FileScan(internal::KernelArgs& args);

 private:
  void Produce(TaskContext& task, int partition, const Emit& emit) const override;

  const ScanSpec spec_;
  const std::vector<int> stages_;
};

}  // namespace minispark::sql
