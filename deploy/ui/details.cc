#include "deploy/ui/details.h"

#include "deploy/inspect/distribution.h"
#include "deploy/inspect/operations.h"
#include "deploy/inspect/records.h"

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

}  // namespace minispark::ui
