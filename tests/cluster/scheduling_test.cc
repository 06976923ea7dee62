// How jobs share executors, and how executors come and go.

#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;

class SchedulingTest : public testing::Test {
 protected:
  const TempDir gates_;
  const Cluster cluster_;
};

TEST_F(SchedulingTest, JobsOfTwoThreadsGetASlotEach) {
  cluster_.Start();
  const Gate start(gates_ / "start");
  Process job = cluster_.Launch({"submit", kScenarios, "two_threads", gates_.path()});
  start.AwaitArrival();
  WaitUntil("both jobs are submitted",
            [this] { return cluster_.Query({"stages", "last"}).size() == 2; });
  start.Open();
  EXPECT_THAT(job.Wait(), Prints("15 150\n"));
}

TEST_F(SchedulingTest, IdleExecutorsGoAndComeBackToTheirShuffle) {
  cluster_.Start();
  const Gate idle(gates_ / "idle");
  Process job = cluster_.Launch({"submit", "--conf", "spark.dynamicAllocation.enabled=true",
                                 "--conf", "spark.dynamicAllocation.executorIdleTimeout=200ms",
                                 "--conf", "spark.dynamicAllocation.schedulerBacklogTimeout=50ms",
                                 kScenarios, "idle_between", gates_.path()});
  idle.AwaitArrival();
  WaitUntil("both executors are given back", [this] {
    return Sum(cluster_.Query({"cluster", "status"}).at("workers"), "free_cores") == 2;
  });
  idle.Open();
  EXPECT_THAT(job.Wait(), Prints("179700\n179700\n"));
  EXPECT_THAT(Column<int>(cluster_.Tasks(2), "executor"), testing::UnorderedElementsAre(2, 3));
  EXPECT_THAT(Column<int>(cluster_.Tasks(0), "task"), ElementsAre(0, 1, 2, 3, 4, 5));
}

}  // namespace
}  // namespace minispark::test
