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

// Reads verified frames of one shuffle: from this host's disks directly, and otherwise from the
// workers, a few batches ahead. What cannot be read becomes the task's fetch failure.
class ShuffleReader final : public FrameSource {
 public:
  // Asks the driver where the range's blocks are.
  ShuffleReader(TaskContext& task, const ShuffleRange& range);
  ~ShuffleReader();

  // The frames of the range's blocks, in map order.
  std::vector<FrameRef> ListFrames();

  // Any frames of the same files.
  void Request(std::vector<FrameRef> frames) override;
  bool Next(Frame& frame) override;

  // All three steps.
  void ForEachFrame(const std::function<void(const Frame&)>& consume);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark
