// How a figure is spread over a stage's tasks.
#pragma once

#include <functional>
#include <vector>

#include "deploy/inspect/app_history.h"

namespace minispark::inspect {

// Each is the value of some task. Of two in the middle, the median is the smaller.
struct Distribution {
  int64_t min = 0;
  int64_t p25 = 0;
  int64_t median = 0;
  int64_t p75 = 0;
  int64_t max = 0;
  // Null if there are no tasks.
  const Task* greatest = nullptr;
};

using TaskFigure = std::function<int64_t(const Task&)>;
inline int64_t RunMicros(const Task& task) { return task.metrics.run_micros(); }

// Both go by the attempts that count.
Distribution DistributionOf(const AppHistory& app, const Stage& stage, const TaskFigure& figure);

struct Histogram {
  // Bin i holds the values from `bounds[i]` to below `bounds[i + 1]`.
  std::vector<int64_t> bounds;
  std::vector<int64_t> counts;
};
// The bins are equally wide or, if the values span orders of magnitude, grow by a constant factor.
Histogram HistogramOf(const AppHistory& app, const Stage& stage, const TaskFigure& figure);

}  // namespace minispark::inspect
