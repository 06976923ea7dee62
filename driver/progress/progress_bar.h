#pragma once

#include <condition_variable>
#include <mutex>
#include <thread>

#include "driver/progress/stage_progress.h"

namespace minispark {

// Shows the stages' progress in the terminal's status line. It draws on a thread of its own, so a
// terminal that is paused holds up no job. Thread-safe.
class ProgressBar {
 public:
  ProgressBar() : painter_([this] { Paint(); }) {}
  ~ProgressBar();

  void Apply(const proto::Event& event);

 private:
  void Paint();

  std::mutex mutex_;
  std::condition_variable wake_;
  StageProgress progress_;
  bool stopping_ = false;
  std::thread painter_;
};

}  // namespace minispark
