// `minispark apps`, `stages`, `tasks` and `trace`.

#include <absl/strings/str_join.h>

#include "common/status.h"
#include "common/units.h"
#include "deploy/cli/commands.h"
#include "deploy/cli/table.h"
#include "deploy/inspect/records.h"
#include "deploy/inspect/trace.h"

namespace minispark::cli {
namespace {

using inspect::AppHistory;

void Print(const std::vector<Record>& records, const InspectFlags& flags, const char* if_empty) {
  flags.json ? PrintJson(records) : PrintTable(records, if_empty);
}

void TellOfDropped(const AppHistory& app) {
  if (app.dropped_until != 0) absl::FPrintF(stderr, "minispark: %s\n", app.DroppedNotice());
}

// A table of its own, since one with these columns too would fit no terminal.
void PrintTaskSpread(const std::vector<Record>& stages) {
  constexpr std::array<std::pair<const char*, const char*>, 9> kColumns = {{
      {"stage", "STAGE"},
      {"min_task_seconds", "TASK TIME: MIN"},
      {"median_task_seconds", "MEDIAN"},
      {"max_task_seconds", "MAX"},
      {"min_task_bytes", "TASK SIZE: MIN"},
      {"median_task_bytes", "MEDIAN"},
      {"max_task_bytes", "MAX"},
      {"spill_bytes", "SPILL"},
      {"peak_memory", "PEAK MEMORY"},
  }};
  std::vector<Record> rows;
  for (const Record& stage : stages) {
    Record& row = rows.emplace_back();
    for (const auto& [key, heading] : kColumns)
      row.emplace_back(FieldOf(stage, key)).heading = heading;
  }
  absl::PrintF("\n");
  PrintTable(rows, "");
}

void PrintFinding(const AppHistory& app, const inspect::Finding& finding) {
  const std::string others =
      finding.also_in.empty()
          ? ""
          : ", and " + Plural(std::ssize(finding.also_in), "later stage") + " like it";
  absl::PrintF("\nStage %d (%s)%s:\n  %s\n  Remedy: %s\n", finding.stage,
               Printable(app.stages.at(finding.stage).outline.name()), others,
               Printable(finding.text), finding.remedy);
}

// The next command on the way to the cause.
void PrintLogHint(const AppHistory& app) {
  for (auto job = app.jobs.rbegin(); job != app.jobs.rend(); ++job) {
    if (const inspect::Task* task = app.CulpritOf(job->second)) {
      absl::PrintF(
          "\nThe log of the task that failed job %d: minispark logs %s --stage %d --task %d\n",
          job->first, FormatAppId(app.id), task->stage, task->partition);
      return;
    }
  }
}

}  // namespace

absl::Status ShowApps(const InspectFlags& flags) {
  std::vector<Record> records;
  for (const AppId id : inspect::ListApps()) {
    AppHistory app{.id = id, .summary_only = true};
    if (const absl::Status status = app.Update(); !status.ok()) {
      absl::FPrintF(stderr, "minispark: %s\n", status.message());
      continue;
    }
    records.push_back(AppRecord(app));
  }
  Print(records, flags, "No application has run yet.");
  return absl::OkStatus();
}

absl::Status ShowStages(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppHistory app, inspect::LoadApp(flags.app));
  TellOfDropped(app);
  const std::vector<inspect::Finding> findings = FindProblems(app);
  std::vector<Record> records;
  for (const auto& [id, stage] : app.stages) {
    if (stage.start_time) records.push_back(StageRecord(app, id, findings));
  }
  Print(records, flags, "No stage has started.");
  if (flags.json) return absl::OkStatus();
  if (!records.empty()) PrintTaskSpread(records);
  for (const inspect::Finding& finding : FoldRepeats(app, findings)) PrintFinding(app, finding);
  if (app.ended && !app.ended->error().empty())
    absl::PrintF("\n%s\n", Printable(app.ended->error()));
  PrintLogHint(app);
  return absl::OkStatus();
}

absl::Status ShowTasks(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppHistory app, inspect::LoadApp(flags.app));
  MS_RETURN_IF_ERROR(app.CheckExists(flags.stage, flags.task, flags.executor));
  TellOfDropped(app);
  const std::vector<const inspect::Task*> tasks = app.SortedTasks(flags.stage);
  const bool any_error =
      std::ranges::any_of(tasks, [](const auto* task) { return !task->error.empty(); });
  std::vector<Record> records;
  for (const inspect::Task* task : tasks) {
    Record& record = records.emplace_back(TaskRecord(app, *task));
    if (!any_error) record.back().heading = nullptr;
  }
  Print(records, flags, "No task has started.");
  return absl::OkStatus();
}

absl::Status ShowTrace(const InspectFlags& flags) {
  MS_ASSIGN_OR_RETURN(const AppHistory app, inspect::LoadApp(flags.app));
  TellOfDropped(app);
  absl::PrintF("%s", TraceOf(app));
  return absl::OkStatus();
}

}  // namespace minispark::cli
