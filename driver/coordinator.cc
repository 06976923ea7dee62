#include "driver/coordinator.h"

#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/time/clock.h>

#include "common/logging.h"
#include "executor/environment.h"

namespace minispark {
namespace {

constexpr absl::Duration kLogFlushDelay = absl::Milliseconds(50);
constexpr absl::Duration kTickInterval = absl::Microseconds(scheduling::kTickMicros);
// A message that carries it must stay under protobuf's 2 GiB.
constexpr size_t kMaxPlanBytes = 1 << 30;

scheduling::Limits LimitsFrom(const Config& config) {
  return {
      .max_failures = static_cast<int>(config.Number(settings::kMaxFailures)),
      .max_output_losses = static_cast<int>(config.Number(settings::kMaxStageAttempts)),
      .locality_ticks = static_cast<int>(config.Duration(settings::kLocalityWait) / kTickInterval),
      .speculate = config.Flag(settings::kSpeculation),
      .exclude = config.Flag(settings::kExcludeOnFailure)};
}

scheduling::Event ToEvent(const proto::TaskReport& report) {
  switch (report.outcome()) {
    case proto::TaskReport::SUCCEEDED:
      return scheduling::TaskSucceeded{report.task(), report.metrics().run_micros(),
                                       report.map_output().digest()};
    case proto::TaskReport::FAILED:
      return scheduling::TaskFailed{report.task(), report.error(), report.permanent()};
    case proto::TaskReport::FETCH_FAILED:
      return scheduling::FetchFailed{
          report.task(), report.missing_stage(),
          report.has_missing_task() ? std::optional(report.missing_task()) : std::nullopt,
          report.error()};
    default:
      return scheduling::TaskStopped{report.task()};
  }
}

SharedBytes Kept(const SharedBytes& bytes) {
  if (bytes.owner != nullptr || bytes.empty()) return bytes;
  const auto copy = std::make_shared<ByteWriter>();
  copy->Append(bytes);
  return {copy->view(), copy};
}

}  // namespace

Coordinator::Coordinator(Backend& backend, const Config& config, EventLogWriter& log,
                         BlobStore& blobs)
    : backend_(backend),
      log_(log),
      max_result_bytes_(config.Number(settings::kMaxResultSize)),
      kill_timeout_(config.Duration(settings::kKillTimeout)),
      scheduler_(LimitsFrom(config)),
      broadcasts_(blobs) {}

void Coordinator::Submit(PlannedJob job, int64_t result_allowance, std::promise<JobOutcome> done) {
  if (abort_reason_) return done.set_value({.error = abort_reason_});
  proto::Event event;
  proto::Event::JobStarted& started = *event.mutable_job_started();
  started.set_job(job.id);
  started.set_name(job.name);
  if (!job.group.empty()) started.set_group(job.group);
  started.set_final_stage(job.final_stage);
  for (PlannedStage& stage : job.new_stages) started.add_new_stages()->Swap(&stage.outline);
  log_.Append(event);

  scheduling::JobSubmitted submitted{.job = job.id, .final_stage = job.final_stage};
  Job& state = jobs_[job.id] = {job.final_stage, result_allowance, {}, std::move(done), job.group};
  for (PlannedStage& planned : job.new_stages) {
    const scheduling::StageSpec& spec = submitted.new_stages.emplace_back(planned.spec);
    const int tasks = static_cast<int>(spec.partitions.size());
    if (!spec.is_map) state.outcome.results.resize(tasks);
    Stage& stage = stages_[spec.id] = {std::move(planned), MapOutputs(spec.is_map ? tasks : 0)};
    for (const int parent : spec.parents) {
      stage.changed_at = std::max(stage.changed_at, stages_.at(parent).changed_at);
    }
  }
  Feed(std::move(submitted));
  Dispatch();
}

void Coordinator::ReleaseStage(int stage) {
  if (!stages_.contains(stage)) return;
  Feed(scheduling::StageReleased{stage});
  ForgetStage(stage);
  // Any executor of a worker can remove the worker's files.
  std::set<const proto::WorkerLocation*> told;
  for (const auto& [id, executor] : executors_) {
    if (told.insert(executor.worker).second) Outbox(id).add_released_shuffles(stage);
  }
  vacated_workers_.RemoveShuffle(stage);
  Dispatch();
}

void Coordinator::ReleaseCache(int cache) {
  Feed(scheduling::CacheReleased{cache});
  for (const auto& [id, executor] : executors_) Outbox(id).add_released_caches(cache);
  proto::Event event;
  event.set_cache_released(cache);
  Record(event);
}

void Coordinator::Record(proto::Event& event) {
  log_.Append(event);
  Dispatch();
}

void Coordinator::ReleaseBroadcast(int64_t blob) {
  broadcasts_.Forget(blob);
  vacated_workers_.RemoveBroadcast(blob);
  for (const auto& [id, executor] : executors_) Outbox(id).add_released_broadcasts(blob);
  Dispatch();
}

void Coordinator::CancelJobs(const std::optional<std::string>& group) {
  std::vector<int> chosen;
  for (auto& [id, job] : jobs_) {
    job.outcome.cancelled = !group || job.group == group;
    if (job.outcome.cancelled) chosen.push_back(id);
  }
  for (const int id : chosen) Feed(scheduling::JobCancelled{id, kJobCancelled});
  Dispatch();
}

void Coordinator::OnExecutorAdded(const proto::ExecutorGrant& grant) {
  proto::Event event;
  *event.mutable_executor_added() = grant;
  log_.Append(event);
  executors_[grant.id()].worker = &(workers_[grant.worker().id()] = grant.worker());
  vacated_workers_.OnExecutorAdded(grant);
  const std::string host =
      absl::StrReplaceAll(HostOf(grant.worker().address()), {{"[", ""}, {"]", ""}});
  Feed(scheduling::ExecutorAdded{grant.id(), grant.worker().id(), grant.cores(), host});
  Dispatch();
}

void Coordinator::OnExecutorLost(int executor, const std::string& reason, bool suspicious) {
  ForgetExecutor(executor, reason);
  Feed(scheduling::ExecutorLost{executor, reason, suspicious});
  Dispatch();
}

void Coordinator::OnWorkerLost(uint64_t worker) {
  for (auto next = executors_.begin(); next != executors_.end();) {
    const auto& [id, executor] = *next++;
    if (executor.worker->id() != worker) continue;
    ForgetExecutor(id, absl::StrFormat("The worker of executor %d, at %s, was lost", id,
                                       executor.worker->address()));
  }
  broadcasts_.OnWorkerLost(worker);
  vacated_workers_.OnWorkerLost(worker);
  Feed(scheduling::WorkerLost{worker});
  Dispatch();
}

void Coordinator::OnWorkerDraining(uint64_t worker) {
  Feed(scheduling::WorkerDraining{worker});
  Dispatch();
}

void Coordinator::OnReport(int executor, proto::ExecutorReport& report, SharedBytes results) {
  const auto sender = executors_.find(executor);
  if (sender == executors_.end()) return;
  for (const proto::OutputCopied& copy : report.copies()) {
    Feed(scheduling::OutputMoved{copy.task(), executor, copy.succeeded()});
  }
  for (proto::TaskReport& task : *report.mutable_tasks()) {
    // One result must not keep the bytes of many alive.
    const bool shares = report.tasks_size() == 1;
    reported_ = {&sender->second,
                 &task,
                 {results.substr(0, task.result_size()), shares ? results.owner : nullptr}};
    results.remove_prefix(reported_.result.size());
    log_.AppendTaskEnded(task, executor);
    for (const proto::CacheUpdate& update : task.cache_updates()) {
      Feed(scheduling::PartitionCached{
          {update.cache(), update.partition()}, executor, update.held()});
    }
    Feed(ToEvent(task));
    for (const int job : std::exchange(oversized_jobs_, {})) {
      Feed(scheduling::JobCancelled{job, ResultTooLargeMessage(max_result_bytes_)});
    }
  }
  reported_ = {};
  Dispatch();
}

void Coordinator::Abort(const std::string& reason) {
  if (abort_reason_) return;
  abort_reason_ = reason;
  backend_.Interrupt(reason);
  while (!jobs_.empty()) Feed(scheduling::JobCancelled{jobs_.begin()->first, reason});
  Dispatch();
}

absl::StatusOr<proto::BlockLocations> Coordinator::LocateBlocks(
    const proto::LocateBlocksRequest& request) {
  if (!scheduler_.IsComplete(request.stage())) {
    return absl::NotFoundError(
        absl::StrFormat("Some output of stage %d is lost.", request.stage()));
  }
  return stages_.at(request.stage()).outputs.Locate(request);
}

absl::StatusOr<proto::PieceSource> Coordinator::LocatePiece(
    const proto::LocatePieceRequest& request) {
  const auto asker = executors_.find(request.executor());
  if (asker == executors_.end()) return absl::AbortedError("The executor counts as lost.");
  return broadcasts_.Locate(request, *asker->second.worker, absl::Now());
}

void Coordinator::Feed(const scheduling::Event& event) {
  for (const scheduling::Action& action : scheduler_.Step(event)) {
    std::visit([this](const auto& each) { Do(each); }, action);
  }
}

void Coordinator::Do(const scheduling::LaunchTask& action) {
  proto::ExecutorCommand& command = Outbox(action.executor);
  if (std::set<int>& plans = executors_.at(action.executor).plans; !plans.contains(action.stage)) {
    const proto::StagePlan& plan = stages_.at(action.stage).planned.plan;
    if (plan.ByteSizeLong() > kMaxPlanBytes) return RefuseOversized(action.task);
    *command.add_plans() = plan;
    plans.insert(action.stage);
  }
  proto::TaskLaunch& launch = *command.add_launches();
  launch.set_task(action.task);
  launch.set_stage(action.stage);
  launch.set_partition(action.partition);
  launch.set_attempt(action.attempt);
  log_.AppendTaskStarted(launch, action.executor);
}

void Coordinator::RefuseOversized(scheduling::TaskId task) {
  backend_.loop().Post([this, task] {
    Feed(scheduling::TaskFailed{task,
                                "Its functions and their bound arguments take more than 1 GiB. "
                                "Share large values with sc.Broadcast(value).",
                                /*permanent=*/true});
    Dispatch();
  });
}

void Coordinator::Do(const scheduling::KillTask& action) {
  if (!executors_.contains(action.executor)) return;
  Outbox(action.executor).add_kills(action.task);
  backend_.loop().After(kill_timeout_, [this, action] {
    if (!scheduler_.IsOutstanding(action.task)) return;
    backend_.KillExecutor(action.executor, "was killed, because a cancelled task would not stop");
  });
}

void Coordinator::Do(const scheduling::CommitTask& action) {
  Stage& stage = stages_.at(action.stage);
  Job& job = jobs_.at(action.job);
  proto::TaskReport& task = *reported_.task;
  if (stage.planned.spec.is_map) {
    stage.outputs.Set(action.index, task.task(), *reported_.executor->worker,
                      std::move(*task.mutable_map_output()), reported_.result);
  } else {
    job.result_allowance -=
        std::ssize(reported_.result) - std::ssize(job.outcome.results[action.index]);
    if (job.result_allowance >= 0) {
      job.outcome.results[action.index] = Kept(reported_.result);
    } else {
      job.outcome.error = ResultTooLargeMessage(max_result_bytes_);
      oversized_jobs_.push_back(action.job);
    }
  }
  job.accumulators.Add(action, task);
}

void Coordinator::Do(const scheduling::AbandonTask& action) {
  proto::Event event;
  event.mutable_task_ended()->set_task(action.task);
  event.mutable_task_ended()->set_outcome(proto::TaskReport::LOST);
  event.mutable_task_ended()->set_error(action.reason);
  log_.Append(event);
}

void Coordinator::Do(const scheduling::RollBack& action) {
  if (!action.stages.empty()) {
    LogWarning("Lost map output came out differently, so stages %s start over",
               absl::StrJoin(action.stages, ", "));
  }
  stages_.at(action.changed).changed_at = ++rollbacks_;
  for (const int stage : action.stages) {
    stages_.at(stage).changed_at = rollbacks_;
    for (auto& [id, job] : jobs_) job.accumulators.StartOver(stage);
  }
  for (const int cache : action.caches) {
    for (const auto& [id, executor] : executors_) Outbox(id).add_stale_caches(cache);
  }
}

void Coordinator::Do(const scheduling::StartStage& action) {
  stage_started_ = true;
  const PlannedStage& planned = stages_.at(action.stage).planned;
  proto::Event event;
  proto::Event::StageStarted& started = *event.mutable_stage_started();
  started.set_stage(action.stage);
  started.set_job(action.job);
  started.set_name(planned.name);
  started.set_partitions(planned.spec.partitions.size());
  started.mutable_parents()->Add(planned.spec.parents.begin(), planned.spec.parents.end());
  log_.Append(event);
}

void Coordinator::Do(const scheduling::EndStage& action) {
  proto::Event event;
  event.mutable_stage_ended()->set_stage(action.stage);
  event.mutable_stage_ended()->set_complete(action.complete);
  log_.Append(event);
}

void Coordinator::Do(const scheduling::EndJob& action) {
  Job job = std::move(jobs_.extract(action.job).mapped());
  job.outcome.job = action.job;
  if (action.error) job.outcome.error = action.error;
  job.outcome.accumulator_updates = job.accumulators.Take();
  job.outcome.input_changed_at = stages_.at(job.final_stage).changed_at;
  job.outcome.ended_at = rollbacks_;
  proto::Event event;
  event.mutable_job_ended()->set_job(action.job);
  event.mutable_job_ended()->set_error(job.outcome.error.value_or(""));
  log_.Append(event);
  if (const Stage& stage = stages_.at(job.final_stage); stage.planned.spec.is_map) {
    job.outcome.map_stage = stage.outputs.Summarize();
  } else {
    ForgetStage(job.final_stage);
  }
  log_.FlushUnlessBusy();
  job.done.set_value(std::move(job.outcome));
}

void Coordinator::Do(const scheduling::MoveOutput& action) {
  proto::OutputCopy& copy = *Outbox(action.executor).add_copies();
  copy = stages_.at(action.stage).outputs.DescribeFile(action.index);
  copy.set_stage(action.stage);
}

void Coordinator::Do(const scheduling::CommitMove& action) {
  const scheduling::MoveOutput& move = action.move;
  stages_.at(move.stage).outputs.Relocate(move.index, *executors_.at(move.executor).worker);
}

// This and `ReleaseWorker` are posted, since the backend calls back.
void Coordinator::Do(const scheduling::ReplaceExecutor& action) {
  backend_.loop().Post([this, action] {
    backend_.KillExecutor(action.executor, "was excluded, because tasks kept failing there");
  });
}

void Coordinator::Do(const scheduling::ExcludeWorker& action) {
  LogWarning("The worker at %s is excluded: %s", workers_.at(action.worker).address(),
             action.reason);
  backend_.AvoidWorker(action.worker);
}

void Coordinator::Do(const scheduling::ReleaseWorker& action) {
  backend_.loop().Post([this, action] { backend_.ReleaseWorker(action.worker); });
}

proto::ExecutorCommand& Coordinator::Outbox(int executor) {
  unsent_.insert(executor);
  return executors_.at(executor).outbox;
}

// Freeing a plan is not worth a message, so the word goes with the executor's next command.
void Coordinator::ForgetStage(int stage) {
  stages_.erase(stage);
  for (auto& [id, executor] : executors_) {
    if (executor.plans.erase(stage) > 0) executor.outbox.add_released_plans(stage);
  }
}

void Coordinator::ForgetExecutor(int executor, const std::string& reason) {
  LogWarning("%s", reason);
  proto::Event event;
  event.mutable_executor_removed()->set_id(executor);
  event.mutable_executor_removed()->set_reason(reason);
  log_.Append(event);
  broadcasts_.OnExecutorLost(executor);
  vacated_workers_.OnExecutorLost(executor);
  executors_.erase(executor);
}

void Coordinator::Dispatch() {
  // Before its tasks run: one may take an embedded driver down.
  if (std::exchange(stage_started_, false)) log_.FlushUnlessBusy();
  log_.EndMoment();
  for (const int id : unsent_) {
    proto::ExecutorCommand& command = executors_.at(id).outbox;
    backend_.Send(id, command);
    command.Clear();
  }
  unsent_.clear();
  if (log_.has_unwritten() && !std::exchange(flush_scheduled_, true)) {
    backend_.loop().After(kLogFlushDelay, [this] {
      flush_scheduled_ = false;
      log_.Flush();
    });
  }
  if (scheduler_.wants_ticks() && !std::exchange(tick_scheduled_, true)) {
    backend_.loop().After(kTickInterval, [this] {
      tick_scheduled_ = false;
      Feed(scheduling::Tick{});
      Dispatch();
    });
  }
}

}  // namespace minispark
