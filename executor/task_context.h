#pragma once

#include <atomic>
#include <compare>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/serialization/bytes.h"
#include "executor/memory/budget.h"

namespace minispark {

class Environment;
namespace internal {
class SharedValue;
}

struct TaskInfo {
  int stage = 0;
  int partition = 0;
  // Counts the runs of this partition of this stage, from 0.
  int attempt = 0;
  int executor = 0;
  // Unique in the application.
  int64_t id = 0;
};

// The task that this thread runs. Throws anywhere else.
const TaskInfo& CurrentTask();

// Where the file of this name from `--files` is, in the driver and in tasks alike.
std::string FilePath(const std::string& name);

struct TaskMetrics {
  int64_t input_rows = 0;
  int64_t input_bytes = 0;
  int64_t output_rows = 0;
  int64_t output_bytes = 0;
  int64_t shuffle_local_bytes = 0;
  int64_t shuffle_remote_bytes = 0;
  int64_t shuffle_write_bytes = 0;
  int64_t spill_bytes = 0;
  int64_t broadcast_fetches = 0;
  int64_t broadcast_driver_bytes = 0;
  int64_t cache_memory_bytes = 0;
  int64_t cache_disk_bytes = 0;
  int64_t fetch_wait_micros = 0;
  int64_t shuffle_read_rows = 0;
  int64_t shuffle_write_rows = 0;
};

// A range of a file.
struct Extent {
  uint64_t offset = 0;
  uint64_t length = 0;
};

// A map task's rows for one reducer.
struct BlockEntry {
  uint32_t reducer = 0;
  // Its only frame or, if `bytes` differs from the length, the frame that lists its frames.
  Extent extent;
  uint64_t bytes = 0;
};

// One partition of a persisted RDD. Each call of `Persist` makes a new cache.
struct BlockId {
  auto operator<=>(const BlockId&) const = default;

  int cache = 0;
  int partition = 0;
};

struct CacheUpdate {
  BlockId block;
  bool held = false;
  int64_t memory_bytes = 0;
  int64_t disk_bytes = 0;
};

// One computation of one partition of one RDD: the unit in which accumulator updates count.
struct ComputeScope {
  int node = 0;
  int partition = 0;
  int serial = 0;
};

// What one scope has added to one accumulator.
struct AccumulatorCell {
  virtual ~AccumulatorCell() = default;
  virtual std::string Serialize() const = 0;

  int64_t accumulator = 0;
  int64_t additions = 0;
  ComputeScope scope;
};

// Unwinds a task that is killed, or a pipeline whose consumer has had enough. Not a
// std::exception, so that user code is unlikely to catch it.
struct StopCompute {};

// The state of one running task. Only its own thread uses it, except for `Kill`.
class TaskContext {
 public:
  struct FetchFailure {
    int stage = 0;
    std::optional<int64_t> map_task;
    std::string message;
  };

  static constexpr int64_t kNoBroadcast = -2;

  // Null outside a task.
  static TaskContext* Current() { return current_; }

  // Makes this the thread's current task until it is destroyed.
  TaskContext(Environment& environment, const TaskInfo& task_info);
  ~TaskContext();

  void Kill() { killed_.store(true, std::memory_order_relaxed); }
  bool killed() const { return killed_.load(std::memory_order_relaxed); }
  // Call once for each batch.
  void StopIfKilled() const {
    if (killed()) throw StopCompute();
  }

  // Throws. The task is reported as having lost its input even if user code catches that.
  [[noreturn]] void FailFetch(FetchFailure failure);
  const std::optional<FetchFailure>& fetch_failure() const { return fetch_failure_; }

  ComputeScope NewScope(int node, int partition) { return {node, partition, ++scopes_}; }

  // Keeps a value, and so views into it, valid until the task ends.
  void Pin(std::shared_ptr<const internal::SharedValue> value, int64_t broadcast = kNoBroadcast);
  const internal::SharedValue* PinnedBroadcast(int64_t broadcast) const {
    for (const Pinned& pinned : pinned_) {
      if (pinned.broadcast == broadcast) return pinned.value.get();
    }
    return nullptr;
  }
  // Throws unless the text is empty, a literal or part of a pinned value.
  void RequireLongLived(std::string_view text);

  Environment& env;
  const TaskInfo info;
  TaskMemory memory;
  TaskMetrics metrics;
  // Whose user code is running.
  ComputeScope scope;
  std::vector<std::unique_ptr<AccumulatorCell>> accumulator_cells;
  // For the driver: an action's result, or a map task's summary.
  ByteWriter result;
  std::vector<BlockEntry> map_output;
  uint64_t map_output_digest = 0;
  std::vector<CacheUpdate> cache_updates;

 private:
  struct Pinned {
    int64_t broadcast;
    std::shared_ptr<const internal::SharedValue> value;
  };

  static inline thread_local TaskContext* current_ = nullptr;

  std::atomic<bool> killed_ = false;
  std::optional<FetchFailure> fetch_failure_;
  int scopes_ = 0;
  std::vector<Pinned> pinned_;
};

}  // namespace minispark
