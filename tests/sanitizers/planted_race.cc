// A race with a callback that gRPC's queue delivers. The suppressions must not hide it.

#include <atomic>
#include <thread>

#include "common/rpc/event_loop.h"

int main() {
  static int unguarded = 0;
  // Relaxed, so that it orders the two writes in time but not for the sanitizer.
  static std::atomic<bool> written = false;
  minispark::rpc::EventLoop loop;
  loop.Post([] {
    ++unguarded;
    written.store(true, std::memory_order_relaxed);
  });
  while (!written.load(std::memory_order_relaxed)) std::this_thread::yield();
  return ++unguarded == 2 ? 0 : 1;
}
