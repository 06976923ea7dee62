#include "common/rpc/event_loop.h"

#include <grpc/grpc.h>
#include <grpcpp/alarm.h>
#include <grpcpp/completion_queue.h>

#include <chrono>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace minispark::rpc {

class EventLoop::Impl {
 public:
  using Clock = std::chrono::steady_clock;
  using Completion = std::function<void(bool)>;

  explicit Impl(std::unique_ptr<grpc::CompletionQueue> completion_queue)
      : queue(std::move(completion_queue)), thread_([this] { Run(); }) {
    // Keeps gRPC from shutting down with its last object. That waits up to 10 s for a poller which
    // it starts whenever a write has blocked.
    static std::once_flag once;
    std::call_once(once, grpc_init);
  }

  void Post(Callback callback, bool last = false) {
    {
      const std::lock_guard lock(mutex_);
      if (closed_) return;
      closed_ = last;
      posted_.push_back(std::move(callback));
      if (posted_.size() > 1) return;
    }
    // Only the poster that found the list empty gets here, and only once the alarm has fired.
    wake_.Set(queue.get(), gpr_time_0(GPR_CLOCK_MONOTONIC), &wake_);
  }

  void Stop() {
    Post([this] { cancelling = stopping_ = true; }, /*last=*/true);
    if (thread_.joinable()) thread_.join();
  }

  bool running() const { return thread_.joinable(); }

  const std::unique_ptr<grpc::CompletionQueue> queue;
  std::multimap<Clock::time_point, Callback> timers;
  std::map<const void*, Callback> cancellers;
  int pending_operations = 0;
  bool cancelling = false;

 private:
  void Run() {
    void* tag = nullptr;
    bool ok = false;
    while (!stopping_ || pending_operations > 0) {
      if (queue->AsyncNext(&tag, &ok, NextDeadline()) == grpc::CompletionQueue::GOT_EVENT) {
        Dispatch(tag, ok);
      }
      while (!cancelling && !timers.empty() && timers.begin()->first <= Clock::now()) {
        timers.extract(timers.begin()).mapped()();
      }
      while (cancelling && !cancellers.empty()) cancellers.extract(cancellers.begin()).mapped()();
    }
    timers.clear();
    queue->Shutdown();
    while (queue->Next(&tag, &ok)) {
    }
  }

  gpr_timespec NextDeadline() const {
    if (cancelling || timers.empty()) return gpr_inf_future(GPR_CLOCK_MONOTONIC);
    const std::chrono::nanoseconds wait = timers.begin()->first - Clock::now();
    return gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                        gpr_time_from_nanos(wait.count(), GPR_TIMESPAN));
  }

  void Dispatch(void* tag, bool ok) {
    if (tag != &wake_) {
      --pending_operations;
      (*std::unique_ptr<Completion>(static_cast<Completion*>(tag)))(ok);
      return;
    }
    std::vector<Callback> callbacks;
    {
      const std::lock_guard lock(mutex_);
      callbacks.swap(posted_);
    }
    for (const Callback& callback : callbacks) callback();
  }

  grpc::Alarm wake_;
  std::mutex mutex_;
  std::vector<Callback> posted_;
  bool closed_ = false;
  bool stopping_ = false;
  std::thread thread_;
};

EventLoop::EventLoop() : EventLoop(std::make_unique<grpc::CompletionQueue>()) {}

EventLoop::EventLoop(std::unique_ptr<grpc::CompletionQueue> queue)
    : impl_(std::make_unique<Impl>(std::move(queue))) {}

EventLoop::~EventLoop() { Stop(); }

void EventLoop::Stop() { impl_->Stop(); }

void EventLoop::CancelStreams() {
  if (impl_->running()) Call([this] { impl_->cancelling = true; });
}

void EventLoop::Post(Callback callback) { impl_->Post(std::move(callback)); }

void EventLoop::After(absl::Duration delay, Callback callback) {
  impl_->timers.emplace(Impl::Clock::now() + absl::ToChronoNanoseconds(delay), std::move(callback));
}

void* EventLoop::Tag(std::function<void(bool)> on_complete) {
  ++impl_->pending_operations;
  return new Impl::Completion(std::move(on_complete));
}

grpc::CompletionQueue* EventLoop::queue() { return impl_->queue.get(); }

void EventLoop::AddCanceller(const void* owner, Callback cancel) {
  impl_->cancellers[owner] = std::move(cancel);
}

void EventLoop::ForgetCanceller(const void* owner) { impl_->cancellers.erase(owner); }

}  // namespace minispark::rpc
