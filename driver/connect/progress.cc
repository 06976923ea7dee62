#include "driver/connect/progress.h"

#include "driver/event_log.h"

namespace minispark::connect {

void GroupProgress::Watch(const std::string& group) {
  const std::lock_guard lock(mutex_);
  groups_[group];
}

void GroupProgress::Forget(const std::string& group) {
  const std::lock_guard lock(mutex_);
  groups_.erase(group);
}

GroupProgress::Stages GroupProgress::StagesOf(const std::string& group) {
  const auto apply = [](const proto::Event& event, const std::string& name, Group& state) {
    if (event.has_job_started() && event.job_started().group() == name) {
      state.job = event.job_started().job();
    } else if (event.has_stage_started() && event.stage_started().job() == state.job) {
      state.stages[event.stage_started().stage()] = {event.stage_started().partitions()};
    } else if (event.has_stage_ended() && state.stages.contains(event.stage_ended().stage())) {
      state.stages[event.stage_ended().stage()].done = true;
    } else if (const proto::TaskLaunch& launch = event.task_started().launch();
               event.has_task_started() && state.stages.contains(launch.stage())) {
      ++state.stages[state.tasks[launch.task()] = launch.stage()].running;
    } else if (event.has_task_ended() && state.tasks.contains(event.task_ended().task())) {
      Stage& stage = state.stages[state.tasks.extract(event.task_ended().task()).mapped()];
      --stage.running;
      stage.finished += event.task_ended().outcome() == proto::TaskReport::SUCCEEDED ? 1 : 0;
      stage.input_bytes += event.task_ended().metrics().input_bytes();
    }
  };
  const std::lock_guard lock(mutex_);
  offset_ = ReadEventLog(event_log_, offset_, [&](const proto::Event& event) {
              for (auto& [name, state] : groups_) apply(event, name, state);
            }).value_or(offset_);
  const auto found = groups_.find(group);
  return found == groups_.end() ? Stages() : found->second.stages;
}

}  // namespace minispark::connect
