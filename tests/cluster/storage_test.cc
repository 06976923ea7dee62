// Persisted partitions and checkpoints, across processes.

#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"

namespace minispark::test {
namespace {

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
