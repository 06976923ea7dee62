#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace minispark::connect {

// Runs each piece of work at once, on an idle thread or a new one. Their stacks hold the deepest
// plan that is allowed. Thread-safe.
class Threads {
 public:
  static constexpr int kMost = 2048;

  // Waits for all work to end.
  ~Threads();

  // False if `kMost` are busy, or the system has no more. `work` must not throw.
  [[nodiscard]] bool Run(std::function<void()> work);
  void AwaitIdle();

 private:
  void Serve();

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable has_ended_;
  std::deque<std::function<void()>> waiting_;
  int threads_ = 0;
  // Work that waits or runs.
  int busy_ = 0;
  bool stopping_ = false;
};

}  // namespace minispark::connect
