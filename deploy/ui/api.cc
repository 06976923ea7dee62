#include "deploy/ui/api.h"

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>

#include "common/status.h"
#include "deploy/inspect/prometheus.h"
#include "deploy/inspect/records.h"
#include "deploy/inspect/trace.h"
#include "deploy/ui/details.h"
#include "deploy/ui/log_search.h"
#include "deploy/ui/timeline_bars.h"

namespace minispark::ui {
namespace {

using inspect::AppHistory;
using inspect::Record;
using inspect::Task;

// Long enough for a scraper to see an application's last values.
constexpr absl::Duration kMetricsLinger = absl::Minutes(5);

[[noreturn]] void ThrowNoRoute() {
  throw HttpError(404, "There is no such page. docs/monitoring.md lists those of the API.");
}

// A page of the map's entries that pass `wanted`.
template <class Map, class Describe, class Wanted>
HttpResponse PageOf(const Map& map, const Query& query, Describe describe, Wanted wanted) {
  std::vector<typename Map::key_type> keys;
  for (const auto& [key, value] : map) {
    if (wanted(key, value)) keys.push_back(key);
  }
  return query.Page(keys.size(), [&](size_t i) { return describe(keys[i]); });
}

template <class Map, class Describe>
HttpResponse PageOf(const AppHistory& app, const Map& map, const Query& query, Describe describe) {
  return PageOf(
      map, query, [&](auto key) { return describe(app, key); }, [](auto&&...) { return true; });
}

HttpResponse PageOf(const std::vector<Record>& records, const Query& query) {
  return query.Page(records.size(), [&](size_t i) { return records[i]; });
}

// A task whose input or executor was lost also counts as "failed".
bool HasState(const std::string& wanted, const std::string& state) {
  return wanted.empty() || state == wanted ||
         (wanted == "failed" && (state == "lost" || state == "fetch_failed"));
}

HttpResponse Jobs(const AppHistory& app, const Query& query) {
  const std::string state = query.Text("state");
  return PageOf(
      app.jobs, query, [&](int id) { return JobRecord(app, id); },
      [&](int /*id*/, const inspect::Job& job) { return HasState(state, app.StateOf(job)); });
}

HttpResponse Stages(const AppHistory& app, const Query& query) {
  const std::optional<int> job = query.Id("job");
  const std::string sort = query.Text("sort");
  if (!sort.empty() && sort != "seconds") throw HttpError(400, "Stages sort only by 'seconds'.");
  std::vector<std::pair<int64_t, int>> order;
  for (const auto& [id, stage] : app.stages) {
    if (stage.start_time &&
        (!job || (app.jobs.contains(*job) && app.jobs.at(*job).stages.contains(id)))) {
      order.emplace_back(sort.empty() ? 0 : app.TimeOf(stage), id);
    }
  }
  std::ranges::sort(order);
  const std::vector<inspect::Finding> findings = FindProblems(app);
  return query.Page(order.size(),
                    [&](size_t i) { return StageRecord(app, order[i].second, findings); });
}

std::function<int64_t(const Task&)> SortKey(const AppHistory& app, const std::string& name) {
  if (name.empty()) return [](const Task&) { return 0; };
  if (name == "seconds") return [&](const Task& task) { return app.TimeOf(task); };
  if (name == "started") return &Task::start_time;
  if (name == "executor") return &Task::executor;
  const auto* metric = std::ranges::find(inspect::kMetrics, name, &inspect::Metric::key);
  if (metric != inspect::kMetrics.end()) return metric->of;
  throw HttpError(
      400, "Tasks sort by 'seconds', 'started', 'executor' or a metric, not '" + name + "'.");
}

HttpResponse Tasks(const AppHistory& app, const Query& query) {
  const std::optional<int> partition = query.Id("task");
  const std::optional<int> executor = query.Id("executor");
  const std::string state = query.Text("state");
  const auto key_of = SortKey(app, query.Text("sort"));
  std::vector<std::pair<int64_t, const Task*>> order;
  for (const Task* task : app.SortedTasks(query.Id("stage"))) {
    if ((!partition || task->partition == partition) && (!executor || task->executor == executor) &&
        HasState(state, app.StateOf(*task))) {
      order.emplace_back(key_of(*task), task);
    }
  }
  std::ranges::stable_sort(order, {}, &std::pair<int64_t, const Task*>::first);
  return query.Page(order.size(), [&](size_t i) { return TaskRecord(app, *order[i].second); });
}

HttpResponse Findings(const AppHistory& app, const Query& query) {
  const std::vector<inspect::Finding> findings = FoldRepeats(app, FindProblems(app));
  return query.Page(findings.size(), [&](size_t i) { return FindingRecord(app, findings[i]); });
}

HttpResponse Trace(const AppHistory& app) {
  HttpResponse response = JsonReply(TraceOf(app));
  response.headers["Content-Disposition"] = "attachment; filename=" + FormatAppId(app.id) + ".json";
  return response;
}

template <class Map>
int KeyIn(const Map& map, const std::string& text, const char* what) {
  int key = 0;
  if (absl::SimpleAtoi(text, &key) && map.contains(key)) return key;
  throw HttpError(404, absl::StrFormat("The application has no %s '%s'.", what, text));
}

// `path` is what follows the application's id.
HttpResponse GetOfApp(const AppHistory& app, std::span<const std::string> path,
                      const Query& query) {
  if (path.empty()) return JsonReply(JsonText(AppRecord(app)));
  const std::string& part = path[0];
  if (path.size() == 2 && part == "jobs") {
    return JsonReply(JsonText(JobDetails(app, KeyIn(app.jobs, path[1], "job"))));
  }
  if (path.size() == 2 && part == "stages") {
    return JsonReply(JsonText(StageDetails(app, KeyIn(app.stages, path[1], "stage"))));
  }
  if (path.size() == 2 && part == "queries") {
    return JsonReply(JsonText(PlanDetails(app, KeyIn(app.plans, path[1], "query"))));
  }
  if (path.size() > 1) ThrowNoRoute();
  if (part == "queries") return PageOf(app, app.plans, query, inspect::PlanRecord);
  if (part == "jobs") return Jobs(app, query);
  if (part == "stages") return Stages(app, query);
  if (part == "tasks") return Tasks(app, query);
  if (part == "findings") return Findings(app, query);
  if (part == "executors") return PageOf(app, app.executors, query, inspect::ExecutorRecord);
  if (part == "storage") return PageOf(app, app.caches, query, inspect::CacheRecord);
  if (part == "accumulators")
    return PageOf(app, app.accumulators, query, inspect::AccumulatorRecord);
  if (part == "settings") return PageOf(SettingRecords(app), query);
  if (part == "timeline") return JsonReply(JsonText(Timeline(app, query)));
  if (part == "trace") return Trace(app);
  ThrowNoRoute();
}

}  // namespace

HttpResponse Api::Get(std::span<const std::string> path, const Query& query) {
  if (path.size() == 1 && path[0] == "cluster") {
    const absl::StatusOr<Record> status = cluster_();
    RefuseIfError(status.status());
    return JsonReply(JsonText(*status));
  }
  if (path.empty() || path[0] != "apps") ThrowNoRoute();
  if (path.size() == 1) {
    std::vector<Record> records;
    apps_.ForEachSummary([&](const AppHistory& app) { records.push_back(AppRecord(app)); });
    return PageOf(records, query);
  }
  const absl::StatusOr<AppId> id = inspect::FindApp(path[1]);
  RefuseIfError(id.status());
  // It may wait for workers, so it does not hold the model.
  if (path.size() == 3 && path[2] == "logs") return JsonReply(JsonText(SearchLogs(*id, query)));
  HttpResponse response;
  RefuseIfError(apps_.With(
      *id, [&](const AppHistory& app) { response = GetOfApp(app, path.subspan(2), query); }));
  return response;
}

HttpResponse Api::Metrics() {
  const int64_t recently = absl::ToUnixMicros(absl::Now() - kMetricsLinger);
  std::vector<std::string> states;
  std::vector<AppId> recent;
  apps_.ForEachSummary([&](const AppHistory& app) {
    states.push_back(app.State());
    if (app.Horizon() > recently) recent.push_back(app.id);
  });
  inspect::PrometheusPage page;
  page.AddAppStates(states);
  for (const AppId id : recent) {
    // Its log may have expired since.
    apps_.With(id, [&](const AppHistory& app) { page.AddApp(app); }).IgnoreError();
  }
  const absl::StatusOr<Record> cluster = cluster_();
  page.AddCluster(cluster.ok() ? &*cluster : nullptr);
  return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = page.Text()};
}

}  // namespace minispark::ui
