#pragma once

#include <optional>

#include "common/columnar/vector.h"
#include "executor/shuffle/frame.h"

namespace minispark::sql {

// A list of batches of any length in bounded memory: what the task's budget refuses goes to a spill
// file.
class BatchStore {
 public:
  explicit BatchStore(TaskContext& task) : task_(task), reservation_(task.memory) {}

  void Add(const Batch& batch);
  // At any time, in any order.
  Batch Get(size_t index);
  size_t size() const { return entries_.size(); }
  void Clear();

 private:
  struct Entry {
    std::optional<Batch> batch;
    Extent frame;
  };

  TaskContext& task_;
  Reservation reservation_;
  std::vector<Entry> entries_;
  std::optional<FrameWriter> file_;
  ByteWriter bytes_;
  Frame frame_;
};

}  // namespace minispark::sql
