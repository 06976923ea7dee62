// Scenarios of broadcasts and accumulators.

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {
namespace {

constexpr size_t kPageBytes = 4096;

char MarkOf(size_t page) { return static_cast<char>(1 + page % 127); }

// broadcast MEBIBYTES [GATE]: eight tasks check a broadcast, and it prints how many found it right.
// With a gate, one task fetches it first, and the driver stops there with that task's executor.
void BroadcastText(Context& sc, Args args) {
  const size_t pages = (args.Int(1) << 20) / kPageBytes;
  std::string text(pages * kPageBytes, '\0');
  for (size_t page = 0; page < pages; ++page) text[page * kPageBytes] = MarkOf(page);
  const auto shared = sc.Broadcast(text);
  const auto checks = sc.Range(0, 8, 1, 8).Map([=](int64_t) {
    bool right = shared->size() == pages * kPageBytes;
    for (size_t page = 0; right && page < pages; ++page) {
      right = (*shared)[page * kPageBytes] == MarkOf(page);
    }
    return std::pair(CurrentTask().executor, right);
  });
  if (args.size() > 2) Gate(args[2]).Arrive(checks.First().first);
  int right = 0;
  for (const auto& check : checks.Collect()) right += check.second ? 1 : 0;
  absl::PrintF("%d\n", right);
}

// accumulate GATE STAGE: both stages have six tasks, and count 600 rows. The first attempt at the
// last task of STAGE stops at the gate once it has counted its rows.
void Accumulate(Context& sc, Args args) {
  const auto counting = [&](Accumulator<int64_t> counter) {
    return Bind(
        [counter, stage = args.Int(2)](const std::string& gate, Rows<int64_t>& rows) {
          std::vector<int64_t> all(rows.begin(), rows.end());
          counter += std::ssize(all);
          const TaskInfo& task = CurrentTask();
          if (task.stage == stage && task.partition == 5 && task.attempt == 0) {
            Gate(gate).Arrive(task.executor);
          }
          return all;
        },
        args[1]);
  };
  const auto before = sc.Accumulator();
  const auto after = sc.Accumulator();
  const int64_t sum = sc.Range(0, 600, 1, 6)
                          .MapPartitions(counting(before))
                          .Repartition(6)
                          .MapPartitions(counting(after))
                          .Sum();
  absl::PrintF("sum %d, counted %d and %d\n", sum, before.Value(), after.Value());
}

const bool kAdded = AddScenarios({{"accumulate", Accumulate}, {"broadcast", BroadcastText}});

}  // namespace
}  // namespace minispark::test
