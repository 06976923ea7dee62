#pragma once

#include <utility>

namespace minispark::sql {

// Tells the evaluators that its thread makes which partition they work on, for `rand` and the like.
// That is not always the task's own: after a coalesce, one task computes several.
class PartitionScope {
 public:
  explicit PartitionScope(int partition) : outer_(std::exchange(current_, partition)) {}
  PartitionScope(const PartitionScope&) = delete;
  PartitionScope& operator=(const PartitionScope&) = delete;
  ~PartitionScope() { current_ = outer_; }

  // 0 outside any, as for the rows of VALUES.
  static int Current() { return current_; }

 private:
  static inline thread_local int current_ = 0;
  const int outer_;
};

}  // namespace minispark::sql
