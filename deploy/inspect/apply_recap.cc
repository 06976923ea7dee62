// How the model comes to hold no more than the log's files do.

#include <algorithm>

#include "deploy/inspect/app_history.h"
#include "proto/event_recap.pb.h"

namespace minispark::inspect {
namespace {

void StartOver(const proto::EventRecap& recap, AppHistory& app) {
  app = {.id = app.id, .summary_only = app.summary_only, .running = app.running};
  proto::Event event;
  for (const std::string& bytes : recap.events()) {
    if (event.ParseFromString(bytes)) app.Apply(event);
  }
  app.last_time = std::max(app.last_time, recap.unix_micros());
  app.dropped_until = app.read_from = recap.unix_micros();
  app.job_count = recap.jobs();
  app.failed_job_count = recap.failed_jobs();
  app.plan_count = recap.plans();
  if (app.summary_only) return;
  app.caches.clear();
  for (const proto::Operation& rdd : recap.caches()) app.caches[rdd.cache()].rdd = rdd;
  for (const proto::EventRecap::Block& block : recap.blocks()) {
    const proto::CacheUpdate& update = block.update();
    Cache& cache = app.caches[update.cache()];
    cache.blocks[{update.partition(), block.executor()}] = {update.memory_bytes(),
                                                            update.disk_bytes()};
  }
}

void ForgetTasksWithoutStage(AppHistory& app) {
  std::vector<size_t> new_places;
  new_places.reserve(app.tasks.size());
  size_t kept = 0;
  for (const Task& task : app.tasks) {
    new_places.push_back(kept);
    if (app.stages.contains(task.stage)) {
      ++kept;
    } else if (!task.outcome) {
      --app.executors[task.executor].active;
    }
  }
  std::erase_if(app.tasks, [&](const Task& task) { return !app.stages.contains(task.stage); });
  for (auto& [id, stage] : app.stages) {
    for (size_t& place : stage.tasks) place = new_places[place];
    if (stage.last_failure) stage.last_failure = new_places[*stage.last_failure];
  }
}

// Forgets the jobs that had ended by `time`, and what only they refer to.
void Forget(int64_t time, AppHistory& app) {
  app.dropped_until = time;
  const auto is_old = [&](std::optional<int64_t> end) { return end && *end <= time; };
  std::erase_if(app.plans, [&](const auto& each) { return is_old(each.second.end_time); });
  std::erase_if(app.jobs, [&](const auto& each) { return is_old(each.second.end_time); });

  std::set<int> stages = app.running_stages;
  for (const auto& [id, job] : app.jobs) stages.insert(job.stages.begin(), job.stages.end());
  std::erase_if(app.stages, [&](const auto& each) { return !stages.contains(each.first); });
  ForgetTasksWithoutStage(app);

  std::set<int> executors;
  for (const Task& task : app.tasks) executors.insert(task.executor);
  std::erase_if(app.executors, [&](const auto& each) {
    return is_old(each.second.removed_time) && !executors.contains(each.first);
  });

  std::set<int> caches;
  for (const auto& [id, stage] : app.stages) {
    for (const proto::Operation& operation : stage.outline.operations()) {
      if (!operation.storage_level().empty()) caches.insert(operation.cache());
    }
  }
  std::erase_if(app.caches, [&](const auto& each) {
    return each.second.released && !caches.contains(each.first);
  });

  for (auto& [id, accumulator] : app.accumulators) {
    std::erase_if(accumulator.values,
                  [&](const auto& value) { return !app.jobs.contains(value.first); });
  }
  std::erase_if(app.accumulators, [](const auto& each) { return each.second.values.empty(); });
}

}  // namespace

void AppHistory::Apply(const proto::EventRecap& recap, bool after_gap) {
  if (after_gap) {
    StartOver(recap, *this);
  } else if (recap.dropped_until_micros() > dropped_until) {
    Forget(recap.dropped_until_micros(), *this);
  }
}

}  // namespace minispark::inspect
