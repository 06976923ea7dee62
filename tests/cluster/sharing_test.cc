// Broadcasts and accumulators, across processes and their deaths.

#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"

namespace minispark::test {
namespace {

constexpr int64_t kBroadcastMib = 40;

TEST(BroadcastTest, TheDriverSendsAboutOneCopyToFourWorkers) {
  const Cluster cluster;
  cluster.Start(/*workers=*/4);
  EXPECT_THAT(cluster.Run({"submit", kScenarios, "broadcast", std::to_string(kBroadcastMib)}),
              Prints("8\n"));
  const Json tasks = cluster.Tasks(0);
  EXPECT_EQ(Sum(tasks, "broadcast_fetches"), 4);
  EXPECT_GE(Sum(tasks, "broadcast_driver_bytes"), kBroadcastMib << 20);
  EXPECT_LE(Sum(tasks, "broadcast_driver_bytes"), (kBroadcastMib << 20) * 5 / 4);
}

TEST(BroadcastTest, ItSurvivesTheOnlyWorkerThatHeldItsPieces) {
  const TempDir dir;
  const Gate gate(dir.path());
  const Cluster cluster;
  cluster.Start(/*workers=*/4);
  Process job = cluster.Launch(
      {"submit", kScenarios, "broadcast", std::to_string(kBroadcastMib), dir.path()});
  cluster.KillWorkerOf(gate.AwaitArrival());
  gate.Open();
  EXPECT_THAT(job.Wait(), Prints("8\n"));
  EXPECT_GT(Sum(cluster.Tasks(1), "broadcast_driver_bytes"), 0);
}

// The stage that is struck, and whether the executor's worker dies too.
class AccumulatorFaultTest : public testing::TestWithParam<std::tuple<int, bool>> {};

TEST_P(AccumulatorFaultTest, EachPartitionCountsOnce) {
  const auto [stage, whole_worker] = GetParam();
  const TempDir dir;
  const Cluster cluster;
  cluster.Start();
  Process job =
      cluster.Launch({"submit", kScenarios, "accumulate", dir.path(), std::to_string(stage)});
  const int executor = Gate(dir.path()).AwaitArrival();
  if (whole_worker) {
    cluster.KillWorkerOf(executor);
  } else {
    cluster.KillExecutor(executor);
  }
  EXPECT_THAT(job.Wait(), Prints("sum 179700, counted 600 and 600\n"));
  EXPECT_THAT(Column<std::string>(cluster.Tasks(stage), "state"), testing::Contains("lost"));
  // With the worker goes map output, so some partitions succeed twice.
  const Lines maps = Column<std::string>(cluster.Tasks(0), "state");
  EXPECT_EQ(std::ranges::count(maps, "succeeded") > 6, whole_worker);
}

INSTANTIATE_TEST_SUITE_P(Kills, AccumulatorFaultTest,
                         testing::Combine(testing::Values(0, 1), testing::Bool()));

}  // namespace
}  // namespace minispark::test
