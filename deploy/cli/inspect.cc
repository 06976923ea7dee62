// `minispark apps`, `stages` and `tasks`.

#include <set>

#include "common/status.h"
#include "deploy/cli/app_history.h"
#include "deploy/cli/table.h"

namespace minispark::cli {
namespace {

using enum Field::Unit;

void Print(const std::vector<Record>& records, const InspectFlags& flags, const char* if_empty) {
  flags.json ? PrintJson(records) : PrintTable(records, if_empty);
}

void AddMetricFields(const proto::TaskMetrics& metrics, Record& record) {
  record.insert(record.end(),
                {{"input_rows", nullptr, metrics.input_rows()},
                 {"input_bytes", "INPUT", metrics.input_bytes(), kBytes},
                 {"shuffle_read_bytes", "SHUFFLE IN",
                  metrics.shuffle_local_bytes() + metrics.shuffle_remote_bytes(), kBytes},
                 {"shuffle_remote_bytes", nullptr, metrics.shuffle_remote_bytes()},
                 {"shuffle_write_bytes", "SHUFFLE OUT", metrics.shuffle_write_bytes(), kBytes},
                 {"output_rows", nullptr, metrics.output_rows()},
                 {"output_bytes", "OUTPUT", metrics.output_bytes(), kBytes},
                 {"spill_bytes", nullptr, metrics.spill_bytes()},
                 {"peak_memory", nullptr, metrics.peak_memory()},
                 {"cache_memory_bytes", nullptr, metrics.cache_memory_bytes()},
                 {"cache_disk_bytes", nullptr, metrics.cache_disk_bytes()},
                 {"broadcast_fetches", nullptr, metrics.broadcast_fetches()},
                 {"broadcast_driver_bytes", nullptr, metrics.broadcast_driver_bytes()}});
}

// Sums every metric but the peak, of which it keeps the greater.
void Accumulate(const proto::TaskMetrics& task, proto::TaskMetrics& total) {
  const int64_t peak = std::max(task.peak_memory(), total.peak_memory());
  const auto& reflection = *proto::TaskMetrics::GetReflection();
  for (int i = 0; i < proto::TaskMetrics::descriptor()->field_count(); ++i) {
    const auto* field = proto::TaskMetrics::descriptor()->field(i);
    reflection.SetInt64(&total, field,
                        reflection.GetInt64(total, field) + reflection.GetInt64(task, field));
  }
  total.set_peak_memory(peak);
}

Field ErrorField(const char* heading, const std::string& error) {
  if (error.empty()) return {"error", heading};
  return {"error", heading, error};
}

}  // namespace

absl::Status ShowApps(const InspectFlags& flags) {
  std::vector<Record> records;
  for (const AppId id : ListApps()) {
    AppHistory app{.id = id};
    if (const absl::Status status = app.Update(); !status.ok()) {
      absl::FPrintF(stderr, "minispark: %s\n", status.message());
      continue;
    }
    records.push_back({{"id", "APP", FormatAppId(id)},
                       {"state", "STATE", app.State()},
                       {"started", "STARTED", app.start_time, kUnixMicros},
                       {"seconds", "TIME", app.Horizon() - app.start_time, kMicros},
                       {"jobs", "JOBS", app.jobs},
                       {"master", "MASTER", app.started.master()},
                       {"name", "NAME", app.started.name()},
                       {"host", nullptr, app.started.host()},
                       {"pid", nullptr, app.started.pid()},
                       ErrorField(nullptr, app.ended ? app.ended->error() : "")});
  }
  Print(records, flags, "No application has run yet.");
  return absl::OkStatus();
}

absl::Status ShowStages(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppHistory app, LoadApp(flags.app));
  struct Totals {
    std::set<int> succeeded;
    int64_t failed = 0;
    proto::TaskMetrics metrics;
  };
  std::map<int, Totals> totals;
  for (const auto& [id, task] : app.tasks) {
    if (!task.ended) continue;
    Totals& stage = totals[task.started.launch().stage()];
    if (task.ended->outcome() != proto::TaskReport::SUCCEEDED) {
      stage.failed += task.ended->outcome() != proto::TaskReport::KILLED;
    } else if (stage.succeeded.insert(task.started.launch().partition()).second) {
      Accumulate(task.ended->metrics(), stage.metrics);
    }
  }
  std::vector<Record> records;
  for (const auto& [id, stage] : app.stages) {
    const auto& parents = stage.started.parents();
    const int64_t time =
        stage.run_time + app.Horizon() - stage.running_since.value_or(app.Horizon());
    Record& record = records.emplace_back(
        Record{{"stage", "STAGE", id},
               {"job", "JOB", stage.started.job()},
               {"state", "STATE", app.StateOf(stage)},
               {"parents", "AFTER", std::vector<int64_t>(parents.begin(), parents.end())},
               {"tasks", "TASKS", stage.started.partitions()},
               {"succeeded", "DONE", std::ssize(totals[id].succeeded)},
               {"failed_attempts", "FAILED", totals[id].failed},
               {"started", nullptr, stage.start_time, kUnixMicros},
               {"seconds", "TIME", time, kMicros}});
    AddMetricFields(totals[id].metrics, record);
    record.push_back({"name", "NAME", stage.started.name()});
  }
  Print(records, flags, "No stage has started.");
  if (!flags.json && app.ended && !app.ended->error().empty()) {
    absl::PrintF("\n%s\n", Printable(app.ended->error()));
  }
  return absl::OkStatus();
}

absl::Status ShowTasks(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppHistory app, LoadApp(flags.app));
  MS_RETURN_IF_ERROR(app.CheckFilters(flags));
  std::vector<const AppHistory::Task*> tasks;
  bool any_error = false;
  for (const auto& [id, task] : app.tasks) {
    if (flags.stage && task.started.launch().stage() != flags.stage) continue;
    tasks.push_back(&task);
    any_error |= task.ended && !task.ended->error().empty();
  }
  std::ranges::stable_sort(tasks, {}, [](const AppHistory::Task* task) {
    return std::pair(task->started.launch().stage(), task->started.launch().partition());
  });
  std::vector<Record> records;
  for (const AppHistory::Task* task : tasks) {
    const proto::TaskLaunch& launch = task->started.launch();
    const proto::Event::TaskEnded ended = task->ended.value_or(proto::Event::TaskEnded());
    const int64_t time = ended.has_metrics()
                             ? ended.metrics().run_micros()
                             : (task->ended ? task->end_time : app.Horizon()) - task->start_time;
    Record& record =
        records.emplace_back(Record{{"stage", "STAGE", launch.stage()},
                                    {"task", "TASK", launch.partition()},
                                    {"attempt", "ATTEMPT", launch.attempt()},
                                    {"executor", "EXECUTOR", task->started.executor()},
                                    {"state", "STATE", app.StateOf(*task)},
                                    {"started", nullptr, task->start_time, kUnixMicros},
                                    {"seconds", "TIME", time, kMicros}});
    AddMetricFields(ended.metrics(), record);
    record.push_back(ErrorField(any_error ? "ERROR" : nullptr, ended.error()));
  }
  Print(records, flags, "No task has started.");
  return absl::OkStatus();
}

}  // namespace minispark::cli
