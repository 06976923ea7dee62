// Batches through the runtime's external sort, whose records are a sort key and a row as bytes.
#pragma once

#include "common/columnar/builder.h"
#include "executor/shuffle/sorted_runs.h"
#include "executor/sql/operator.h"

namespace minispark::sql {

// `keys` come from `SortKeysOf`.
void AddRecords(const Batch& batch, const Vector& keys, SortedRunWriter& sorter);

// Turns sorted records into batches again.
class RecordDecoder {
 public:
  // With `keeps_keys`, the sort key is a last column.
  RecordDecoder(const TaskContext& task, std::vector<Type> types, bool keeps_keys, Emit emit);

  SortedBatchHandler handler();
  // Call at the end.
  void Flush();

 private:
  const int batch_rows_;
  const bool keeps_keys_;
  const Emit emit_;
  BatchBuilder builder_;
  int64_t bytes_ = 0;
};

}  // namespace minispark::sql
