#pragma once

#include "executor/blocks/broadcast_store.h"
#include "executor/blocks/shared_value.h"
#include "executor/task_context.h"

namespace minispark {
namespace internal {

// The task's executor's copy, or the driver's.
const SharedValue& LoadBroadcast(BroadcastRef ref, SharedValueDecoder decode);
void ReleaseBroadcast(BroadcastRef ref, bool destroy);

}  // namespace internal

// A handle on a constant that each executor receives once. Capture it by copy.
template <class T>
class Broadcast {
 public:
  Broadcast() = default;
  explicit Broadcast(internal::BroadcastRef ref) : ref_(ref) {}

  // Cheap enough to call for each row. Valid until the task ends.
  const T& Value() const {
    const TaskContext* task = TaskContext::Current();
    const internal::SharedValue* value = task != nullptr ? task->PinnedBroadcast(ref_.id) : nullptr;
    if (value == nullptr) [[unlikely]] {
      value = &internal::LoadBroadcast(ref_, Decode);
    }
    return static_cast<const internal::Shared<T>*>(value)->value();
  }
  const T& operator*() const { return Value(); }
  const T* operator->() const { return &Value(); }

  // Frees the executors' copies. They are fetched again if needed.
  void Unpersist() const { internal::ReleaseBroadcast(ref_, /*destroy=*/false); }
  // Frees the driver's copy too. Any later use fails, including that of a lineage which is computed
  // again.
  void Destroy() const { internal::ReleaseBroadcast(ref_, /*destroy=*/true); }

 private:
  static std::shared_ptr<const internal::SharedValue> Decode(std::string bytes) {
    return std::make_shared<internal::Shared<T>>(std::move(bytes));
  }

  internal::BroadcastRef ref_;
};

}  // namespace minispark
