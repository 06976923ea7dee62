#include "deploy/inspect/prometheus.h"

#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "deploy/inspect/findings.h"
#include "deploy/inspect/records.h"

namespace minispark::inspect {
namespace {

using enum Field::Unit;
using Counts = std::map<std::string, int64_t>;

// A state that nothing is in still has its series, so that a rule can compare it with 0.
Counts NoneInAnyState() {
  return {{"running", 0}, {"succeeded", 0}, {"failed", 0}, {"killed", 0}, {"lost", 0}};
}

void AppendLabel(std::string* out, const std::pair<const char*, std::string>& label) {
  absl::StrAppend(
      out, label.first, "=\"",
      absl::StrReplaceAll(ValidUtf8(label.second), {{"\\", "\\\\"}, {"\"", "\\\""}, {"\n", "\\n"}}),
      "\"");
}

}  // namespace

void PrometheusPage::Add(const std::string& name, const std::string& help, const Labels& labels,
                         int64_t value, Field::Unit unit) {
  const std::string full_name = "minispark_" + name;
  std::string& lines = families_[name];
  if (lines.empty()) {
    lines = absl::StrFormat("# HELP %s %s.\n# TYPE %s %s\n", full_name, help, full_name,
                            name.ends_with("_total") ? "counter" : "gauge");
  }
  lines += full_name;
  if (!labels.empty()) absl::StrAppend(&lines, "{", absl::StrJoin(labels, ",", AppendLabel), "}");
  lines +=
      unit == kMicros ? absl::StrFormat(" %.6f\n", value / 1e6) : absl::StrCat(" ", value, "\n");
}

void PrometheusPage::AddAppStates(const std::vector<std::string>& states) {
  Counts counts = NoneInAnyState();
  for (const std::string& state : states) ++counts[state];
  for (const auto& [state, count] : counts) {
    Add("apps", "Applications with a log on this host", {{"state", state}}, count);
  }
}

void PrometheusPage::AddApp(const AppHistory& app) {
  const std::string id = FormatAppId(app.id);
  Add("app_info", "Always 1", {{"app", id}, {"name", app.started.name()}, {"state", app.State()}},
      1);
  Add("app_seconds", "How long it has run", {{"app", id}}, app.Horizon() - app.start_time, kMicros);
  const auto add_counts = [&](const char* name, const char* help, const char* label,
                              const Counts& counts) {
    for (const auto& [value, count] : counts) Add(name, help, {{"app", id}, {label, value}}, count);
  };
  Counts jobs = NoneInAnyState();
  for (const auto& [number, job] : app.jobs) ++jobs[app.StateOf(job)];
  add_counts("app_jobs", "Its jobs", "state", jobs);
  Counts stages = NoneInAnyState();
  for (const auto& [number, stage] : app.stages) ++stages[app.StateOf(stage)];
  add_counts("app_stages", "Its stages", "state", stages);
  Counts findings;
  for (const Finding& finding : FindProblems(app)) ++findings[finding.kind];
  add_counts("app_findings", "Its stages in which something looks wrong", "kind", findings);
  for (const auto& [number, executor] : app.executors) AddExecutor(app, number);
}

void PrometheusPage::AddExecutor(const AppHistory& app, int id) {
  const Labels labels = {{"app", FormatAppId(app.id)}, {"executor", absl::StrCat(id)}};
  const Record record = ExecutorRecord(app, id);
  const auto add = [&](const std::string& name, const char* key, const std::string& help) {
    Add("executor_" + name, help, labels, ValueOf<int64_t>(record, key), FieldOf(record, key).unit);
  };
  Add("executor_up", "1 while it runs", labels, ValueOf<std::string>(record, "state") == "running");
  add("cores", "cores", "Its cores");
  add("memory_bytes", "memory", "Its memory");
  add("active_tasks", "active", "Tasks that it runs or has queued");
  add("succeeded_tasks_total", "succeeded", "Attempts that succeeded");
  add("failed_tasks_total", "failed_attempts", "Attempts that failed");
  add("task_seconds_total", "task_seconds", "Time in tasks");
  add("stored_memory_bytes", "stored_memory_bytes", "Persisted partitions in memory");
  add("stored_disk_bytes", "stored_disk_bytes", "Persisted partitions on disk");
  for (const Metric& metric : kMetrics) {
    add(absl::StrCat(metric.key, metric.is_peak ? "_bytes" : "_total"), metric.key, metric.help);
  }
}

void PrometheusPage::AddCluster(const Record* status) {
  Add("master_up", "1 if the master answers", {}, status != nullptr);
  if (status == nullptr) return;
  const auto& workers = ValueOf<std::vector<Record>>(*status, "workers");
  Add("workers", "Workers of the cluster", {}, std::ssize(workers));
  for (const Record& worker : workers) {
    const Labels labels = {{"worker", ValueOf<std::string>(worker, "address")}};
    Add("worker_cores", "Its cores", labels, ValueOf<int64_t>(worker, "cores"));
    Add("worker_free_cores", "Cores that no executor has", labels,
        ValueOf<int64_t>(worker, "free_cores"));
    Add("worker_memory_bytes", "Its memory", labels, ValueOf<int64_t>(worker, "memory"));
    Add("worker_free_memory_bytes", "Memory that no executor has", labels,
        ValueOf<int64_t>(worker, "free_memory"));
  }
}

std::string PrometheusPage::Text() const {
  std::string text;
  for (const auto& [name, lines] : families_) text += lines;
  return text;
}

}  // namespace minispark::inspect
