#include "deploy/inspect/event_lines.h"

#include "common/units.h"

namespace minispark::inspect {
namespace {

std::string DescribeWork(const proto::TaskMetrics& metrics) {
  std::string text;
  const auto add = [&](const char* verb, int64_t bytes, const char* what) {
    if (bytes > 0) absl::StrAppendFormat(&text, ", %s %s%s", verb, FormatBytes(bytes), what);
  };
  add("read", metrics.input_bytes(), " of input");
  add("read", metrics.shuffle_local_bytes(), " of shuffle locally");
  add("fetched", metrics.shuffle_remote_bytes(), " of shuffle");
  add("spilled", metrics.spill_bytes(), "");
  add("wrote", metrics.shuffle_write_bytes(), " of shuffle");
  add("wrote", metrics.output_bytes(), " of output");
  return text;
}

LogEntry DescribeTask(const AppHistory& app, const Task& task) {
  LogEntry entry{.executor = task.executor,
                 .tag = TaskTag{task.stage, task.partition, task.attempt},
                 .level = "info"};
  if (!task.outcome) {
    entry.text = "Task started: " + app.stages.at(task.stage).outline.name();
  } else if (task.succeeded()) {
    entry.text =
        "Task succeeded in " + FormatMicros(task.metrics.run_micros()) + DescribeWork(task.metrics);
  } else {
    entry.level = task.error.empty() ? "info" : "error";
    entry.text = "Task " + app.StateOf(task) + (task.error.empty() ? "" : ": " + task.error);
  }
  return entry;
}

}  // namespace

std::optional<LogEntry> DescribeEvent(const AppHistory& app, const proto::Event& event) {
  LogEntry entry{.level = "info"};
  const auto say = [&](const std::string& text, const std::string& error = "") {
    entry.text = error.empty() ? text : text + ": " + error;
    if (!error.empty()) entry.level = "error";
  };
  if (event.has_task_started() || event.has_task_ended()) {
    const Task* task = app.FindTask(event.has_task_started() ? event.task_started().launch().task()
                                                             : event.task_ended().task());
    if (task != nullptr) entry = DescribeTask(app, *task);
  } else if (event.has_app_started()) {
    say(absl::StrFormat("%s started on %s", app.started.name(), app.started.master()));
  } else if (event.has_app_ended()) {
    say("Application " + app.State(), event.app_ended().error());
  } else if (event.has_executor_removed()) {
    entry = {.executor = event.executor_removed().id(),
             .level = "warning",
             .text = event.executor_removed().reason()};
  } else if (event.has_job_started()) {
    say(absl::StrFormat("Job %d started: %s", event.job_started().job(),
                        event.job_started().name()));
  } else if (const auto& job = event.job_ended(); event.has_job_ended()) {
    say(absl::StrFormat("Job %d %s", job.job(), job.error().empty() ? "succeeded" : "failed"),
        job.error());
  } else if (const auto& stage = event.stage_started(); event.has_stage_started()) {
    entry.tag = TaskTag{stage.stage(), -1};
    say(absl::StrFormat("Stage %d started with %s: %s", stage.stage(),
                        Plural(stage.partitions(), "task"), stage.name()));
  } else if (event.has_stage_ended()) {
    entry.tag = TaskTag{event.stage_ended().stage(), -1};
    say(absl::StrFormat("Stage %d %s", entry.tag->stage,
                        event.stage_ended().complete() ? "succeeded" : "stopped"));
  }
  if (entry.text.empty()) return std::nullopt;
  entry.time = FormatLogTime(event.unix_micros());
  return entry;
}

}  // namespace minispark::inspect
