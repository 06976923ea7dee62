#include "deploy/inspect/timeline.h"

#include <algorithm>
#include <map>

namespace minispark::inspect {

std::vector<Lane> LanesOf(const AppHistory& app, std::vector<const Task*> tasks) {
  const int64_t horizon = app.Horizon();
  // A task without metrics may have been queued behind others, so it takes what time is left.
  const auto end_of = [&](const Task& task) { return task.outcome ? task.end_time : horizon; };
  std::ranges::sort(tasks, {},
                    [](const Task* task) { return std::pair(task->start_time(), task->id); });

  std::map<int, std::vector<Lane>> by_executor;
  for (const Task* task : tasks) {
    std::vector<Lane>& lanes = by_executor[task->executor];
    int64_t start = task->start_time() - app.start_time;
    auto lane = std::ranges::find_if(
        lanes, [&](const Lane& each) { return each.spans.back().end <= start; });
    const int cores = std::max(1, app.executors.at(task->executor).grant.cores());
    if (lane == lanes.end() && std::ssize(lanes) < cores) {
      lane = lanes.insert(lanes.end(), {task->executor, static_cast<int>(lanes.size())});
    } else if (lane == lanes.end()) {
      lane = std::ranges::min_element(lanes, {},
                                      [](const Lane& each) { return each.spans.back().end; });
      start = lane->spans.back().end;
    }
    const int64_t end =
        task->measured ? start + task->metrics.run_micros() : end_of(*task) - app.start_time;
    lane->spans.push_back({start, std::max(start, end), task});
  }
  std::vector<Lane> all;
  for (auto& [executor, lanes] : by_executor) std::ranges::move(lanes, std::back_inserter(all));
  return all;
}

std::vector<Bar> BarsOf(const Lane& lane, int64_t from, int64_t to, int64_t resolution) {
  std::vector<Bar> bars;
  for (auto span = std::ranges::lower_bound(lane.spans, from, {}, &Span::end);
       span != lane.spans.end() && span->start <= to; ++span) {
    if (!bars.empty() && span->end - bars.back().span.start < resolution &&
        span->task->outcome == bars.back().span.task->outcome) {
      bars.back().span.end = span->end;
      ++bars.back().tasks;
    } else {
      bars.push_back({*span});
    }
  }
  return bars;
}

}  // namespace minispark::inspect
