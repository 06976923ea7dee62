// The part of the scheduler that does without executors and workers: those that keep failing, and
// those that drain. Their running tasks finish first.

#include <algorithm>
#include <utility>

#include "driver/scheduler/scheduler.h"

namespace minispark::scheduling {
namespace {

constexpr int kStrikesOfAnExecutor = 3;
constexpr int kBadExecutorsOfAWorker = 2;
constexpr int kLossesOfAWorker = 2;
// Stands in for an executor that has counted against its worker, which it does only once.
constexpr ExecutorId kBlamedAlready = -1;

// Marks all failures at places whose `field` is `value`.
void Absolve(auto& stages, auto field, auto value) {
  for (auto& [id, stage] : stages) {
    for (auto& [index, places] : stage.failed_at) {
      for (auto& place : places) {
        if (place.*field == value) place.executor = kBlamedAlready;
      }
    }
  }
}

}  // namespace

// A failure says nothing about its place until the same task succeeds at another.
void Scheduler::BlameFailures(Stage& stage, const Task& success) {
  Executor& winner = executors_.at(success.executor);
  winner.strikes = 0;
  bad_executors_.erase(winner.worker);
  const auto failures = stage.failed_at.extract(success.index);
  if (failures.empty() || !limits_.exclude) return;
  std::set<ExecutorId> blamed = {success.executor, kBlamedAlready};
  for (const Place& place : failures.mapped()) {
    if (!blamed.insert(place.executor).second) continue;
    if (const auto alive = executors_.find(place.executor); alive != executors_.end()) {
      Executor& executor = alive->second;
      if (executor.leaving || ++executor.strikes < kStrikesOfAnExecutor) continue;
      MarkLeaving(executor);
    }
    Absolve(stages_, &Place::executor, place.executor);
    if (place.worker != winner.worker) BlameWorker(place.worker);
  }
}

void Scheduler::BlameWorker(WorkerId worker) {
  if (++bad_executors_[worker] < kBadExecutorsOfAWorker) return;
  bad_executors_.erase(worker);
  Exclude(worker, "tasks keep failing there that succeed elsewhere");
}

// The fault may be the reader's, or the link's. With either end gone, the job gets through.
void Scheduler::BlameLoss(Stage& maps, WorkerId worker) {
  if (!limits_.exclude || ++maps.losses[worker] < kLossesOfAWorker) return;
  maps.losses.erase(worker);
  Exclude(worker, "its shuffle output keeps proving unreadable");
}

void Scheduler::Exclude(WorkerId worker, std::string reason) {
  if (std::ranges::none_of(executors_, [&](const auto& entry) {
        return entry.second.worker != worker && !entry.second.leaving;
      })) {
    return;
  }
  actions_.emplace_back(ExcludeWorker{worker, std::move(reason)});
  Absolve(stages_, &Place::worker, worker);
  for (auto& [id, executor] : executors_) {
    if (executor.worker == worker) MarkLeaving(executor);
  }
}

void Scheduler::MarkLeaving(Executor& executor) {
  if (std::exchange(executor.leaving, true)) return;
  ++leaving_;
  Requeue();
}

void Scheduler::Apply(const WorkerDraining& event) {
  draining_.try_emplace(event.worker, 0);
  for (auto& [id, executor] : executors_) {
    if (executor.worker == event.worker) MarkLeaving(executor);
  }
}

void Scheduler::Apply(const OutputMoved& event) {
  const auto found = moves_.find(event.map_task);
  if (found == moves_.end() || found->second.executor != event.executor) return;
  const MoveOutput move = moves_.extract(found).mapped();
  const auto stage = stages_.find(move.stage);
  if (stage == stages_.end()) return;
  Partition& partition = stage->second.partitions[move.index];
  if (partition.output != move.map_task) return;
  if (!event.succeeded) return DropOutput(stage->second, partition);
  draining_.at(partition.worker) = next_task_;
  partition.worker = executors_.at(move.executor).worker;
  actions_.emplace_back(CommitMove{move});
}

void Scheduler::AdvanceDepartures() {
  for (auto next = executors_.begin(); next != executors_.end();) {
    const auto& [id, executor] = *next++;
    if (!executor.leaving || !executor.tasks.empty() || draining_.contains(executor.worker))
      continue;
    actions_.emplace_back(ReplaceExecutor{id});
    Apply(ExecutorLost{id});
  }
  for (auto next = draining_.begin(); next != draining_.end();) {
    const WorkerId worker = next++->first;
    if (!MoveOutputsOff(worker) || IsInUse(worker)) continue;
    actions_.emplace_back(ReleaseWorker{worker});
    Apply(WorkerLost{worker});
  }
}

bool Scheduler::MoveOutputsOff(WorkerId worker) {
  std::vector<ExecutorId> stayers;
  for (const auto& [id, executor] : executors_) {
    if (!executor.leaving) stayers.push_back(id);
  }
  bool empty = true;
  for (const auto& [id, stage] : stages_) {
    for (int index = 0; stage.spec.is_map && index < stage.partitions.size(); ++index) {
      const Partition& partition = stage.partitions[index];
      if (!partition.IsOn(worker)) continue;
      empty = false;
      if (stayers.empty() || moves_.contains(partition.output)) continue;
      const ExecutorId target = stayers[moves_.size() % stayers.size()];
      actions_.emplace_back(moves_[partition.output] = {id, index, partition.output, target});
    }
  }
  return empty;
}

bool Scheduler::IsInUse(WorkerId worker) const {
  const auto works_there = [&](const auto& entry) {
    const Executor& executor = entry.second;
    return executor.worker == worker && (!executor.tasks.empty() || TakesTasks(executor));
  };
  const auto may_read_from_it = [&](const auto& entry) {
    const Task& task = entry.second;
    return !task.killed && !stages_.at(task.stage).spec.parents.empty();
  };
  return std::ranges::any_of(executors_, works_there) ||
         std::any_of(tasks_.begin(), tasks_.lower_bound(draining_.at(worker)), may_read_from_it);
}

}  // namespace minispark::scheduling
