#include "driver/api/sampling.h"

#include <absl/strings/str_format.h>

#include <numeric>
#include <unordered_set>

#include "common/error.h"
#include "common/ids.h"

namespace minispark::internal {

uint64_t SeedOrRandom(std::optional<uint64_t> seed) { return seed ? *seed : RandomId(); }

SampleSpec SampleOf(bool with_replacement, double fraction, std::optional<uint64_t> seed) {
  constexpr double kMostCopies = 1e9;
  const double most = with_replacement ? kMostCopies : 1;
  if (!(fraction >= 0 && fraction <= most)) {
    throw Error(absl::StrFormat("Sample needs a fraction from 0 to %g, not %g.", most, fraction));
  }
  return {0, fraction, SeedOrRandom(seed), with_replacement};
}

std::vector<SampleSpec> SplitsOf(const std::vector<double>& weights, std::optional<uint64_t> seed) {
  const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
  if (!(total > 0) || !std::isfinite(total) || std::ranges::min(weights) < 0) {
    throw Error("RandomSplit needs weights of at least 0, and a positive sum of them.");
  }
  std::vector<SampleSpec> splits;
  const uint64_t shared_seed = SeedOrRandom(seed);
  for (double passed = 0; const double weight : weights) {
    splits.push_back({passed / total, (passed + weight) / total, shared_seed});
    passed += weight;
  }
  return splits;
}

std::vector<int64_t> CountRows(ActionRun& action, const NodePtr& input, int count_kernel) {
  std::vector<int64_t> starts = {0};
  for (const SharedBytes& result : action.RunAll(input, count_kernel)) {
    starts.push_back(starts.back() + Deserialize<int64_t>(result));
  }
  return starts;
}

std::vector<std::vector<int64_t>> DrawPlaces(const std::vector<int64_t>& starts, uint64_t count,
                                             bool with_replacement, Random& random) {
  constexpr uint64_t kMostRows = 100'000'000;
  const uint64_t total = starts.back();
  if (!with_replacement || total == 0) count = std::min(count, total);
  if (count > kMostRows) {
    throw Error(
        absl::StrFormat("TakeSample takes at most %d rows. Use Sample for more.", kMostRows));
  }
  std::vector<int64_t> drawn;
  std::unordered_set<uint64_t> taken;
  for (uint64_t left = count; left > 0; --left) {
    // Without replacement, by Floyd's method.
    const uint64_t last = with_replacement ? total - 1 : total - left;
    uint64_t place = random.Below(last + 1);
    if (!with_replacement && !taken.insert(place).second) taken.insert(place = last);
    drawn.push_back(place);
  }
  std::ranges::sort(drawn);
  std::vector<std::vector<int64_t>> places(starts.size() - 1);
  for (size_t partition = 0; const int64_t place : drawn) {
    while (place >= starts[partition + 1]) ++partition;
    places[partition].push_back(place - starts[partition]);
  }
  return places;
}

}  // namespace minispark::internal
