#include "deploy/inspect/records.h"

#include <algorithm>
#include <ranges>

#include "common/settings.h"
#include "common/spark_settings.h"
#include "deploy/inspect/distribution.h"

namespace minispark::inspect {
namespace {

using enum Field::Unit;

struct Held {
  void Add(const Cache::Block& block) {
    ++partitions;
    memory_bytes += block.memory_bytes;
    disk_bytes += block.disk_bytes;
  }

  int64_t partitions = 0;
  int64_t memory_bytes = 0;
  int64_t disk_bytes = 0;
};

}  // namespace

Record AppRecord(const AppHistory& app) {
  Record record = {{"id", "APP", FormatAppId(app.id)},
                   {"state", "STATE", app.State()},
                   {"started", "STARTED", app.start_time, kUnixMicros},
                   {"seconds", "TIME", app.Horizon() - app.start_time, kMicros},
                   {"jobs", "JOBS", app.job_count},
                   {"failed_jobs", nullptr, app.failed_job_count},
                   {"master", "MASTER", app.started.master()},
                   {"name", "NAME", app.started.name()},
                   {"host", nullptr, app.started.host()},
                   {"pid", nullptr, app.started.pid()},
                   {"error", nullptr, OrNull(app.ended ? app.ended->error() : "")}};
  if (app.dropped_until != 0) {
    record.push_back({"dropped_until", nullptr, app.dropped_until, kUnixMicros});
  }
  return record;
}

Record JobRecord(const AppHistory& app, int id) {
  const Job& job = app.jobs.at(id);
  const Task* culprit = app.CulpritOf(job);
  int64_t tasks = 0;
  int64_t succeeded = 0;
  int64_t failed = 0;
  for (const int number : job.stages) {
    const Stage& stage = app.stages.at(number);
    tasks += stage.outline.tasks();
    succeeded += std::ssize(stage.succeeded_partitions);
    failed += stage.failed_attempts;
  }
  return {{"job", nullptr, id},
          {"state", nullptr, app.StateOf(job)},
          {"name", nullptr, job.name},
          {"group", nullptr, OrNull(job.group)},
          {"started", nullptr, job.start_time, kUnixMicros},
          {"seconds", nullptr, job.end_time.value_or(app.Horizon()) - job.start_time, kMicros},
          {"stages", nullptr, ListOf(job.stages)},
          {"skipped_stages", nullptr, ListOf(app.SkippedStages(job))},
          {"tasks", nullptr, tasks},
          {"succeeded", nullptr, succeeded},
          {"failed_attempts", nullptr, failed},
          {"error", nullptr, OrNull(job.error)},
          {"failed_task", nullptr,
           culprit != nullptr ? Field::Object{TaskRecord(app, *culprit)} : Field::Value()}};
}

Record StageRecord(const AppHistory& app, int id, const std::vector<Finding>& findings) {
  const Stage& stage = app.stages.at(id);
  Record record = {{"stage", "STAGE", id},
                   {"job", "JOB", stage.job},
                   {"state", "STATE", app.StateOf(stage)},
                   {"parents", "AFTER", ListOf(stage.outline.parents())},
                   {"tasks", "TASKS", stage.outline.tasks()},
                   {"succeeded", "DONE", std::ssize(stage.succeeded_partitions)},
                   {"failed_attempts", "FAILED", stage.failed_attempts},
                   {"started", nullptr, OrNull(stage.start_time), kUnixMicros},
                   {"seconds", "TIME", app.TimeOf(stage), kMicros},
                   {"task_seconds", nullptr, stage.totals.run_micros, kMicros}};
  stage.totals.AppendTo(record);
  const Distribution time = DistributionOf(app, stage, RunMicros);
  const Distribution size = DistributionOf(app, stage, &Task::size);
  const auto known = [&](int64_t value) {
    return time.greatest != nullptr ? Field::Value(value) : Field::Value();
  };
  std::vector<Record> own;
  for (const Finding& finding : std::ranges::equal_range(findings, id, {}, &Finding::stage)) {
    own.push_back(FindingRecord(app, finding));
  }
  record.insert(record.end(), {{"min_task_seconds", nullptr, known(time.min), kMicros},
                               {"median_task_seconds", nullptr, known(time.median), kMicros},
                               {"max_task_seconds", nullptr, known(time.max), kMicros},
                               {"min_task_bytes", nullptr, known(size.min), kBytes},
                               {"median_task_bytes", nullptr, known(size.median), kBytes},
                               {"max_task_bytes", nullptr, known(size.max), kBytes},
                               {"name", "NAME", stage.outline.name()},
                               {"findings", nullptr, own}});
  return record;
}

Record TaskRecord(const AppHistory& app, const Task& task) {
  Record record = {{"stage", "STAGE", task.stage},
                   {"task", "TASK", task.partition},
                   {"attempt", "ATTEMPT", task.attempt},
                   {"executor", "EXECUTOR", task.executor},
                   {"state", "STATE", app.StateOf(task)},
                   {"locality", nullptr, OrNull(task.measured ? task.locality() : "")},
                   {"started", nullptr, task.start_time(), kUnixMicros},
                   {"seconds", "TIME", app.TimeOf(task), kMicros}};
  MetricTotals metrics;
  metrics.Add(task);
  metrics.AppendTo(record);
  record.push_back({"error", "ERROR", OrNull(task.error)});
  return record;
}

Record ExecutorRecord(const AppHistory& app, int id) {
  const Executor& executor = app.executors.at(id);
  const bool alive = app.running && !executor.removed_time;
  Held held;
  for (const auto& [number, cache] : app.caches) {
    for (const auto& [place, block] : cache.blocks) {
      if (alive && !cache.released && place.second == id) held.Add(block);
    }
  }
  Record record = {{"executor", nullptr, id},
                   {"state", nullptr,
                    alive                   ? "running"
                    : executor.removed_time ? "removed"
                                            : "ended"},
                   {"worker", nullptr, OrNull(executor.grant.worker().address())},
                   {"cores", nullptr, executor.grant.cores()},
                   {"memory", nullptr, executor.grant.memory()},
                   {"started", nullptr, executor.added_time, kUnixMicros},
                   {"seconds", nullptr,
                    executor.removed_time.value_or(app.Horizon()) - executor.added_time, kMicros},
                   {"active", nullptr, alive ? executor.active : 0},
                   {"stored_memory_bytes", nullptr, held.memory_bytes},
                   {"stored_disk_bytes", nullptr, held.disk_bytes},
                   {"reason", nullptr, OrNull(executor.removal_reason)}};
  executor.tally.AppendTo(record);
  return record;
}

Record CacheRecord(const AppHistory& app, int id) {
  const Cache& cache = app.caches.at(id);
  Held all;
  std::map<int, Held> by_executor;
  for (const auto& [place, block] : cache.blocks) {
    all.Add(block);
    by_executor[place.second].Add(block);
  }
  std::vector<Record> executors;
  executors.reserve(by_executor.size());
  for (const auto& [executor, held] : by_executor) {
    executors.push_back({{"executor", nullptr, executor},
                         {"partitions", nullptr, held.partitions},
                         {"memory_bytes", nullptr, held.memory_bytes},
                         {"disk_bytes", nullptr, held.disk_bytes}});
  }
  return {{"rdd", nullptr, cache.rdd.rdd()},
          {"name", nullptr, cache.rdd.name() + " at " + cache.rdd.where()},
          {"state", nullptr, cache.released || !app.running ? "released" : "held"},
          {"storage_level", nullptr, cache.rdd.storage_level()},
          {"partitions", nullptr, cache.rdd.partitions()},
          {"cached_partitions", nullptr, cache.HeldPartitions()},
          {"memory_bytes", nullptr, all.memory_bytes},
          {"disk_bytes", nullptr, all.disk_bytes},
          {"evictions", nullptr, cache.evictions},
          {"executors", nullptr, executors}};
}

Record AccumulatorRecord(const AppHistory& app, int64_t id) {
  constexpr int64_t kShownValues = 20;
  const Accumulator& accumulator = app.accumulators.at(id);
  const auto& values = accumulator.values;
  std::vector<Record> history;
  for (const auto& [job, value] :
       values | std::views::drop(std::max<int64_t>(0, std::ssize(values) - kShownValues))) {
    history.push_back({{"job", nullptr, job}, {"value", nullptr, value}});
  }
  return {{"accumulator", nullptr, id},
          {"name", nullptr, OrNull(accumulator.name)},
          {"where", nullptr, accumulator.where},
          {"value", nullptr, values.back().second},
          {"history", nullptr, history}};
}

Record PlanRecord(const AppHistory& app, int id) {
  const auto& [run, end_time] = app.plans.at(id);
  const proto::PlanRun::Step last =
      run.steps().empty() ? proto::PlanRun::Step() : *run.steps().rbegin();
  std::string outline;
  for (const proto::PlanRun::Step& step : run.steps()) {
    if (step.inputs().empty() && outline.empty()) outline = step.name() + " " + step.detail();
  }
  if (!last.inputs().empty()) outline += " > " + last.name();
  const int64_t micros = std::clamp<int64_t>(run.micros(), 0, end_time);
  return {{"query", nullptr, id},
          {"state", nullptr, run.error().empty() ? "succeeded" : "failed"},
          {"text", nullptr, OrNull(run.text())},
          {"outline", nullptr, outline},
          {"where", nullptr, run.where()},
          {"started", nullptr, end_time - micros, kUnixMicros},
          {"seconds", nullptr, micros, kMicros},
          {"rows", nullptr, last.has_rows() ? Field::Value(last.rows()) : Field::Value()},
          {"jobs", nullptr, ListOf(run.jobs())},
          {"error", nullptr, OrNull(run.error())}};
}

Record FindingRecord(const AppHistory& app, const Finding& finding) {
  return {{"kind", nullptr, finding.kind},
          {"stage", nullptr, finding.stage},
          {"stage_name", nullptr, app.stages.at(finding.stage).outline.name()},
          {"task", nullptr, OrNull(finding.task)},
          {"text", nullptr, finding.text},
          {"remedy", nullptr, finding.remedy},
          {"also_in", nullptr, finding.also_in}};
}

std::vector<Record> SettingRecords(const AppHistory& app) {
  std::map<std::string, const Setting*> unset;
  for (const Setting* setting : DeclaredSettings()) unset[std::string(setting->name)] = setting;
  std::vector<Record> records;
  const auto add = [&](const std::string& key, const Field::Value& value, bool set) {
    const auto declared = unset.find(key);
    records.push_back(
        {{"key", nullptr, key},
         {"value", nullptr, value},
         {"set", nullptr, set},
         {"help", nullptr,
          OrNull(declared != unset.end() ? std::string(declared->second->help) : "")}});
  };
  for (const proto::SettingValue& setting : app.started.settings()) {
    add(setting.key(), setting.value(), true);
    unset.erase(setting.key());
  }
  for (const auto& [key, setting] : unset) add(key, OrNull(std::string(setting->fallback)), false);
  return records;
}

}  // namespace minispark::inspect
