// What the scenarios of faults in data are built from.
#pragma once

#include <array>

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {

using Numbers = Rdd<int64_t>;
// A kibibyte that starts with the key. Few of these make much data.
using Ballast = std::array<int64_t, 128>;
using HeavyRow = std::pair<int64_t, Ballast>;

// The keys from 0 to `count` - 1, in order.
Rdd<HeavyRow> HeavyRows(Context& sc, int64_t count, int partitions);

// In a task: blocks until all `parties`, numbered from 0, have come to the same folder.
void Meet(const std::string& folder, int party, int parties);

// Runs one stage that needs every slot at once. After it, a stage with as many tasks is sure to
// reach every executor.
void AwaitAllSlots(Context& sc, const std::string& folder);

// Shuffles by the hash of `key_of(number)`.
Numbers ShuffledBy(const Numbers& numbers, int64_t (*key_of)(int64_t), int partitions);
int64_t Itself(int64_t number);

// The first attempt at the last partition stops at the gate, before it reads its input.
Numbers HoldingTheLast(const Numbers& numbers, const std::string& gate);

// Prints how many there are, and how many different ones.
void PrintCensus(const std::vector<int64_t>& numbers);

}  // namespace minispark::test
