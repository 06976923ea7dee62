#include "driver/connect/threads.h"

#include <pthread.h>

#include <utility>

#include "common/units.h"

namespace minispark::connect {
namespace {

// Only the pages that are touched take memory.
constexpr size_t kStackBytes = 128 * kMiB;
constexpr std::chrono::seconds kIdleLife(30);

}  // namespace

Threads::~Threads() {
  std::unique_lock lock(mutex_);
  stopping_ = true;
  has_work_.notify_all();
  has_ended_.wait(lock, [&] { return threads_ == 0; });
}

bool Threads::Run(std::function<void()> work) {
  std::unique_lock lock(mutex_);
  if (busy_ == kMost) return false;
  if (busy_ == threads_) {
    const auto serve = [](void* threads) -> void* {
      static_cast<Threads*>(threads)->Serve();
      return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_t thread = {};
    const int error = pthread_create(&thread, &attributes, serve, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) return false;
    ++threads_;
  }
  ++busy_;
  waiting_.push_back(std::move(work));
  lock.unlock();
  has_work_.notify_one();
  return true;
}

void Threads::AwaitIdle() {
  std::unique_lock lock(mutex_);
  has_ended_.wait(lock, [&] { return busy_ == 0; });
}

void Threads::Serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    has_work_.wait_for(lock, kIdleLife, [&] { return stopping_ || !waiting_.empty(); });
    if (waiting_.empty()) break;
    std::function<void()> work = std::move(waiting_.front());
    waiting_.pop_front();
    lock.unlock();
    std::exchange(work, nullptr)();
    lock.lock();
    if (--busy_ == 0) has_ended_.notify_all();
  }
  --threads_;
  has_ended_.notify_all();
}

}  // namespace minispark::connect
