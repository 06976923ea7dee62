// Persisted partitions and checkpoints, across processes.

#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"

namespace minispark::test {
namespace {

using testing::Each;
using testing::Gt;

class StorageTest : public testing::Test {
 protected:
  StorageTest() { cluster_.Start(); }

  int CacheFiles() const {
    int count = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(cluster_.work_dir())) {
      if (entry.path().parent_path().filename() == "cache") ++count;
    }
    return count;
  }

  const TempDir dir_;
  const Cluster cluster_;
};

TEST_F(StorageTest, TasksFollowTheCacheAndOnlyLostPartitionsAreComputedAgain) {
  const Gate gate(dir_.path());
  Process job = cluster_.Launch({"submit", kScenarios, "cache", dir_.path()});
  gate.AwaitArrival();
  cluster_.KillExecutor(0);
  gate.Open();
  const Outcome outcome = job.Wait();

  const std::vector<int> holders = Column<int>(cluster_.Tasks(0), "executor");
  EXPECT_EQ(Column<int>(cluster_.Tasks(1), "executor"), holders);
  EXPECT_THAT(Column<int>(cluster_.Tasks(1), "cache_memory_bytes"), Each(Gt(0)));
  const auto lost = std::ranges::count(holders, 0);
  ASSERT_GT(lost, 0);
  EXPECT_THAT(outcome, Prints("sum 496, computed 32\nsum 496, computed 0\nsum 496, computed " +
                              std::to_string(lost) + "\n"));
}

TEST_F(StorageTest, UnpersistRemovesTheFilesWithoutAnotherJob) {
  const Gate before(dir_ / "before");
  const Gate after(dir_ / "after");
  Process job =
      cluster_.Launch({"submit", kScenarios, "unpersist", dir_ / "before", dir_ / "after"});
  before.AwaitArrival();
  EXPECT_EQ(CacheFiles(), 32);
  before.Open();
  after.AwaitArrival();
  WaitUntil("the files are gone", [this] { return CacheFiles() == 0; });
  after.Open();
  EXPECT_THAT(job.Wait(), Prints("sum 496, computed 32\nsum 496, computed 32\n"));
}

TEST_F(StorageTest, ACheckpointOutlivesItsCluster) {
  EXPECT_THAT(cluster_.Run({"submit", kScenarios, "checkpoint", dir_.path(), "numbers"}),
              Prints("sum 496, computed 32\n"));
  cluster_.Stop();
  cluster_.Start(/*workers=*/1);
  EXPECT_THAT(cluster_.Run({"submit", kScenarios, "reopen", dir_.path(), "numbers"}),
              Prints("sum 496 in 32 partitions\n"));
  EXPECT_THAT(cluster_.Run({"submit", kScenarios, "reopen", dir_.path(), "other"}),
              Refuses(1, dir_ / "other"));
}

}  // namespace
}  // namespace minispark::test
