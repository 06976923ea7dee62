#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <vector>

#include "executor/shuffle/frame.h"

namespace minispark {

// A part of a shuffle. The ranges leave out their ends; the default is the whole shuffle.
struct ShuffleRange {
  static ShuffleRange Reducer(int stage, int reducer) { return {stage, reducer, reducer + 1}; }

  int stage = 0;
  int reducer_begin = 0;
  int reducer_end = std::numeric_limits<int>::max();
  int map_begin = 0;
  int map_end = std::numeric_limits<int>::max();
};

struct FrameRef {
  // Among the workers that the reader knows.
  uint32_t worker = 0;
  int64_t map_task = 0;
  Extent extent;
};

// Reads verified frames of one shuffle: from this host's disks directly, and otherwise from the
// workers, a few batches ahead. What cannot be read becomes the task's fetch failure.
class ShuffleReader {
 public:
  // Asks the driver where the range's blocks are.
  ShuffleReader(TaskContext& task, const ShuffleRange& range);
  ~ShuffleReader();

  // The frames of the range's blocks, in map order.
  std::vector<FrameRef> ListFrames();

  // Queues frames of the same files, to be given by `Next` in this order.
  void Request(std::vector<FrameRef> frames);
  // False once all that were requested are given.
  bool Next(Frame& frame);

  // Of all blocks in the range.
  uint64_t total_bytes() const;

  // All three steps.
  void ForEachFrame(const std::function<void(const Frame&)>& consume);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark
