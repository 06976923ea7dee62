// Scenarios for the tests of `minispark stages` and the web UI.

#include <spdlog/spdlog.h>

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {
namespace {

using Entry = std::pair<int64_t, int64_t>;

// Three jobs. The first shuffles 1000 rows and caches the sums, the second reads that cache, and
// in the third, task 2 prints and throws its argument.
void Tour(Context& sc, Args args) {
  const auto rows = sc.Accumulator().Named("rows seen");
  const auto sums = sc.Range(0, 1000, 1, 4)
                        .Map([rows](int64_t i) {
                          rows += 1;
                          return Entry(i % 8, i);
                        })
                        .ReduceByKey(std::plus{}, 4)
                        .Cache();
  sums.Count();
  sums.Values().Sum();
  const auto check = [](const std::string& text, int64_t i) {
    spdlog::info("checking row {}", i);
    if (i != 2) return i;
    std::printf("about to fail on %s\n", text.c_str());
    throw std::invalid_argument(text);
  };
  sc.Range(0, 4, 1, 4).Map(Bind(check, args[1])).Count();
}

// grouped HOT: groups 3,000,000 rows in four partitions. With HOT = 1, they all have one key.
void Grouped(Context& sc, Args args) {
  sc.Range(0, 3'000'000, 1, 4)
      .Map([hot = args.Int(1) == 1](int64_t i) { return Entry(hot ? 0 : i % 1000, i); })
      .GroupByKey(4)
      .Count();
}

// used_twice CACHED: two jobs use an RDD that is made of 10,000,000 rows.
void UsedTwice(Context& sc, Args args) {
  auto rare = sc.Range(0, 10'000'000, 1, 4).Filter([](int64_t i) { return i % 1000 == 0; });
  if (args.Int(1) == 1) rare.Cache();
  rare.Count();
  rare.Sum();
}

// idle_then_busy GATE: task 0 waits at the gate, and task 1 then uses 20 ms of CPU time.
void IdleThenBusy(Context& sc, Args args) {
  const auto work = [](const std::string& gate, int64_t i) {
    if (i == 0) Gate(gate).Arrive(CurrentTask().executor);
    const auto cpu_nanos = [] {
      timespec clock = {};
      clock_gettime(CLOCK_THREAD_CPUTIME_ID, &clock);
      return clock.tv_sec * 1'000'000'000 + clock.tv_nsec;
    };
    for (const int64_t end = cpu_nanos() + i * 20'000'000; cpu_nanos() < end;) {
    }
    return i;
  };
  sc.Range(0, 2, 1, 2).Map(Bind(work, args[1])).Count();
}

const bool kAdded = AddScenarios({{"grouped", Grouped},
                                  {"idle_then_busy", IdleThenBusy},
                                  {"tour", Tour},
                                  {"used_twice", UsedTwice}});

}  // namespace
}  // namespace minispark::test
