// The part of the scheduler that chooses tasks for slots.

#include <algorithm>
#include <limits>

#include "driver/scheduler/scheduler.h"

namespace minispark::scheduling {
namespace {

// Short tasks are queued ahead on an executor, up to about this much work for each slot, so that
// slots do not wait for the driver. Long ones are not: they could be stuck behind a straggler.
constexpr int64_t kQueueAheadMicros = 4000;
constexpr int kMaxQueuedPerSlot = 256;

// A task is a straggler once this share of its stage is done and it has taken this many times their
// median. Both are Spark's defaults.
constexpr double kSpeculationQuantile = 0.9;
constexpr int64_t kSpeculationMultiplier = 3;

}  // namespace

void Scheduler::Enqueue(Stage& stage, int index) {
  if (!runnable_.contains(stage.spec.id) || stage.partitions[index].running != kNoTask) return;
  ++stage.pending_count;
  const std::optional<ExecutorId> preferred = PreferredExecutor(stage, index);
  (preferred ? stage.pending_on[*preferred] : stage.pending).push_back(index);
}

std::optional<ExecutorId> Scheduler::PreferredExecutor(const Stage& stage, int index) const {
  if (const auto tried = stage.failed_at.find(index);
      tried != stage.failed_at.end() && executors_.size() > 1) {
    return LeastTried(tried->second, index);
  }
  if (!stage.spec.cache_keys.empty()) {
    for (const CacheKey key : stage.spec.cache_keys[index]) {
      const auto holder = cached_.find(key);
      if (holder != cached_.end() && TakesTasks(executors_.at(holder->second)))
        return holder->second;
    }
  }
  return stage.spec.hosts.empty() ? std::nullopt : ExecutorOn(stage.spec.hosts[index], index);
}

// Nothing if no executor is nearer than another.
std::optional<ExecutorId> Scheduler::ExecutorOn(const std::vector<std::string>& hosts,
                                                int index) const {
  std::vector<ExecutorId> near;
  for (const auto& [id, executor] : executors_) {
    if (TakesTasks(executor) && std::ranges::count(hosts, executor.host) > 0) near.push_back(id);
  }
  if (near.empty() || near.size() == executors_.size()) return std::nullopt;
  return near[index % near.size()];
}

// A task that has failed goes to another worker, or at least another executor. The search starts at
// a different place for each, which spreads them.
ExecutorId Scheduler::LeastTried(const std::vector<Place>& tried, int index) const {
  auto next = executors_.lower_bound((tried.back().executor + 1 + index) %
                                     (executors_.rbegin()->first + 1));
  ExecutorId best = 0;
  size_t fewest = std::numeric_limits<size_t>::max();
  for (size_t left = executors_.size(); left > 0 && fewest > 0; --left, ++next) {
    if (next == executors_.end()) next = executors_.begin();
    const auto& [id, executor] = *next;
    const size_t failures = std::ranges::count(tried, executor.worker, &Place::worker) +
                            std::ranges::count(tried, id, &Place::executor);
    if (!TakesTasks(executor) || failures >= fewest) continue;
    best = id;
    fewest = failures;
  }
  return best;
}

void Scheduler::RebuildQueues(Stage& stage) {
  stage.pending.clear();
  stage.pending_on.clear();
  stage.pending_count = stage.idle_ticks = 0;
  runnable_.insert(stage.spec.id);
  for (int index = 0; index < stage.partitions.size(); ++index) {
    if (stage.partitions[index].output == kNoTask) Enqueue(stage, index);
  }
}

bool Scheduler::wants_ticks() const {
  return WaitsForLocality() || (limits_.speculate && !tasks_.empty()) || leaving_ > 0 ||
         !draining_.empty();
}

bool Scheduler::WaitsForLocality() const {
  return std::ranges::any_of(runnable_,
                             [this](StageId id) { return !stages_.at(id).pending_on.empty(); });
}

Load Scheduler::CurrentLoad() const {
  Load load{.executors = static_cast<int>(executors_.size()), .slots = total_slots_};
  for (const StageId id : runnable_) load.waiting_tasks += stages_.at(id).pending_count;
  std::set<ExecutorId> holders;
  for (const auto& [key, executor] : cached_) holders.insert(executor);
  for (const auto& [id, executor] : executors_) {
    if (executor.tasks.empty() && !holders.contains(id)) load.idle_executors.push_back(id);
  }
  return load;
}

void Scheduler::Apply(const Tick& /*event*/) {
  ++ticks_;
  if (leaving_ > 0 || !draining_.empty()) AdvanceDepartures();
  if (executors_by_backlog_.empty() || executors_by_backlog_.begin()->first >= 0) return;
  for (const StageId id : runnable_) ++stages_.at(id).idle_ticks;
  if (limits_.speculate) Speculate();
}

void Scheduler::Speculate() {
  for (const StageId id : runnable_) {
    Stage& stage = stages_.at(id);
    const int count = static_cast<int>(stage.partitions.size());
    const int enough = std::max(1, static_cast<int>(kSpeculationQuantile * count));
    if (stage.pending_count > 0 || count - stage.missing < enough) continue;
    const auto median = stage.run_micros.begin() + std::ssize(stage.run_micros) / 2;
    std::ranges::nth_element(stage.run_micros, median);
    // The first tick may come at once after the launch.
    const int64_t patience = kSpeculationMultiplier * *median / kTickMicros + 2;
    for (int index = 0; index < count; ++index) {
      Partition& partition = stage.partitions[index];
      if (partition.running == kNoTask || partition.speculative != kNoTask) continue;
      const Task& slow = tasks_.at(partition.running);
      if (ticks_ - slow.launch_tick < patience) continue;
      for (const auto& [backlog, executor] : executors_by_backlog_) {
        if (backlog >= 0) break;
        if (executor == slow.executor || !HasRoom(executors_.at(executor), stage, partition))
          continue;
        partition.speculative = Launch(stage, index, executor);
        break;
      }
    }
  }
}

void Scheduler::FillSlots() {
  const auto has_pending = [this](StageId id) { return stages_.at(id).pending_count > 0; };
  // The least busy executor goes first, which spreads a stage over all of them.
  for (auto next = executors_by_backlog_.begin();
       next != executors_by_backlog_.end() && std::ranges::any_of(runnable_, has_pending);) {
    const auto [backlog, id] = *next;
    if (LaunchOn(id)) {
      next = executors_by_backlog_.upper_bound({backlog, id});
    } else if (backlog >= 0 && executors_.at(id).suspects == 0 && leaving_ == 0 &&
               !WaitsForLocality()) {
      return;
    } else {
      ++next;
    }
  }
}

// Of the jobs that have a task for the executor, the one with the fewest under way gets the slot,
// and of those the one that has waited longest.
// Until there is room for that task, no other is queued: it would never get its turn.
bool Scheduler::LaunchOn(ExecutorId id) {
  const Executor& executor = executors_.at(id);
  const auto claim_of = [this](const Stage& stage) {
    const Job& job = jobs_.at(stage.job);
    return std::pair(job.outstanding, job.last_task);
  };
  Stage* best = nullptr;
  for (const StageId stage_id : runnable_) {
    Stage& stage = stages_.at(stage_id);
    if (QueueFor(stage, id) == nullptr) continue;
    if (best == nullptr || claim_of(stage) < claim_of(*best)) {
      best = &stage;
    }
  }
  if (best == nullptr) return false;

  std::deque<int>& queue = *QueueFor(*best, id);
  const int index = queue.front();
  if (!HasRoom(executor, *best, best->partitions[index])) return false;
  queue.pop_front();
  --best->pending_count;
  if (queue.empty())
    std::erase_if(best->pending_on, [](auto& entry) { return entry.second.empty(); });

  best->partitions[index].running = Launch(*best, index, id);
  return true;
}

TaskId Scheduler::Launch(Stage& stage, int index, ExecutorId executor) {
  Partition& partition = stage.partitions[index];
  const TaskId id = jobs_.at(stage.job).last_task = next_task_++;
  const Task task{stage.spec.id, index, stage.job, executor, partition.crashes, ticks_};
  tasks_.emplace_hint(tasks_.end(), id, task);
  Account(id, task, +1);
  actions_.emplace_back(
      LaunchTask{id, task.stage, stage.spec.partitions[index], partition.attempts++, executor});
  return id;
}

std::deque<int>* Scheduler::QueueFor(Stage& stage, ExecutorId id) const {
  if (const auto own = stage.pending_on.find(id); own != stage.pending_on.end())
    return &own->second;
  if (!stage.pending.empty()) return &stage.pending;
  // Reading a stored block from afar costs less than waiting for a slot on its host.
  if (!stage.spec.hosts.empty() && stage.spec.cache_keys.empty() && stage.failed_at.empty() &&
      executors_.at(id).backlog() < 0) {
    for (auto& [owner, queue] : stage.pending_on) {
      const auto executor = executors_.find(owner);
      if (executor == executors_.end() || executor->second.backlog() >= 0) return &queue;
    }
  }
  if (stage.pending_on.empty() || stage.idle_ticks < limits_.locality_ticks ||
      executors_.at(id).backlog() >= 0) {
    return nullptr;
  }
  // A task's last chance is not spent on a worker where it has failed already.
  std::deque<int>& others = stage.pending_on.begin()->second;
  const auto tried = stage.failed_at.find(others.front());
  const bool spared =
      tried != stage.failed_at.end() && std::ssize(tried->second) + 1 >= limits_.max_failures &&
      std::ranges::count(tried->second, executors_.at(id).worker, &Place::worker) > 0;
  return spared ? nullptr : &others;
}

bool Scheduler::HasRoom(const Executor& executor, const Stage& stage,
                        const Partition& partition) const {
  if (executor.isolated > 0 || !TakesTasks(executor)) return false;
  if (partition.crashes > 1) return executor.tasks.empty();
  if (executor.backlog() < 0) return true;
  if (partition.crashes > 0 || executor.suspects > 0 || stage.typical_micros < 0) return false;
  // Near a stage's end, less is queued, so that all slots finish together.
  const int64_t per_slot =
      std::min<int64_t>({kQueueAheadMicros / (stage.typical_micros + 1), kMaxQueuedPerSlot,
                         stage.pending_count / total_slots_});
  return executor.backlog() < per_slot * executor.slots;
}

void Scheduler::Account(TaskId id, const Task& task, int change) {
  Executor& executor = executors_.at(task.executor);
  auto entry = executors_by_backlog_.extract({executor.backlog(), task.executor});
  if (change > 0) {
    executor.tasks.insert(executor.tasks.end(), id);
  } else {
    executor.tasks.erase(id);
  }
  entry.value().first = executor.backlog();
  executors_by_backlog_.insert(std::move(entry));
  if (task.crashes > 0) executor.suspects += change;
  if (task.crashes > 1) executor.isolated += change;
  if (const auto job = jobs_.find(task.job); job != jobs_.end()) job->second.outstanding += change;
}

}  // namespace minispark::scheduling
