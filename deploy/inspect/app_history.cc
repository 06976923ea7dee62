#include "deploy/inspect/app_history.h"

#include <absl/strings/ascii.h>
#include <absl/time/clock.h>

#include "common/state_dir.h"
#include "common/status.h"
#include "driver/event_log.h"

namespace minispark::inspect {

int Cache::HeldPartitions() const {
  int count = 0;
  int last = -1;
  for (const auto& [place, block] : blocks)
    count += std::exchange(last, place.first) != place.first;
  return count;
}

absl::Status AppHistory::Update(const std::function<void(const proto::Event&)>& observe) {
  // Asked first: all that a driver wrote is there once it has let go of the lock.
  running = IsLocked(EventLogPath(id));
  const auto apply = [&](const proto::Event& event) {
    Apply(event);
    if (observe) observe(event);
  };
  MS_ASSIGN_OR_RETURN(log_position, ReadEventLog(EventLogPath(id), log_position, apply,
                                                 [&](const auto& recap, bool after_gap) {
                                                   Apply(recap, after_gap);
                                                 }));
  return absl::OkStatus();
}

std::string AppHistory::DroppedNotice() const {
  if (dropped_until == 0) return "";
  return absl::StrFormat("Jobs and tasks from before %s were dropped, to keep the event log small.",
                         absl::FormatTime("%Y-%m-%dT%H:%M:%SZ", absl::FromUnixMicros(dropped_until),
                                          absl::UTCTimeZone()));
}

absl::Status AppHistory::CheckExists(std::optional<int> stage, std::optional<int> task,
                                     std::optional<int> executor) const {
  const auto missing = [&](const char* what, int number, const char* command) {
    return absl::NotFoundError(
        absl::StrFormat("%s has no %s %d. %sSee 'minispark %s %s'.", FormatAppId(id), what, number,
                        dropped_until == 0 ? "" : DroppedNotice() + " ", command, FormatAppId(id)));
  };
  if (stage && !stages.contains(*stage)) return missing("stage", *stage, "stages");
  const auto is_named = [&](const Task& each) {
    return each.partition == task && (!stage || each.stage == stage);
  };
  if (task && std::ranges::none_of(tasks, is_named)) {
    return missing(stage ? "started task in that stage numbered" : "task", *task, "tasks");
  }
  if (executor && !executors.contains(*executor) &&
      !std::filesystem::exists(ExecutorLogPath(id, *executor))) {
    return missing("executor", *executor, "tasks");
  }
  return absl::OkStatus();
}

const Task* AppHistory::FindTask(int64_t task_id) const {
  const auto found = std::ranges::lower_bound(tasks, task_id, {}, &Task::id);
  const bool known = found != tasks.end() && found->id == task_id;
  return known && found->outcome != proto::TaskReport::RETURNED ? &*found : nullptr;
}

std::vector<const Task*> AppHistory::SortedTasks(std::optional<int> stage) const {
  std::vector<const Task*> sorted;
  for (const auto& [number, each] : stages) {
    if (stage && number != stage) continue;
    for (const size_t place : each.tasks) sorted.push_back(&tasks[place]);
    std::ranges::stable_sort(sorted.end() - std::ssize(each.tasks), sorted.end(), {},
                             &Task::partition);
  }
  return sorted;
}

const Task* AppHistory::CulpritOf(const Job& job) const {
  std::optional<size_t> last;
  for (const int number : job.stages) {
    const Stage& stage = stages.at(number);
    if (!stage.complete) last = std::max(last, stage.last_failure);
  }
  return last && !job.error.empty() ? &tasks[*last] : nullptr;
}

std::set<int> AppHistory::SkippedStages(const Job& job) const {
  std::set<int> needed;
  if (job.final_stage) needed.insert(*job.final_stage);
  for (const int stage : job.stages) {
    const auto& parents = stages.at(stage).outline.parents();
    needed.insert(parents.begin(), parents.end());
  }
  std::erase_if(needed,
                [&](int stage) { return job.stages.contains(stage) || !stages.contains(stage); });
  return needed;
}

std::string AppHistory::State() const {
  if (ended) return absl::AsciiStrToLower(proto::Event::AppEnded::State_Name(ended->state()));
  return running ? "running" : "lost";
}

std::string AppHistory::StateOf(const Job& job) const {
  if (!job.end_time) return running ? "running" : "lost";
  return job.error.empty() ? "succeeded" : State() == "killed" ? "killed" : "failed";
}

std::string AppHistory::StateOf(const Stage& stage) const {
  if (!stage.start_time) {
    const auto job = jobs.find(stage.job);
    return running && job != jobs.end() && !job->second.end_time ? "pending" : "cancelled";
  }
  if (stage.running_since) return running ? "running" : "lost";
  return stage.complete ? "succeeded" : State() == "killed" ? "killed" : "failed";
}

std::string AppHistory::StateOf(const Task& task) const {
  if (!task.outcome) return running ? "running" : ended ? "killed" : "lost";
  if (task.succeeded()) return "succeeded";
  return absl::AsciiStrToLower(proto::TaskReport::Outcome_Name(*task.outcome));
}

int64_t AppHistory::Horizon() const {
  return running ? std::max(last_time, absl::ToUnixMicros(absl::Now())) : last_time;
}

int64_t AppHistory::TimeOf(const Stage& stage) const {
  return stage.run_time + (stage.running_since ? Horizon() - *stage.running_since : 0);
}

int64_t AppHistory::TimeOf(const Task& task) const {
  if (task.measured) return task.metrics.run_micros();
  return (task.outcome ? task.end_time : Horizon()) - task.launch_time;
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

}  // namespace minispark::inspect
