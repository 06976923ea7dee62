#pragma once

#include <atomic>
#include <cstdint>
#include <functional>

namespace minispark {

// The memory of one executor that tables, sorts and cached partitions may fill. Thread-safe.
class MemoryBudget {
 public:
  MemoryBudget(int64_t total, int slots) : total_(total), task_share_(total / slots) {}

  // `reclaim` is to free some cached data, and to say whether it freed any. Set it before use.
  void set_reclaimer(std::function<bool()> reclaim) { reclaim_ = std::move(reclaim); }

  // With `evict`, cached data gives way if needed.
  [[nodiscard]] bool TryTake(int64_t bytes, bool evict);
  // Succeeds even past the total.
  void Take(int64_t bytes);
  void Give(int64_t bytes) { used_ -= bytes; }

  int64_t total() const { return total_; }
  // A fixed share for each task keeps one from starving the others.
  int64_t task_share() const { return task_share_; }

 private:
  const int64_t total_;
  const int64_t task_share_;
  std::atomic<int64_t> used_ = 0;
  std::function<bool()> reclaim_;
};

// What the operators of one task hold together.
struct TaskMemory {
  MemoryBudget& budget;
  int64_t used = 0;
  int64_t peak = 0;
};

// Bytes that one operator holds. The destructor gives them back. Only the owning task uses it.
class Reservation {
 public:
  explicit Reservation(TaskMemory& memory) : memory_(memory) {}
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;
  ~Reservation() { Resize(0); }

  // Call before allocating. On false nothing has changed: spill, and go on in what is held.
  [[nodiscard]] bool TryResize(int64_t bytes);
  // For shrinking, and for the little without which an operator cannot make progress.
  void Resize(int64_t bytes);

  // The most that `TryResize` may grant. It leaves room for the operators further down the task.
  int64_t limit() const { return (memory_.budget.task_share() - (memory_.used - bytes_)) * 2 / 3; }
  int64_t bytes() const { return bytes_; }

 private:
  void Record(int64_t bytes);

  TaskMemory& memory_;
  int64_t bytes_ = 0;
};

}  // namespace minispark
