#include "driver/sql/planner/read_ranges.h"

#include <algorithm>

namespace minispark::sql {

std::vector<ShuffleRange> CoalesceReducers(const std::vector<uint64_t>& bytes, uint64_t target) {
  std::vector<ShuffleRange> ranges;
  uint64_t filled = 0;
  for (int reducer = 0; reducer < bytes.size(); ++reducer) {
    if (ranges.empty() || target == 0 || (filled > 0 && filled + bytes[reducer] > target)) {
      ranges.push_back({.reducer_begin = reducer});
      filled = 0;
    }
    ranges.back().reducer_end = reducer + 1;
    filled += bytes[reducer];
  }
  return ranges;
}

std::vector<ShuffleRange> SplitByMaps(ShuffleRange range, int maps, uint64_t pieces) {
  const int64_t count = std::clamp<uint64_t>(pieces, 1, maps);
  std::vector<ShuffleRange> ranges(count, range);
  for (int64_t piece = 0; piece < count; ++piece) {
    ranges[piece].map_begin = static_cast<int>(piece * maps / count);
    ranges[piece].map_end = static_cast<int>((piece + 1) * maps / count);
  }
  return ranges;
}

uint64_t SkewThreshold(std::vector<uint64_t> bytes, uint64_t target) {
  // Spark's factor.
  constexpr uint64_t kTimesTheMedian = 5;
  const auto median = bytes.begin() + std::ssize(bytes) / 2;
  std::ranges::nth_element(bytes, median);
  return std::max(kTimesTheMedian * *median, target);
}

}  // namespace minispark::sql
