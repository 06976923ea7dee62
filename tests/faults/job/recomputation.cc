// Scenarios in which lost map output is made again after some of it has been read. Each has 10,000
// numbers, and stage 0 only waits for the executors.

#include <random>

#include "common/ids.h"
#include "tests/faults/job/steps.h"

namespace minispark::test {
namespace {

Numbers Start(Context& sc, const std::string& gate) {
  AwaitAllSlots(sc, gate);
  return sc.Range(0, 10'000, 1, 4);
}

Numbers ByRandomKeys(Context& sc, const std::string& gate) {
  return ShuffledBy(Start(sc, gate), [](int64_t) -> int64_t { return RandomId(); }, 4);
}

std::vector<int64_t> InRandomOrder(Rows<int64_t>& rows) {
  std::vector<int64_t> all(rows.begin(), rows.end());
  std::ranges::shuffle(all, std::mt19937_64(RandomId()));
  return all;
}

// round_robin GATE ORDER: stage 1 shuffles, stage 2 deals the rows out in their "given" or a
// "random" order, and stage 3, whose last task is held, shuffles again. Prints the census.
void RoundRobin(Context& sc, Args args) {
  Numbers numbers = ShuffledBy(Start(sc, args[1]), Itself, 4);
  if (args[2] == "random") numbers = numbers.MapPartitions(InRandomOrder);
  PrintCensus(ShuffledBy(HoldingTheLast(numbers.Repartition(4), args[1]), Itself, 4).Collect());
}

// random_keys GATE [OUT]: the last reducer is held. Saves the rows, or prints their census, and
// then prints how many an accumulator saw.
void RandomKeys(Context& sc, Args args) {
  const auto seen = sc.Accumulator();
  const Numbers numbers = HoldingTheLast(ByRandomKeys(sc, args[1]), args[1]).Map([seen](int64_t i) {
    seen += 1;
    return i;
  });
  args.size() > 2 ? numbers.SaveAsTextFile(args[2]) : PrintCensus(numbers.Collect());
  absl::PrintF("%d\n", seen.Value());
}

// iterate_random_keys GATE HOW: the driver stops at the gate when it has received one row. HOW is
// "plain", "interrupted" by another action at that point, or "checkpointed". Prints the census.
void IterateRandomKeys(Context& sc, Args args) {
  const Numbers shuffled = ByRandomKeys(sc, args[1]);
  const Numbers numbers = shuffled.Map(Itself);
  if (args[2] == "checkpointed") numbers.Checkpoint();
  std::vector<int64_t> received;
  for (const int64_t number : numbers.ToLocalIterator()) {
    received.push_back(number);
    if (received.size() > 1) continue;
    Gate(args[1]).Arrive(kDriver);
    if (args[2] == "interrupted") numbers.Count();
  }
  PrintCensus(received);
}

// index_random_keys GATE: prints the census of ZipWithIndex's indexes before and after the driver
// stops at the gate.
void IndexRandomKeys(Context& sc, Args args) {
  const Numbers indexes = ByRandomKeys(sc, args[1]).ZipWithIndex().Values();
  PrintCensus(indexes.Collect());
  Gate(args[1]).Arrive(kDriver);
  PrintCensus(indexes.Collect());
}

const bool kAdded = AddScenarios({{"index_random_keys", IndexRandomKeys},
                                  {"iterate_random_keys", IterateRandomKeys},
                                  {"random_keys", RandomKeys},
                                  {"round_robin", RoundRobin}});

}  // namespace
}  // namespace minispark::test
