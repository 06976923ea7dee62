// The driver's part in operations that go by rows' places.
#pragma once

#include <optional>
#include <vector>

#include "driver/lineage.h"
#include "executor/rdd/position_kernels.h"

namespace minispark::internal {

uint64_t SeedOrRandom(std::optional<uint64_t> seed);

// Throws unless the fraction makes sense.
SampleSpec SampleOf(bool with_replacement, double fraction, std::optional<uint64_t> seed);
// Ranges of one draw, so that each row falls into exactly one.
std::vector<SampleSpec> SplitsOf(const std::vector<double>& weights, std::optional<uint64_t> seed);

// Runs a CountKernel. Gives the rows before each partition and, last, the total.
std::vector<int64_t> CountRows(ActionRun& action, const NodePtr& input, int count_kernel);

// The payload of a PickKernel. `starts` is from `CountRows`.
std::vector<std::vector<int64_t>> DrawPlaces(const std::vector<int64_t>& starts, uint64_t count,
                                             bool with_replacement, Random& random);

}  // namespace minispark::internal
