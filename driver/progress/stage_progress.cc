#include "driver/progress/stage_progress.h"

#include <absl/strings/str_format.h>

#include <cmath>

#include "common/units.h"

namespace minispark {
namespace {

constexpr int64_t kQuietMicros = 500'000;
constexpr int kBarWidth = 16;

std::string FormatTimeLeft(double seconds) {
  const int64_t whole = std::llround(std::ceil(seconds));
  if (whole < 3600) return absl::StrFormat("%d:%02d", whole / 60, whole % 60);
  return absl::StrFormat("%d:%02d:%02d", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace

void StageProgress::Apply(const proto::Event& event) {
  if (const auto& started = event.stage_started(); event.has_stage_started()) {
    Stage& stage = stages_[started.stage()];
    stage.job = started.job();
    stage.name = started.name();
    stage.partitions = started.partitions();
    stage.run = Run{.start_time = event.unix_micros()};
  } else if (event.has_stage_ended()) {
    const auto stage = stages_.find(event.stage_ended().stage());
    if (stage != stages_.end()) stage->second.run.reset();
  } else if (event.has_job_ended()) {
    std::erase_if(stages_, [&](const auto& entry) {
      return entry.second.job == event.job_ended().job() && !entry.second.run;
    });
  } else if (event.has_task_started()) {
    const proto::TaskLaunch& launch = event.task_started().launch();
    tasks_[launch.task()] = {launch.stage(), launch.partition()};
    const auto stage = stages_.find(launch.stage());
    if (stage != stages_.end()) stage->second.done.erase(launch.partition());
  } else if (event.has_task_ended()) {
    OnTaskEnded(event.task_ended());
  }
}

void StageProgress::OnTaskEnded(const proto::Event::TaskEnded& ended) {
  const auto task = tasks_.extract(ended.task());
  const auto stage = task.empty() ? stages_.end() : stages_.find(task.mapped().stage);
  if (stage == stages_.end() || !stage->second.run) return;
  Run& run = *stage->second.run;
  if (ended.outcome() == proto::TaskReport::FAILED || ended.outcome() == proto::TaskReport::LOST) {
    ++run.failed;
  } else if (ended.outcome() == proto::TaskReport::SUCCEEDED &&
             stage->second.done.insert(task.mapped().partition).second) {
    const proto::TaskMetrics& work = ended.metrics();
    ++run.finished;
    run.bytes += work.input_bytes() + work.shuffle_local_bytes() + work.shuffle_remote_bytes();
  }
}

std::string StageProgress::Describe(int64_t unix_micros) const {
  const auto lasts = [&](const auto& entry) {
    return entry.second.run && unix_micros - entry.second.run->start_time >= kQuietMicros;
  };
  const auto shown = std::ranges::find_if(stages_, lasts);
  if (shown == stages_.end()) return "";
  const auto& [id, stage] = *shown;
  const Run& run = *stage.run;
  const int64_t done = std::min<int64_t>(std::ssize(stage.done), stage.partitions);
  const std::string bar(kBarWidth * done / std::max<int64_t>(stage.partitions, 1), '=');
  std::string line =
      absl::StrFormat("Stage %d [%-*s] %d/%d", id, kBarWidth, bar, done, stage.partitions);
  if (run.failed > 0) absl::StrAppendFormat(&line, ", %d failed", run.failed);
  if (run.finished > 0) {
    const double seconds = static_cast<double>(unix_micros - run.start_time) / 1e6;
    const double rate = static_cast<double>(run.finished) / seconds;
    absl::StrAppendFormat(&line, ", %s/s, %s left",
                          run.bytes > 0 ? FormatBytes(std::llround(run.bytes / seconds))
                                        : absl::StrFormat("%.*f tasks", rate < 10 ? 2 : 0, rate),
                          FormatTimeLeft(static_cast<double>(stage.partitions - done) / rate));
  }
  if (const int64_t others = std::ranges::count_if(stages_, lasts) - 1; others > 0) {
    absl::StrAppendFormat(&line, " (+%s)", Plural(others, "stage"));
  }
  return line + "  " + stage.name;
}

}  // namespace minispark
