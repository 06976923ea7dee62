#pragma once

#include <cstdint>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>

namespace minispark {

class TaskContext;

namespace internal {
class SharedValue;

// Names a broadcast's bytes among the driver's blobs.
struct BroadcastRef {
  int64_t id = -1;
  uint64_t size = 0;
};

using SharedValueDecoder = std::shared_ptr<const SharedValue> (*)(std::string bytes);

// Fetches the value unless the task's executor has it, and pins it to the task.
const SharedValue& PinBroadcast(TaskContext& task, BroadcastRef ref, SharedValueDecoder decode);

}  // namespace internal

inline constexpr const char* kDestroyedBroadcast = "A broadcast was used after its Destroy().";

// The broadcasts that one executor holds. Each is fetched and decoded once, however many tasks ask
// at the same time. Nothing says when a handle is dropped, so a new broadcast pushes out the
// longest unused ones once all take a quarter of the budget. Thread-safe.
class BroadcastStore {
 public:
  std::shared_ptr<const internal::SharedValue> Get(TaskContext& task, internal::BroadcastRef ref,
                                                   internal::SharedValueDecoder decode);

  // Gives what held the value, which may take time to destroy. Running tasks keep theirs.
  std::shared_ptr<void> Drop(int64_t id);

 private:
  struct Entry {
    std::mutex loading;
    std::shared_ptr<const internal::SharedValue> value;
    // These two are guarded by the store's lock.
    uint64_t size = 0;
    std::list<int64_t>::iterator place;
  };

  // Both require the lock.
  void Trim(uint64_t limit);
  std::shared_ptr<Entry> Remove(int64_t id);

  std::mutex mutex_;
  std::map<int64_t, std::shared_ptr<Entry>> entries_;
  // The least recently used first.
  std::list<int64_t> by_use_;
  uint64_t bytes_ = 0;
};

}  // namespace minispark
