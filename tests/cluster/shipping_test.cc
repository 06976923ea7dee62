// What travels from the command line and the driver to the executors.

#include "tests/cluster/harness/cluster.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(ShippingTest, EachExecutorFetchesABroadcastOnce) {
  const Cluster cluster;
  cluster.Start(/*workers=*/2, /*cores=*/2);
  EXPECT_EQ(cluster.Output({"submit", kScenarios, "share"}), "48\n");
  std::map<int, int> fetches;
  for (const Json& task : cluster.Query({"tasks", "last"})) {
    fetches[task.at("executor").get<int>()] += task.at("broadcast_fetches").get<int>();
  }
  EXPECT_THAT(fetches, ElementsAre(Pair(0, 1), Pair(1, 1)));
}

TEST(ShippingTest, EachWorkerGetsItsOwnCopyOfAFile) {
  const TempDir dir;
  const std::string note = dir.Write("note", "hello");
  const Cluster cluster;
  cluster.Start();
  const Lines said =
      PlainWords(cluster.Output({"submit", "--files", note, kScenarios, "read_shipped_file"}));
  ASSERT_THAT(said, ElementsAre(testing::Ne(note), "hello", testing::Ne(note), "hello"));
  EXPECT_NE(said[0], said[2]);
}

TEST(ShippingTest, TheJobGetsItsArgumentsAndGivesItsExitCode) {
  const Cluster cluster;
  const Outcome outcome = cluster.Run(
      {"submit", "--conf", "greeting=hi", kScenarios, "exit", "7", "--name", "two words", ""});
  EXPECT_EQ(outcome.code, 7);
  EXPECT_EQ(outcome.out, "hi|--name|two words|");
  EXPECT_THAT(Column<std::string>(cluster.Query({"apps"}), "state"), ElementsAre("failed"));
}

}  // namespace
}  // namespace minispark::test
