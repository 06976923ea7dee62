#include "cluster_manager/allocation.h"

#include <gmock/gmock.h>

#include "common/units.h"

namespace minispark {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr WorkerRoom kIdle{4, 8 * kGiB, 4, 8 * kGiB};
constexpr WorkerRoom kFull{4, 8 * kGiB, 0, 0};

TEST(AllocationTest, ByDefaultTakesAllThatIsFree) {
  EXPECT_THAT(PlaceExecutors({}, {kIdle, kFull, {4, 8 * kGiB, 1, 6 * kGiB}}),
              ElementsAre(Placement{0, 4, 8 * kGiB}, Placement{2, 1, 2 * kGiB}));
}

TEST(AllocationTest, SpreadsExecutorsOverWorkers) {
  EXPECT_THAT(PlaceExecutors({.executors = 3, .cores = 1, .memory = kGiB}, {kIdle, kIdle}),
              ElementsAre(Placement{0, 1, kGiB}, Placement{1, 1, kGiB}, Placement{0, 1, kGiB}));
}

TEST(AllocationTest, DividesAWorkerAmongTheExecutorsAskedFor) {
  EXPECT_THAT(PlaceExecutors({.executors = 2}, {kIdle}),
              ElementsAre(Placement{0, 2, 4 * kGiB}, Placement{0, 2, 4 * kGiB}));
}

TEST(AllocationTest, MemoryLimitsAsCoresDo) {
  EXPECT_EQ(PlaceExecutors({.cores = 1, .memory = 3 * kGiB}, {kIdle}).size(), 2);
}

TEST(AllocationTest, CountsTheExecutorsAlreadyHeld) {
  EXPECT_THAT(PlaceExecutors({.executors = 2, .cores = 1, .held = 2}, {kIdle, kIdle}), IsEmpty());
}

TEST(AllocationTest, UsesAnAvoidedWorkerOnlyForWantOfAnyOther) {
  WorkerRoom avoided = kIdle;
  avoided.avoided = true;
  EXPECT_THAT(PlaceExecutors({}, {avoided, kIdle}), ElementsAre(Placement{1, 4, 8 * kGiB}));
  EXPECT_THAT(PlaceExecutors({.held = 1}, {avoided, kFull}), IsEmpty());
  EXPECT_THAT(PlaceExecutors({}, {avoided, kFull}), ElementsAre(Placement{0, 4, 8 * kGiB}));
}

TEST(AllocationTest, TellsABusyClusterFromOneThatIsTooSmall) {
  EXPECT_EQ(WhyUnsatisfiable({.cores = 4}, {kFull}), "");
  EXPECT_THAT(WhyUnsatisfiable({.cores = 5}, {kIdle, kIdle}), HasSubstr("an executor of 5 cores"));
  EXPECT_THAT(WhyUnsatisfiable({.executors = 5}, {kIdle}), HasSubstr("5 executors"));
  EXPECT_THAT(WhyUnsatisfiable({.memory = 9 * kGiB}, {kIdle}), HasSubstr("9.0 GiB"));
  EXPECT_EQ(WhyUnsatisfiable({}, {}), "The cluster has no workers.");
}

}  // namespace
}  // namespace minispark
