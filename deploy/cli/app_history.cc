#include "deploy/cli/app_history.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include "common/state_dir.h"
#include "common/status.h"
#include "driver/event_log.h"

namespace minispark::cli {
namespace {

void Apply(const proto::Event& event, AppHistory& app) {
  const int64_t time = app.last_time = event.unix_micros();
  if (event.has_app_started()) {
    app.started = event.app_started();
    app.start_time = time;
  } else if (event.has_app_ended()) {
    app.ended = event.app_ended();
  } else if (event.has_executor_added()) {
    app.executors[event.executor_added().id()] = event.executor_added();
  } else if (event.has_job_started()) {
    ++app.jobs;
  } else if (event.has_stage_started()) {
    const auto stage = app.stages.try_emplace(event.stage_started().stage(),
                                              AppHistory::Stage{event.stage_started(), time});
    stage.first->second.running_since = time;
  } else if (event.has_stage_ended()) {
    AppHistory::Stage& stage = app.stages[event.stage_ended().stage()];
    stage.run_time += time - std::exchange(stage.running_since, std::nullopt).value_or(time);
    stage.complete = event.stage_ended().complete();
  } else if (event.has_task_started()) {
    app.tasks[event.task_started().launch().task()] = {event.task_started(), time};
  } else if (const auto task = app.tasks.find(event.task_ended().task());
             event.has_task_ended() && task != app.tasks.end()) {
    task->second.ended = event.task_ended();
    task->second.end_time = time;
    if (event.task_ended().outcome() == proto::TaskReport::RETURNED) app.tasks.erase(task);
  }
}

}  // namespace

absl::Status AppHistory::Update(const std::function<void(const proto::Event&)>& observe) {
  // Asked first: all that a driver wrote is there once it has let go of the lock.
  running = IsLocked(EventLogPath(id));
  MS_ASSIGN_OR_RETURN(log_offset,
                      ReadEventLog(EventLogPath(id), log_offset, [&](const auto& event) {
                        Apply(event, *this);
                        if (observe) observe(event);
                      }));
  return absl::OkStatus();
}

absl::Status AppHistory::CheckFilters(const InspectFlags& flags) const {
  const auto missing = [&](const char* what, int number, const std::string& hint) {
    return absl::NotFoundError(absl::StrFormat("%s has no %s %d. See 'minispark %s'.",
                                               FormatAppId(id), what, number, hint));
  };
  if (flags.stage && !stages.contains(*flags.stage)) {
    return missing("stage", *flags.stage, "stages " + flags.app);
  }
  const auto is_named = [&](const auto& entry) {
    const proto::TaskLaunch& launch = entry.second.started.launch();
    return launch.partition() == flags.task && (!flags.stage || launch.stage() == flags.stage);
  };
  if (flags.task && std::ranges::none_of(tasks, is_named)) {
    return missing(flags.stage ? "started task in that stage numbered" : "task", *flags.task,
                   "tasks " + flags.app);
  }
  if (flags.executor && !executors.contains(*flags.executor) &&
      !std::filesystem::exists(ExecutorLogPath(id, *flags.executor))) {
    return missing("executor", *flags.executor, "tasks " + flags.app);
  }
  return absl::OkStatus();
}

std::string AppHistory::State() const {
  if (ended) return absl::AsciiStrToLower(proto::Event::AppEnded::State_Name(ended->state()));
  return running ? "running" : "lost";
}

std::string AppHistory::StateOf(const Stage& stage) const {
  if (stage.running_since) return running ? "running" : "lost";
  return stage.complete ? "succeeded" : State() == "killed" ? "killed" : "failed";
}

std::string AppHistory::StateOf(const Task& task) const {
  if (!task.ended) return running ? "running" : ended ? "killed" : "lost";
  return absl::AsciiStrToLower(proto::TaskReport::Outcome_Name(task.ended->outcome()));
}

int64_t AppHistory::Horizon() const {
  return running ? absl::ToUnixMicros(absl::Now()) : last_time;
}

std::vector<AppId> ListApps() {
  std::vector<AppId> ids;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(AppsDir(), ignored)) {
    const std::optional<AppId> id = ParseAppId(entry.path().filename().string());
    if (id && std::filesystem::exists(EventLogPath(*id), ignored)) ids.push_back(*id);
  }
  std::ranges::sort(ids);
  return ids;
}

absl::StatusOr<AppId> FindApp(const std::string& name) {
  const std::vector<AppId> ids = ListApps();
  if (name == "last") {
    if (!ids.empty()) return ids.back();
    return absl::NotFoundError(
        absl::StrFormat("No application has run yet, by the logs in %s.", AppsDir().string()));
  }
  const std::optional<AppId> id = ParseAppId(name);
  if (id && std::ranges::binary_search(ids, *id)) return *id;
  return absl::NotFoundError(
      absl::StrFormat("There is no application '%s'. See 'minispark apps'.", name));
}

absl::StatusOr<AppHistory> LoadApp(const std::string& name) {
  AppHistory app;
  MS_ASSIGN_OR_RETURN(app.id, FindApp(name));
  MS_RETURN_IF_ERROR(app.Update());
  return app;
}

}  // namespace minispark::cli
