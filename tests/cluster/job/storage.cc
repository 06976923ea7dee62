// Scenarios of persistence and checkpoints.

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/job/scenarios.h"

namespace minispark::test {
namespace {

// 0 to 31, each in a partition of its own, which adds 1 to `computed`.
Rdd<int64_t> Counted(Context& sc, Accumulator<int64_t> computed) {
  return sc.Range(0, 32, 1, 32).Map([computed](int64_t i) {
    computed += 1;
    return i;
  });
}

void PrintSum(const Rdd<int64_t>& numbers, Accumulator<int64_t> computed) {
  const int64_t sum = numbers.Sum();
  absl::PrintF("sum %d, computed %d\n", sum, computed.Value());
  computed.Reset();
}

// cache GATE: sums a cached RDD three times. The driver stops at the gate before the last.
void Cache(Context& sc, Args args) {
  const auto computed = sc.Accumulator();
  const auto numbers = Counted(sc, computed).Cache();
  PrintSum(numbers, computed);
  PrintSum(numbers, computed);
  Gate(args[1]).Arrive(kDriver);
  PrintSum(numbers, computed);
}

// unpersist BEFORE AFTER: the driver stops at these gates around the Unpersist of an RDD on disk.
void Unpersist(Context& sc, Args args) {
  const auto computed = sc.Accumulator();
  const auto numbers = Counted(sc, computed).Persist(StorageLevel::kDiskOnly);
  PrintSum(numbers, computed);
  Gate(args[1]).Arrive(kDriver);
  numbers.Unpersist();
  Gate(args[2]).Arrive(kDriver);
  PrintSum(numbers, computed);
}

// checkpoint DIR NAME
void Checkpoint(Context& sc, Args args) {
  sc.SetCheckpointDir(args[1]);
  const auto computed = sc.Accumulator();
  PrintSum(Counted(sc, computed).Checkpoint(args[2]), computed);
}

// reopen DIR NAME
void Reopen(Context& sc, Args args) {
  sc.SetCheckpointDir(args[1]);
  const auto numbers = sc.OpenCheckpoint<int64_t>(args[2]);
  absl::PrintF("sum %d in %d partitions\n", numbers.Sum(), numbers.NumPartitions());
}

const bool kAdded = AddScenarios(
    {{"cache", Cache}, {"checkpoint", Checkpoint}, {"reopen", Reopen}, {"unpersist", Unpersist}});

}  // namespace
}  // namespace minispark::test
