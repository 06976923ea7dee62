#include "executor/blocks/broadcast_store.h"

#include "common/status.h"
#include "executor/environment.h"
#include "executor/task_context.h"

namespace minispark {

std::shared_ptr<const internal::SharedValue> BroadcastStore::Get(
    TaskContext& task, internal::BroadcastRef ref, internal::SharedValueDecoder decode) {
  std::shared_ptr<Entry> entry;
  {
    const std::lock_guard lock(mutex_);
    std::shared_ptr<Entry>& slot = entries_[ref.id];
    if (slot == nullptr) slot = std::make_shared<Entry>();
    entry = slot;
  }
  const std::lock_guard lock(entry->loading);
  if (entry->value == nullptr) {
    absl::StatusOr<std::string> bytes = task.env.driver.ReadBlob(ref.id, 0, ref.size);
    if (!bytes.ok()) ThrowIfError(WithContext("Cannot fetch a broadcast", bytes.status()));
    entry->value = decode(*std::move(bytes));
    ++task.metrics.broadcast_fetches;
  }
  return entry->value;
}

const internal::SharedValue& internal::PinBroadcast(TaskContext& task, BroadcastRef ref,
                                                    SharedValueDecoder decode) {
  const std::shared_ptr<const SharedValue> value = task.env.broadcasts.Get(task, ref, decode);
  task.Pin(value, ref.id);
  return *value;
}

}  // namespace minispark
