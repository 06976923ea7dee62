// How each event changes the model. A log may be damaged, so no event may assume an earlier one.

#include <algorithm>

#include "deploy/inspect/app_history.h"

namespace minispark::inspect {
namespace {

using Event = proto::Event;

void StartJob(const Event::JobStarted& event, AppHistory& app) {
  Job& job = app.jobs[event.job()] = {event.name(), event.group(), app.last_time};
  if (event.has_final_stage()) job.final_stage = event.final_stage();
  for (const proto::StageOutline& outline : event.new_stages()) {
    app.stages.try_emplace(outline.stage(), Stage{outline, event.job()});
    job.stages.insert(outline.stage());
    for (const proto::Operation& operation : outline.operations()) {
      if (!operation.storage_level().empty()) app.caches[operation.cache()].rdd = operation;
    }
  }
}

void StartStage(const Event::StageStarted& event, AppHistory& app) {
  app.jobs[event.job()].stages.insert(event.stage());
  Stage& stage = app.stages[event.stage()];
  stage.running_since = app.last_time;
  if (!app.running_stages.empty()) {
    stage.shared_slots = app.stages[*app.running_stages.begin()].shared_slots = true;
  }
  app.running_stages.insert(event.stage());
  if (stage.start_time) return;
  stage.start_time = app.last_time;
  stage.job = event.job();
  stage.slots = app.cores;
  stage.outline.set_stage(event.stage());
  stage.outline.set_name(event.name());
  stage.outline.set_tasks(event.partitions());
  *stage.outline.mutable_parents() = event.parents();
  for (const proto::Operation& operation : stage.outline.operations()) {
    if (!operation.storage_level().empty() &&
        app.caches[operation.cache()].HeldPartitions() == operation.partitions()) {
      stage.full_caches.insert(operation.cache());
    }
  }
}

void EndStage(const Event::StageEnded& event, AppHistory& app) {
  const auto found = app.stages.find(event.stage());
  if (found == app.stages.end()) return;
  Stage& stage = found->second;
  stage.run_time += app.last_time - std::exchange(stage.running_since, {}).value_or(app.last_time);
  stage.complete = event.complete();
  app.running_stages.erase(event.stage());
}

void StartTask(const Event::TaskStarted& event, AppHistory& app) {
  const proto::TaskLaunch& launch = event.launch();
  if (!app.tasks.empty() && launch.task() <= app.tasks.back().id) return;
  Stage& stage = app.stages[launch.stage()];
  stage.tasks.push_back(app.tasks.size());
  const int64_t now = app.last_time;
  app.tasks.push_back(
      {.id = launch.task(),
       .stage = launch.stage(),
       .partition = launch.partition(),
       .attempt = launch.attempt(),
       .executor = event.executor(),
       .ready_time = launch.attempt() == 0 ? stage.running_since.value_or(now) : now,
       .launch_time = now});
  ++app.executors[event.executor()].active;
}

void UpdateCache(const proto::CacheUpdate& update, Task& task, Cache& cache) {
  task.cached_on_disk += update.disk_bytes();
  if (cache.released) return;
  const std::pair place(update.partition(), task.executor);
  if (!update.held()) {
    cache.evictions += cache.blocks.erase(place);
    return;
  }
  const auto held = cache.blocks.lower_bound({update.partition(), 0});
  task.missed_cache |= held != cache.blocks.end() && held->first.first == update.partition() &&
                       !cache.blocks.contains(place);
  cache.blocks[place] = {update.memory_bytes(), update.disk_bytes()};
}

void EndTask(const Event::TaskEnded& event, AppHistory& app) {
  const auto found = std::ranges::lower_bound(app.tasks, event.task(), {}, &Task::id);
  if (found == app.tasks.end() || found->id != event.task() || found->outcome) return;
  const size_t place = found - app.tasks.begin();
  Task& task = *found;
  task.outcome = event.outcome();
  task.end_time = app.last_time;
  task.measured = event.has_metrics();
  task.metrics = event.metrics();
  task.error = event.error();

  Stage& stage = app.stages[task.stage];
  Executor& executor = app.executors[task.executor];
  --executor.active;
  if (event.outcome() == proto::TaskReport::RETURNED) {
    stage.tasks.erase(std::ranges::lower_bound(stage.tasks, place));
    return;
  }
  for (const proto::CacheUpdate& update : event.cache_updates()) {
    UpdateCache(update, task, app.caches[update.cache()]);
  }
  executor.tally.Add(task);
  stage.failed_attempts += task.failed();
  if (task.failed()) stage.last_failure = place;
  task.counts = task.succeeded() && stage.succeeded_partitions.insert(task.partition).second;
  if (task.counts) stage.totals.Add(task);
}

void RemoveExecutor(const Event::ExecutorRemoved& event, AppHistory& app) {
  const auto found = app.executors.find(event.id());
  if (found == app.executors.end() || found->second.removed_time) return;
  Executor& executor = found->second;
  executor.removed_time = app.last_time;
  executor.removal_reason = event.reason();
  app.cores -= executor.grant.cores();
  for (auto& [id, cache] : app.caches) {
    if (cache.released) continue;
    std::erase_if(cache.blocks,
                  [&](const auto& block) { return block.first.second == event.id(); });
  }
}

void ApplyDetail(const Event& event, AppHistory& app) {
  switch (event.kind_case()) {
    case Event::kExecutorAdded:
      app.executors[event.executor_added().id()] = {event.executor_added(), app.last_time};
      app.cores += event.executor_added().cores();
      return;
    case Event::kExecutorRemoved:
      return RemoveExecutor(event.executor_removed(), app);
    case Event::kJobStarted:
      return StartJob(event.job_started(), app);
    case Event::kJobEnded:
      app.jobs[event.job_ended().job()].end_time = app.last_time;
      app.jobs[event.job_ended().job()].error = event.job_ended().error();
      return;
    case Event::kStageStarted:
      return StartStage(event.stage_started(), app);
    case Event::kStageEnded:
      return EndStage(event.stage_ended(), app);
    case Event::kTaskStarted:
      return StartTask(event.task_started(), app);
    case Event::kTaskEnded:
      return EndTask(event.task_ended(), app);
    case Event::kCacheReleased:
      if (app.caches.contains(event.cache_released())) {
        app.caches[event.cache_released()].released = true;
      }
      return;
    case Event::kAccumulatorChanged: {
      const Event::AccumulatorChanged& changed = event.accumulator_changed();
      Accumulator& accumulator = app.accumulators[changed.id()];
      accumulator.name = changed.name();
      accumulator.where = changed.where();
      accumulator.values.emplace_back(changed.job(), changed.value());
      return;
    }
    case Event::kPlanEnded:
      app.plans.emplace(app.plan_count, Plan{event.plan_ended(), app.last_time});
      return;
    default:
      return;
  }
}

}  // namespace

void AppHistory::Apply(const proto::Event& event) {
  // A power failure can leave zeros at the end of a file, which read as events without a time.
  last_time = std::max(last_time, event.unix_micros());
  if (event.has_app_started()) {
    started = event.app_started();
    start_time = last_time;
  }
  if (event.has_app_ended()) ended = event.app_ended();
  job_count += event.has_job_started();
  failed_job_count += event.has_job_ended() && !event.job_ended().error().empty();
  if (!summary_only) ApplyDetail(event, *this);
  plan_count += event.has_plan_ended();
}

}  // namespace minispark::inspect
