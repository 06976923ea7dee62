// Broadcasts across processes.

#include "tests/cluster/harness/cluster.h"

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

}  // namespace
}  // namespace minispark::test
