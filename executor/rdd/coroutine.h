#pragma once

#include <functional>
#include <memory>

namespace minispark::internal {

// Runs a function on a stack of its own, on the calling thread, a piece at a time. It turns a
// pipeline that pushes into one that can be pulled.
class Coroutine {
 public:
  explicit Coroutine(std::function<void()> body);
  // Unwinds an unfinished body, by having `Yield` throw StopCompute.
  ~Coroutine();

  // Runs the body until it yields (true) or ends (false). Throws what the body threw, each time.
  bool Resume();
  // Only within the body.
  void Yield();
  void ThrowIfFailed() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace minispark::internal
