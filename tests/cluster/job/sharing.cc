// Scenarios of broadcasts.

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

const bool kAdded = AddScenarios({{"broadcast", BroadcastText}});

}  // namespace
}  // namespace minispark::test
