#pragma once

#include "executor/memory/arena.h"
#include "executor/shuffle/frame.h"

namespace minispark {

// Frames on their way to a file. If that is a spill, the task can read them back.
class FrameStore final : public FrameSource {
 public:
  // With `holds`, frames stay in memory instead, as far as the task can spare it.
  FrameStore(TaskContext& task, FrameWriter file, bool holds)
      : task_(task), file_(std::move(file)), holds_(holds), reservation_(task.memory) {}

  Extent Append(std::string_view payload, uint32_t rows);
  FrameWriter& file() { return file_; }

  void Request(std::vector<FrameRef> frames) override;
  bool Next(Frame& frame) override;

 private:
  struct Held {
    std::string_view payload;
    uint32_t rows;
  };

  TaskContext& task_;
  FrameWriter file_;
  bool holds_;
  Reservation reservation_;
  Arena bytes_;
  std::vector<Held> held_;
  std::vector<FrameRef> requested_;
  size_t next_ = 0;
};

}  // namespace minispark
