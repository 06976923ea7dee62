#include "deploy/inspect/distribution.h"

#include <algorithm>
#include <cmath>

namespace minispark::inspect {

Distribution DistributionOf(const AppHistory& app, const Stage& stage, const TaskFigure& figure) {
  Distribution result;
  std::vector<int64_t> values;
  values.reserve(stage.succeeded_partitions.size());
  for (const size_t place : stage.tasks) {
    const Task& task = app.tasks[place];
    if (!task.counts) continue;
    const int64_t value = values.emplace_back(figure(task));
    if (result.greatest == nullptr || value > result.max) {
      result.greatest = &task;
      result.max = value;
    }
  }
  if (values.empty()) return result;
  result.min = std::ranges::min(values);
  const auto quartile = [&](size_t number) {
    if (result.min == result.max) return result.min;
    const auto place = values.begin() + (values.size() - 1) * number / 4;
    std::ranges::nth_element(values, place);
    return *place;
  };
  result.p25 = quartile(1);
  result.median = quartile(2);
  result.p75 = quartile(3);
  return result;
}

Histogram HistogramOf(const AppHistory& app, const Stage& stage, const TaskFigure& figure) {
  constexpr int kBins = 32;
  const Distribution spread = DistributionOf(app, stage, figure);
  if (spread.greatest == nullptr) return {};
  const auto end = static_cast<double>(spread.max) + 1;
  const auto first = static_cast<double>(std::max<int64_t>(spread.min, 1));
  const bool geometric = end > kBins * static_cast<double>(std::max<int64_t>(spread.median, 1));
  Histogram histogram{.bounds = {geometric ? spread.min : std::min<int64_t>(spread.min, 0)}};
  for (int bin = 1; bin <= kBins; ++bin) {
    const double share = static_cast<double>(bin) / kBins;
    const auto bound = static_cast<int64_t>(
        std::ceil(geometric ? first * std::pow(end / first, share) : end * share));
    if (bound > histogram.bounds.back()) histogram.bounds.push_back(bound);
  }
  histogram.counts.resize(histogram.bounds.size() - 1);
  for (const size_t place : stage.tasks) {
    const Task& task = app.tasks[place];
    if (!task.counts) continue;
    const size_t bin =
        std::ranges::upper_bound(histogram.bounds, figure(task)) - histogram.bounds.begin() - 1;
    if (bin < histogram.counts.size()) ++histogram.counts[bin];
  }
  return histogram;
}

}  // namespace minispark::inspect
