// Where the scheduler puts tasks whose input is cached.

#include <gmock/gmock.h>

#include "driver/scheduler/scheduler.h"

namespace minispark::scheduling {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

constexpr int kCache = 7;
constexpr int kParentCache = 3;
constexpr int kLocalityTicks = 2;

// Two executors of one slot.
class CacheLocalityTest : public testing::Test {
 protected:
  // The executor of each partition that is launched.
  using Launches = std::map<int, ExecutorId>;

  CacheLocalityTest() {
    Step(ExecutorAdded{0, 0, 1});
    Step(ExecutorAdded{1, 1, 1});
  }

  Launches Step(const Event& event) {
    Launches launches;
    for (const Action& action : scheduler_.Step(event)) {
      if (const auto* launch = std::get_if<LaunchTask>(&action)) {
        launches[launch->partition] = launch->executor;
        last_task_ = launch->task;
      }
    }
    return launches;
  }

  Launches Submit(int tasks) {
    StageSpec stage;
    for (int partition = 0; partition < tasks; ++partition) {
      stage.partitions.push_back(partition);
      stage.cache_keys.push_back({{kCache, partition}, {kParentCache, partition}});
    }
    return Step(JobSubmitted{0, {stage}, 0});
  }

  // Partition 0 runs on executor 1, and partition 1 waits for it while executor 0 idles.
  void LeaveOneWaiting() {
    Step(PartitionCached{{kCache, 0}, 1});
    Step(PartitionCached{{kCache, 1}, 1});
    ASSERT_THAT(Submit(2), ElementsAre(Pair(0, 1)));
  }

  Scheduler scheduler_{{.locality_ticks = kLocalityTicks}};
  TaskId last_task_ = 0;
};

TEST_F(CacheLocalityTest, ATaskGoesToItsMostUsefulCachedPartition) {
  Step(PartitionCached{{kCache, 0}, 1});
  Step(PartitionCached{{kParentCache, 0}, 0});
  Step(PartitionCached{{kParentCache, 1}, 0});
  EXPECT_THAT(Submit(2), ElementsAre(Pair(0, 1), Pair(1, 0)));
}

TEST_F(CacheLocalityTest, ATaskWaitsForItsBusyHolder) {
  LeaveOneWaiting();
  EXPECT_THAT(Step(TaskSucceeded{last_task_, 1'000'000}), ElementsAre(Pair(1, 1)));
}

TEST_F(CacheLocalityTest, AnIdleSlotTakesItAfterTheLocalityWait) {
  LeaveOneWaiting();
  EXPECT_TRUE(scheduler_.wants_ticks());
  for (int tick = 1; tick < kLocalityTicks; ++tick) EXPECT_THAT(Step(Tick{}), IsEmpty());
  EXPECT_THAT(Step(Tick{}), ElementsAre(Pair(1, 0)));
  EXPECT_FALSE(scheduler_.wants_ticks());
}

TEST_F(CacheLocalityTest, NothingWaitsForALostHolder) {
  LeaveOneWaiting();
  EXPECT_THAT(Step(ExecutorLost{1, "gone", false}), ElementsAre(Pair(0, 0)));
  EXPECT_THAT(Step(TaskSucceeded{last_task_, 1'000'000}), ElementsAre(Pair(1, 0)));
}

TEST_F(CacheLocalityTest, AnEvictedPartitionDrawsNoTask) {
  Step(PartitionCached{{kCache, 0}, 1});
  Step(PartitionCached{{kCache, 0}, 1, /*held=*/false});
  EXPECT_THAT(Submit(1), ElementsAre(Pair(0, 0)));
}

TEST_F(CacheLocalityTest, EvictingAnOlderCopyLeavesTheNewerOne) {
  Step(PartitionCached{{kCache, 0}, 0});
  Step(PartitionCached{{kCache, 0}, 1});
  Step(PartitionCached{{kCache, 0}, 0, /*held=*/false});
  EXPECT_THAT(Submit(1), ElementsAre(Pair(0, 1)));
}

TEST_F(CacheLocalityTest, AHolderIsNotIdleUntilItsCacheIsReleased) {
  Step(PartitionCached{{kCache, 0}, 1});
  Step(CacheReleased{kCache - 1});
  EXPECT_THAT(scheduler_.CurrentLoad().idle_executors, ElementsAre(0));
  Step(CacheReleased{kCache});
  EXPECT_THAT(scheduler_.CurrentLoad().idle_executors, ElementsAre(0, 1));
}

}  // namespace
}  // namespace minispark::scheduling
