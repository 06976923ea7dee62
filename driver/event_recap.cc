#include "driver/event_recap.h"

#include <algorithm>
#include <ranges>

namespace minispark {

void RecapKeeper::Note(const proto::Event& event) {
  switch (event.kind_case()) {
    case proto::Event::kAppStarted:
      app_ = Keep(event);
      return;
    case proto::Event::kExecutorAdded:
      executors_[event.executor_added().id()] = Keep(event);
      return;
    case proto::Event::kExecutorRemoved: {
      const int executor = event.executor_removed().id();
      executors_.erase(executor);
      for (auto& [id, cache] : caches_) {
        std::erase_if(cache.blocks, [&](const auto& each) { return each.first.first == executor; });
      }
      return;
    }
    case proto::Event::kJobStarted:
      counts_.set_jobs(counts_.jobs() + 1);
      for (const proto::StageOutline& stage : event.job_started().new_stages()) {
        for (const proto::Operation& operation : stage.operations()) {
          if (!operation.storage_level().empty()) caches_[operation.cache()].rdd = operation;
        }
      }
      jobs_[event.job_started().job()] = {};
      return NoteOfJob(event.job_started().job(), event);
    case proto::Event::kJobEnded:
      if (!event.job_ended().error().empty()) counts_.set_failed_jobs(counts_.failed_jobs() + 1);
      return NoteOfJob(event.job_ended().job(), event);
    case proto::Event::kStageStarted:
      stage_jobs_[event.stage_started().stage()] = event.stage_started().job();
      return NoteOfJob(event.stage_started().job(), event);
    case proto::Event::kStageEnded:
      if (const auto stage = stage_jobs_.extract(event.stage_ended().stage())) {
        NoteOfJob(stage.mapped(), event);
      }
      return;
    case proto::Event::kCacheReleased:
      caches_.erase(event.cache_released());
      return;
    case proto::Event::kPlanEnded:
      counts_.set_plans(counts_.plans() + 1);
      return;
    default:
      return;
  }
}

// A stage that two jobs need can outlast the one that started it.
void RecapKeeper::NoteOfJob(int id, const proto::Event& event) {
  const auto found = jobs_.find(id);
  if (found == jobs_.end()) return;
  Job& job = found->second;
  job.ended |= event.has_job_ended();
  if (job.ended && std::ranges::count(std::views::values(stage_jobs_), id) == 0) {
    jobs_.erase(found);
  } else {
    job.events.push_back(Keep(event));
  }
}

void RecapKeeper::NoteBlock(int executor, const proto::CacheUpdate& update) {
  const auto cache = caches_.find(update.cache());
  if (cache == caches_.end()) return;
  if (update.held()) {
    cache->second.blocks[{executor, update.partition()}] = update;
  } else {
    cache->second.blocks.erase({executor, update.partition()});
  }
}

proto::EventRecap RecapKeeper::Recap() const {
  std::vector<Kept> events = {app_};
  for (const auto& [id, added] : executors_) events.push_back(added);
  for (const auto& [id, job] : jobs_) std::ranges::copy(job.events, std::back_inserter(events));
  std::ranges::sort(events);
  proto::EventRecap recap = counts_;
  for (auto& [place, bytes] : events) recap.add_events(std::move(bytes));
  for (const auto& [id, cache] : caches_) {
    *recap.add_caches() = cache.rdd;
    for (const auto& [place, update] : cache.blocks) {
      proto::EventRecap::Block& block = *recap.add_blocks();
      block.set_executor(place.first);
      *block.mutable_update() = update;
    }
  }
  return recap;
}

}  // namespace minispark
