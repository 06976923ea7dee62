#include "deploy/ui/details.h"

#include <absl/strings/ascii.h>

#include "deploy/inspect/app_logs.h"
#include "deploy/inspect/distribution.h"
#include "deploy/inspect/operations.h"
#include "deploy/inspect/records.h"
#include "deploy/inspect/timeline.h"

namespace minispark::ui {
namespace {

using namespace inspect;  // NOLINT(google-build-using-namespace): this file is all about the model.
using enum Field::Unit;

Record GraphNode(const AppHistory& app, int id, bool skipped) {
  const Stage& stage = app.stages.at(id);
  const auto from_cache = [&](const proto::Operation& operation) {
    return !operation.storage_level().empty() && stage.full_caches.contains(operation.cache());
  };
  const std::set<int> computed = ComputedRdds(stage.outline, from_cache);
  std::vector<Record> operations;
  for (const proto::Operation& operation : NamedOperations(stage.outline)) {
    operations.push_back({{"rdd", nullptr, operation.rdd()},
                          {"name", nullptr, operation.name()},
                          {"where", nullptr, operation.where()},
                          {"parents", nullptr, ListOf(operation.parents())},
                          {"shuffles", nullptr, ListOf(operation.shuffles())},
                          {"storage_level", nullptr, OrNull(operation.storage_level())},
                          {"from_cache", nullptr, from_cache(operation)},
                          {"computed", nullptr, computed.contains(operation.rdd())}});
  }
  Record record = {{"stage", nullptr, id},
                   {"state", nullptr, skipped ? "skipped" : app.StateOf(stage)},
                   {"name", nullptr, stage.outline.name()},
                   {"parents", nullptr, ListOf(stage.outline.parents())},
                   {"tasks", nullptr, stage.outline.tasks()},
                   {"succeeded", nullptr, std::ssize(stage.succeeded_partitions)},
                   {"seconds", nullptr, app.TimeOf(stage), kMicros},
                   {"operations", nullptr, operations}};
  stage.totals.AppendTo(record);
  return record;
}

std::vector<Record> Spreads(const AppHistory& app, const Stage& stage) {
  std::vector<Record> spreads;
  const auto add = [&](const char* key, const char* help, Field::Unit unit,
                       const TaskFigure& figure) {
    const Distribution spread = DistributionOf(app, stage, figure);
    if (spread.greatest == nullptr) return;
    spreads.push_back({{"metric", nullptr, key},
                       {"title", nullptr, help},
                       {"min", nullptr, spread.min, unit},
                       {"p25", nullptr, spread.p25, unit},
                       {"median", nullptr, spread.median, unit},
                       {"p75", nullptr, spread.p75, unit},
                       {"max", nullptr, spread.max, unit},
                       {"max_task", nullptr, spread.greatest->partition}});
  };
  add("seconds", "Time", kMicros, RunMicros);
  for (size_t i = 0; i < kMetrics.size(); ++i) {
    if (stage.totals.values[i] != 0)
      add(kMetrics[i].key, kMetrics[i].help, kMetrics[i].unit, kMetrics[i].of);
  }
  return spreads;
}

Field::Object HistogramRecord(const AppHistory& app, const Stage& stage, const TaskFigure& figure) {
  const Histogram histogram = HistogramOf(app, stage, figure);
  return {{{"bounds", nullptr, histogram.bounds}, {"counts", nullptr, histogram.counts}}};
}

std::vector<Record> ExecutorShares(const AppHistory& app, const Stage& stage) {
  std::map<int, Tally> tallies;
  for (const size_t place : stage.tasks) tallies[app.tasks[place].executor].Add(app.tasks[place]);
  std::vector<Record> records;
  for (const auto& [executor, tally] : tallies) {
    tally.AppendTo(records.emplace_back(Record{{"executor", nullptr, executor}}));
  }
  return records;
}

// 0 succeeded, 1 running, 2 failed, 3 killed.
int64_t OutcomeCode(const AppHistory& app, const Task& task) {
  if (!task.outcome) return app.running ? 1 : 3;
  return task.succeeded() ? 0 : task.failed() ? 2 : 3;
}

std::vector<const Task*> TasksInScope(const AppHistory& app, const Query& query) {
  const std::optional<int> job = query.Id("job");
  if (!job) return app.SortedTasks(query.Id("stage"));
  std::vector<const Task*> tasks;
  if (!app.jobs.contains(*job)) return tasks;
  const Job& chosen = app.jobs.at(*job);
  for (const int stage : chosen.stages) {
    for (const size_t place : app.stages.at(stage).tasks) {
      // Another job may have run the stage too, after its output was lost.
      const int64_t launch = app.tasks[place].launch_time;
      if (launch >= chosen.start_time && launch <= chosen.end_time.value_or(launch)) {
        tasks.push_back(&app.tasks[place]);
      }
    }
  }
  return tasks;
}

bool PassesLevel(const LogEntry& entry, const std::string& level) {
  if (level == "printed")
    return entry.level == "stdout" || entry.level == "stderr" || entry.level == "output";
  const bool is_error =
      entry.level == "error" || entry.level == "critical" || entry.level == "crash";
  if (level == "error") return is_error;
  if (level == "warning") return is_error || entry.level == "warning";
  if (level.empty()) return true;
  throw HttpError(400, "'level' must be 'warning', 'error' or 'printed'.");
}

Record LogRecord(const LogEntry& entry) {
  const auto number = [](bool known, int value) {
    return known ? Field::Value(value) : Field::Value();
  };
  const TaskTag tag = entry.tag.value_or(TaskTag());
  return {{"time", nullptr, entry.time},
          {"level", nullptr, entry.level},
          {"executor", nullptr, number(entry.executor != LogEntry::kDriver, entry.executor)},
          {"stage", nullptr, number(entry.tag.has_value(), tag.stage)},
          {"task", nullptr, number(entry.from_task(), tag.partition)},
          {"attempt", nullptr, number(entry.from_task(), tag.attempt)},
          {"text", nullptr, entry.text}};
}

}  // namespace

Record JobDetails(const AppHistory& app, int id) {
  const Job& job = app.jobs.at(id);
  std::set<int> stages = app.SkippedStages(job);
  stages.insert(job.stages.begin(), job.stages.end());
  std::vector<Record> graph;
  graph.reserve(stages.size());
  for (const int stage : stages)
    graph.push_back(GraphNode(app, stage, !job.stages.contains(stage)));
  Record record = JobRecord(app, id);
  record.push_back({"graph", nullptr, graph});
  return record;
}

Record StageDetails(const AppHistory& app, int id) {
  const Stage& stage = app.stages.at(id);
  Record record = StageRecord(app, id, FindProblems(app));
  const bool failed = !stage.complete && stage.last_failure;
  record.insert(
      record.end(),
      {{"failed_task", nullptr,
        failed ? Field::Object{TaskRecord(app, app.tasks[*stage.last_failure])} : Field::Value()},
       {"spreads", nullptr, Spreads(app, stage)},
       {"micros_histogram", nullptr, HistogramRecord(app, stage, RunMicros)},
       {"bytes_histogram", nullptr, HistogramRecord(app, stage, &Task::size)},
       {"executors", nullptr, ExecutorShares(app, stage)}});
  return record;
}

Record PlanDetails(const AppHistory& app, int id) {
  std::vector<Record> steps;
  for (const proto::PlanRun::Step& step : app.plans.at(id).run.steps()) {
    const auto figure = [&](int64_t value) {
      return step.has_rows() ? Field::Value(value) : Field::Value();
    };
    std::vector<int64_t> inputs = ListOf(step.inputs());
    std::erase_if(inputs, [&](int64_t input) { return input < 0 || input >= std::ssize(steps); });
    steps.push_back({{"step", nullptr, std::ssize(steps)},
                     {"name", nullptr, step.name()},
                     {"detail", nullptr, step.detail()},
                     {"inputs", nullptr, inputs},
                     {"starts_stage", nullptr, step.starts_stage()},
                     {"rows", nullptr, figure(step.rows())},
                     {"seconds", nullptr, figure(step.micros()), kMicros}});
  }
  Record record = PlanRecord(app, id);
  record.push_back({"steps", nullptr, steps});
  return record;
}

Record Timeline(const AppHistory& app, const Query& query) {
  constexpr int64_t kMaxBars = 40'000;
  const std::vector<Lane> lanes = LanesOf(app, TasksInScope(app, query));
  int64_t first = lanes.empty() ? 0 : lanes.front().spans.front().start;
  int64_t last = first;
  for (const Lane& lane : lanes) {
    first = std::min(first, lane.spans.front().start);
    last = std::max(last, lane.spans.back().end);
  }
  const int64_t from = query.Number("from").value_or(std::max<int64_t>(0, first));
  const int64_t to = query.Number("to").value_or(std::max(from, last));
  const int64_t width = std::min(query.Number("width").value_or(1000),
                                 kMaxBars / std::max<int64_t>(1, std::ssize(lanes)));
  std::vector<Record> records;
  for (const Lane& lane : lanes) {
    // Eight numbers for each bar: as records, they would be ten times the text.
    std::vector<int64_t> numbers;
    for (const auto& [span, count] :
         BarsOf(lane, from, to, (to - from) / std::max<int64_t>(1, width))) {
      const Task& task = *span.task;
      numbers.insert(numbers.end(), {span.start, span.end, count, task.stage, task.partition,
                                     task.attempt, OutcomeCode(app, task), task.size()});
    }
    records.push_back({{"executor", nullptr, lane.executor},
                       {"slot", nullptr, lane.slot},
                       {"bars", nullptr, numbers}});
  }
  return {{"from", nullptr, from}, {"to", nullptr, to}, {"lanes", nullptr, records}};
}

Record SearchLogs(AppId app, const Query& query) {
  const LogFilter filter{query.Id("stage"), query.Id("task"), query.Id("executor")};
  const std::string wanted = absl::AsciiStrToLower(query.Text("q"));
  const std::string level = query.Text("level");
  const std::optional<int64_t> offset = query.Number("offset");
  const int64_t limit = std::min<int64_t>(query.Number("limit").value_or(1000), 10'000);

  AppLogs logs(app, filter);
  RefuseIfError(logs.Refresh());
  std::deque<LogEntry> kept;
  int64_t total = 0;
  while (std::optional<LogEntry> entry = logs.Next()) {
    if (!PassesLevel(*entry, level)) continue;
    if (!wanted.empty() && absl::AsciiStrToLower(entry->text).find(wanted) == std::string::npos)
      continue;
    const int64_t place = total++;
    if (offset && (place < *offset || place - *offset >= limit)) continue;
    kept.push_back(*std::move(entry));
    if (std::ssize(kept) > limit) kept.pop_front();
  }
  std::vector<Record> lines;
  lines.reserve(kept.size());
  for (const LogEntry& entry : kept) lines.push_back(LogRecord(entry));
  std::vector<Record> problems;
  for (const std::string& problem : logs.TakeProblems())
    problems.push_back({{"text", nullptr, problem}});
  return {{"total", nullptr, total},
          {"offset", nullptr, offset.value_or(total - std::ssize(kept))},
          {"lines", nullptr, lines},
          {"problems", nullptr, problems}};
}

}  // namespace minispark::ui
