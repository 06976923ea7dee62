#include "driver/executor_scaler.h"

#include <gmock/gmock.h>

#include "common/status.h"

namespace minispark {
namespace {

using scheduling::Load;
using testing::ElementsAre;
using testing::IsEmpty;

// With the default timeouts: 1 s of backlog, and 60 s of idling.
ExecutorScaler Scaler(int least, int initial, int most) {
  Config config;
  ThrowIfError(config.Set(settings::kMinExecutors, std::to_string(least)));
  ThrowIfError(config.Set(settings::kInitialExecutors, std::to_string(initial)));
  ThrowIfError(config.Set(settings::kMaxExecutors, std::to_string(most)));
  return ExecutorScaler(config);
}

absl::Time At(int seconds) { return absl::FromUnixSeconds(seconds); }

// Executors have two slots.
Load Busy(int executors, int waiting_tasks) { return {executors, 2 * executors, waiting_tasks}; }
Load Idle(int executors, std::vector<int> idle) {
  return {executors, 2 * executors, 0, std::move(idle)};
}

TEST(ExecutorScalerTest, TheFirstLimitIsWithinTheBounds) {
  EXPECT_EQ(Scaler(2, 1, 5).limit(), 2);
  EXPECT_EQ(Scaler(2, 3, 5).limit(), 3);
  EXPECT_EQ(Scaler(2, 9, 5).limit(), 5);
}

TEST(ExecutorScalerTest, ALastingBacklogAddsTwiceAsManyEachTimeUpToTheMost) {
  ExecutorScaler scaler = Scaler(0, 1, 10);
  std::vector<int> limits(6);
  for (int second = 0; second < limits.size(); ++second) {
    limits[second] = scaler.Update(Busy(scaler.limit(), 1000), At(second)).limit;
  }
  EXPECT_THAT(limits, ElementsAre(1, 2, 4, 8, 10, 10));
}

TEST(ExecutorScalerTest, ItAsksForNoMoreThanTheWaitingTasksCanUse) {
  ExecutorScaler scaler = Scaler(0, 1, 10);
  for (int second = 0; second < 6; ++second) scaler.Update(Busy(1, 3), At(second));
  EXPECT_EQ(scaler.limit(), 3);
}

TEST(ExecutorScalerTest, ABreakInTheBacklogRestartsTheWaitAndTheStep) {
  ExecutorScaler scaler = Scaler(0, 1, 10);
  scaler.Update(Busy(1, 1000), At(0));
  scaler.Update(Busy(1, 1000), At(1));
  scaler.Update(Busy(2, 0), At(2));
  EXPECT_EQ(scaler.Update(Busy(2, 1000), At(3)).limit, 2);
  EXPECT_EQ(scaler.Update(Busy(2, 1000), At(4)).limit, 3);
}

TEST(ExecutorScalerTest, IdleExecutorsGoAfterTheTimeoutDownToTheLeast) {
  ExecutorScaler scaler = Scaler(1, 3, 3);
  scaler.Update(Idle(3, {0, 1, 2}), At(0));
  EXPECT_THAT(scaler.Update(Idle(3, {0, 1, 2}), At(59)).release, IsEmpty());
  EXPECT_THAT(scaler.Update(Idle(3, {0, 1, 2}), At(60)).release, ElementsAre(0, 1));
  EXPECT_EQ(scaler.limit(), 1);
}

TEST(ExecutorScalerTest, WorkRestartsAnExecutorsIdleTime) {
  ExecutorScaler scaler = Scaler(0, 2, 2);
  scaler.Update(Idle(2, {0, 1}), At(0));
  scaler.Update(Idle(2, {1}), At(30));
  EXPECT_THAT(scaler.Update(Idle(2, {0, 1}), At(60)).release, ElementsAre(1));
}

TEST(ExecutorScalerTest, WithNoExecutorLeftTheFirstIsAskedForAtOnce) {
  ExecutorScaler scaler = Scaler(0, 1, 4);
  scaler.Update(Idle(1, {0}), At(0));
  EXPECT_EQ(scaler.Update(Idle(1, {0}), At(60)).limit, 0);
  EXPECT_EQ(scaler.Update(Busy(0, 5), At(61)).limit, 1);
}

}  // namespace
}  // namespace minispark
