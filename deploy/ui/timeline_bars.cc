#include "deploy/ui/timeline_bars.h"

#include "deploy/inspect/timeline.h"

namespace minispark::ui {
namespace {

using inspect::AppHistory;
using inspect::Job;
using inspect::Lane;
using inspect::Record;
using inspect::Task;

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

}  // namespace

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

}  // namespace minispark::ui
