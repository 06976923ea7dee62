#include "driver/progress/progress_bar.h"

#include <absl/time/clock.h>

#include "common/status_line.h"

namespace minispark {

ProgressBar::~ProgressBar() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  wake_.notify_one();
  painter_.join();
  StatusLine::Hide();
}

void ProgressBar::Apply(const proto::Event& event) {
  const std::lock_guard lock(mutex_);
  progress_.Apply(event);
}

void ProgressBar::Paint() {
  std::unique_lock lock(mutex_);
  while (!wake_.wait_for(lock, std::chrono::milliseconds(100), [this] { return stopping_; })) {
    const std::string line = progress_.Describe(absl::ToUnixMicros(absl::Now()));
    lock.unlock();
    if (line.empty()) {
      StatusLine::Hide();
    } else {
      StatusLine::Show(line);
    }
    lock.lock();
  }
}

}  // namespace minispark
