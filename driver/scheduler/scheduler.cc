#include "driver/scheduler/scheduler.h"

#include <absl/strings/str_format.h>

#include <algorithm>

namespace minispark::scheduling {

std::vector<Action> Scheduler::Step(const Event& event) {
  std::visit([this](const auto& each) { Apply(each); }, event);
  if (std::exchange(replan_, false)) Replan();
  FillSlots();
  return std::exchange(actions_, {});
}

bool Scheduler::IsComplete(StageId stage) const {
  const auto found = stages_.find(stage);
  return found != stages_.end() && found->second.missing == 0;
}

void Scheduler::Apply(const JobSubmitted& event) {
  for (const StageSpec& spec : event.new_stages) {
    const int count = static_cast<int>(spec.partitions.size());
    stages_[spec.id] = {
        .spec = spec, .partitions = std::vector<Partition>(count), .missing = count};
    for (const StageId parent : spec.parents) {
      stages_.at(parent).reader_caches.insert(spec.caches.begin(), spec.caches.end());
    }
  }
  jobs_[event.job].final_stage = event.final_stage;
  replan_ = true;
}

void Scheduler::Apply(const JobCancelled& event) {
  if (jobs_.contains(event.job)) FinishJob(event.job, event.reason);
}

void Scheduler::Apply(const StageReleased& event) { stages_.erase(event.stage); }

void Scheduler::Apply(const ExecutorAdded& event) {
  const auto [entry, added] =
      executors_.try_emplace(event.executor, Executor{event.worker, event.slots, event.host});
  if (!added) return;
  executors_by_backlog_.emplace(-event.slots, event.executor);
  total_slots_ += event.slots;
  if (draining_.contains(event.worker)) MarkLeaving(entry->second);
  // Tasks may be waiting for executors that take none from now on.
  if (leaving_ > 0) Requeue();
}

// Nobody knows which task, if any, killed an executor. All that it held are suspected; a task that
// is suspected twice runs alone; and only one that was alone is charged a failure.
void Scheduler::Apply(const ExecutorLost& event) {
  const auto found = executors_.find(event.executor);
  if (found == executors_.end()) return;
  const std::set<TaskId> held = found->second.tasks;
  for (const TaskId id : held) {
    actions_.emplace_back(AbandonTask{id, event.reason});
    const std::optional<Task> task = Retire(id);
    if (!task || !event.suspicious) continue;
    ++stages_.at(task->stage).partitions[task->index].crashes;
    if (held.size() == 1) ChargeFailure(*task, event.reason, /*permanent=*/false);
  }
  executors_by_backlog_.erase({found->second.backlog(), event.executor});
  total_slots_ -= found->second.slots;
  leaving_ -= found->second.leaving;
  executors_.erase(found);
  std::erase_if(cached_, [&](const auto& entry) { return entry.second == event.executor; });
  std::erase_if(moves_, [&](const auto& entry) { return entry.second.executor == event.executor; });
  Requeue();
}

void Scheduler::Apply(const WorkerLost& event) {
  std::vector<ExecutorId> lost;
  for (const auto& [id, executor] : executors_) {
    if (executor.worker == event.worker) lost.push_back(id);
  }
  for (const ExecutorId id : lost) {
    Apply(ExecutorLost{id, absl::StrFormat("The worker of executor %d was lost", id), false});
  }
  draining_.erase(event.worker);
  for (auto& [id, stage] : stages_) {
    if (!stage.spec.is_map) continue;
    for (Partition& partition : stage.partitions) {
      if (partition.IsOn(event.worker)) DropOutput(stage, partition);
    }
  }
}

void Scheduler::Apply(const TaskSucceeded& event) {
  const std::optional<Task> task = Retire(event.task);
  if (!task) return;
  Stage& stage = stages_.at(task->stage);
  Partition& partition = stage.partitions[task->index];
  partition.output = event.task;
  KillAttempts(partition);
  if (limits_.speculate) stage.run_micros.push_back(event.run_micros);
  partition.worker = executors_.at(task->executor).worker;
  partition.failures = partition.crashes = 0;
  BlameFailures(stage, *task);
  const std::optional<uint64_t> earlier = std::exchange(partition.digest, event.digest);
  actions_.emplace_back(CommitTask{task->stage, task->index, stage.job, !earlier});
  if (earlier && *earlier != event.digest) RollBackAfter(task->stage);
  stage.typical_micros = stage.typical_micros < 0
                             ? event.run_micros
                             : (3 * stage.typical_micros + event.run_micros) / 4;
  if (--stage.missing == 0) AdvancePast(stage);
}

void Scheduler::Apply(const TaskFailed& event) {
  const std::optional<Task> task = Retire(event.task);
  if (task) ChargeFailure(*task, event.error, event.permanent);
}

// The reader is not charged. A report that names output which has been replaced since drops
// nothing.
void Scheduler::Apply(const FetchFailed& event) {
  const std::optional<Task> task = Retire(event.task);
  if (!task) return;
  Enqueue(stages_.at(task->stage), task->index);
  if (!event.map_task || !stages_.contains(event.map_stage)) return;
  Stage& maps = stages_.at(event.map_stage);
  const auto named = std::ranges::find(maps.partitions, *event.map_task, &Partition::output);
  if (named == maps.partitions.end()) return;
  // One unreadable file seldom comes alone, and finding each in turn would take a round apiece.
  for (Partition& partition : maps.partitions) {
    if (!partition.IsOn(named->worker)) continue;
    DropOutput(maps, partition);
    ++partition.output_losses;
  }
  BlameLoss(maps, named->worker);
  if (named->output_losses >= limits_.max_output_losses) {
    FailJobsNeeding(task->stage,
                    absl::StrFormat("Stage %d lost its input %d times. %s", task->stage,
                                    std::exchange(named->output_losses, 0), event.error));
  }
}

void Scheduler::Apply(const TaskStopped& event) {
  const std::optional<Task> task = Retire(event.task);
  if (!task) return;
  Stage& stage = stages_.at(task->stage);
  // It waited behind a long task, so queueing ahead stops until short ones are seen again.
  stage.typical_micros = -1;
  if (Partition& partition = stage.partitions[task->index]; partition.running == kNoTask)
    --partition.attempts;
  Enqueue(stage, task->index);
}

void Scheduler::Apply(const PartitionCached& event) {
  if (event.held && executors_.contains(event.executor)) {
    cached_[event.key] = event.executor;
  } else if (const auto found = cached_.find(event.key);
             found != cached_.end() && found->second == event.executor) {
    cached_.erase(found);
  }
}

void Scheduler::Apply(const CacheReleased& event) {
  cached_.erase(cached_.lower_bound({event.cache, 0}), cached_.lower_bound({event.cache + 1, 0}));
}

std::optional<Scheduler::Task> Scheduler::Retire(TaskId id) {
  const auto found = tasks_.find(id);
  if (found == tasks_.end()) return std::nullopt;
  const Task task = found->second;
  tasks_.erase(found);
  Account(id, task, -1);
  if (task.killed) return std::nullopt;
  Partition& partition = stages_.at(task.stage).partitions[task.index];
  if (partition.running == id) partition.running = partition.speculative;
  partition.speculative = kNoTask;
  return task;
}

void Scheduler::ChargeFailure(const Task& task, const std::string& error, bool permanent) {
  Stage& stage = stages_.at(task.stage);
  const int failures = ++stage.partitions[task.index].failures;
  stage.failed_at[task.index].push_back({task.executor, executors_.at(task.executor).worker});
  Enqueue(stage, task.index);
  if (!permanent && failures < limits_.max_failures) return;
  FailJobsNeeding(
      task.stage,
      absl::StrFormat("Task %d of stage %d failed%s: %s", stage.spec.partitions[task.index],
                      task.stage, failures > 1 ? absl::StrFormat(" %d times", failures) : "",
                      error));
}

void Scheduler::DropOutput(Stage& stage, Partition& partition) {
  partition.output = kNoTask;
  ++stage.missing;
  runnable_.erase(stage.spec.id);
  replan_ = true;
}

// User code may be random. Some readers of the old output and some of the new would then see a row
// twice or never, so all start over. A stage's parents have lower ids than it has.
void Scheduler::RollBackAfter(StageId changed) {
  RollBack action{.changed = changed};
  std::set<StageId> affected = {changed};
  std::set<int> caches = stages_.at(changed).reader_caches;
  for (auto& [id, stage] : std::ranges::subrange(stages_.upper_bound(changed), stages_.end())) {
    if (std::ranges::none_of(stage.spec.parents,
                             [&](StageId parent) { return affected.contains(parent); })) {
      continue;
    }
    affected.insert(action.stages.emplace_back(id));
    caches.insert(stage.reader_caches.begin(), stage.reader_caches.end());
    for (Partition& partition : stage.partitions) partition.output = kNoTask;
    stage.missing = static_cast<int>(stage.partitions.size());
    CloseStage(stage);
    runnable_.erase(id);
  }
  for (const int cache : caches) Apply(CacheReleased{action.caches.emplace_back(cache)});
  actions_.emplace_back(std::move(action));
  replan_ = true;
}

void Scheduler::FailJobsNeeding(StageId stage, const std::string& error) {
  std::vector<JobId> failed;
  for (const auto& [id, job] : jobs_) {
    if (job.needs.contains(stage)) failed.push_back(id);
  }
  for (const JobId id : failed) FinishJob(id, error);
}

void Scheduler::FinishJob(JobId job, std::optional<std::string> error) {
  const StageId final_stage = jobs_.extract(job).mapped().final_stage;
  if (Stage& stage = stages_.at(final_stage); !stage.spec.is_map) {
    CloseStage(stage);
    needed_.erase(final_stage);
    runnable_.erase(final_stage);
    stages_.erase(final_stage);
  }
  actions_.emplace_back(EndJob{job, std::move(error)});
  replan_ = true;
}

void Scheduler::KillAttempts(Partition& partition) {
  for (TaskId* attempt : {&partition.running, &partition.speculative}) {
    if (*attempt == kNoTask) continue;
    Task& task = tasks_.at(*attempt);
    task.killed = true;
    actions_.emplace_back(KillTask{std::exchange(*attempt, kNoTask), task.executor});
  }
}

void Scheduler::CloseStage(Stage& stage) {
  for (Partition& partition : stage.partitions) {
    partition.failures = partition.crashes = 0;
    KillAttempts(partition);
  }
  stage.failed_at.clear();
  if (std::exchange(stage.open, false)) {
    actions_.emplace_back(EndStage{stage.spec.id, stage.missing == 0});
  }
}

void Scheduler::Requeue() {
  runnable_.clear();
  replan_ = true;
}

// A full replan visits every stage that is still needed, which is quadratic over a long chain.
void Scheduler::AdvancePast(Stage& done) {
  const StageId id = done.spec.id;
  replan_ |= !runnable_.contains(id) || !waiting_for_.contains(id);
  for (const auto& [job_id, job] : jobs_) replan_ |= job.final_stage == id;
  if (replan_) return;
  CloseStage(done);
  needed_.erase(id);
  runnable_.erase(id);
  for (auto& [job_id, job] : jobs_) job.needs.erase(id);
  for (const StageId reader : waiting_for_.at(id)) {
    Stage& stage = stages_.at(reader);
    if (std::ranges::all_of(stage.spec.parents,
                            [this](StageId each) { return IsComplete(each); })) {
      MakeRunnable(stage);
    }
  }
}

void Scheduler::MakeRunnable(Stage& stage) {
  if (!std::exchange(stage.open, true)) actions_.emplace_back(StartStage{stage.spec.id, stage.job});
  if (!runnable_.contains(stage.spec.id)) RebuildQueues(stage);
}

void Scheduler::Replan() {
  waiting_for_.clear();
  std::set<StageId> needed;
  std::set<StageId> runnable;
  std::vector<JobId> finished;
  for (auto& [id, job] : jobs_) {
    job.needs.clear();
    if (IsComplete(job.final_stage)) {
      finished.push_back(id);
      continue;
    }
    for (std::vector<StageId> to_visit = {job.final_stage}; !to_visit.empty();) {
      Stage& stage = stages_.at(to_visit.back());
      to_visit.pop_back();
      if (!job.needs.insert(stage.spec.id).second) continue;
      if (needed.insert(stage.spec.id).second) stage.job = id;
      const size_t waiting = to_visit.size();
      std::ranges::copy_if(stage.spec.parents, std::back_inserter(to_visit),
                           [this](StageId parent) { return !IsComplete(parent); });
      if (to_visit.size() == waiting) runnable.insert(stage.spec.id);
      for (size_t i = waiting; i < to_visit.size(); ++i) {
        waiting_for_[to_visit[i]].insert(stage.spec.id);
      }
    }
  }
  for (const StageId id : needed_) {
    if (!needed.contains(id)) CloseStage(stages_.at(id));
  }
  for (const StageId id : runnable) MakeRunnable(stages_.at(id));
  needed_ = std::move(needed);
  runnable_ = std::move(runnable);
  for (const JobId id : finished) FinishJob(id, std::nullopt);
  replan_ = false;
}

}  // namespace minispark::scheduling
