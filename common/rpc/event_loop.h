#pragma once

#include <absl/time/time.h>

#include <functional>
#include <future>
#include <memory>

namespace grpc {
class CompletionQueue;
}

namespace minispark::rpc {

// One thread that runs callbacks in order: gRPC completions, timers and posted work. State that
// only these callbacks touch needs no lock. They must not block or throw.
class EventLoop {
 public:
  using Callback = std::function<void()>;

  EventLoop();
  // Drives a server's queue.
  explicit EventLoop(std::unique_ptr<grpc::CompletionQueue> queue);
  ~EventLoop();

  // Runs what was posted so far, cancels the loop's streams and ends the thread. Work posted later
  // is dropped. Call it from another thread, before destroying what the callbacks use.
  void Stop();

  // The first half of `Stop`: from its return on, every stream is cancelled and no timer fires.
  void CancelStreams();

  // Thread-safe.
  void Post(Callback callback);

  // Runs `function` on the loop and waits for its result. Throws if the loop has stopped.
  template <class Function>
  auto Call(Function function) {
    auto task = std::make_shared<std::packaged_task<decltype(function())()>>(std::move(function));
    auto result = task->get_future();
    Post([task = std::move(task)] { (*task)(); });
    return result.get();
  }

  // The rest is for the loop's own thread.

  void After(absl::Duration delay, Callback callback);

  // A tag for one gRPC operation on `queue()`. The loop does not end before it has come back.
  void* Tag(std::function<void(bool ok)> on_complete);
  grpc::CompletionQueue* queue();

  // Has `CancelStreams` call `cancel`, unless `ForgetCanceller` comes first with the same `owner`.
  void AddCanceller(const void* owner, Callback cancel);
  void ForgetCanceller(const void* owner);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace minispark::rpc
