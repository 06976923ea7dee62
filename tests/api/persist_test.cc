#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

using enum StorageLevel;

// One partition of this many kilobytes. Computing it adds one to `computed`.
Rdd<std::string> Kilobytes(int64_t count, Accumulator<int64_t> computed) {
  return Numbers(count, 1).Map([computed](int64_t i) {
    if (i == 0) computed += 1;
    return std::string(1000, static_cast<char>('a' + i % 26));
  });
}

TEST(PersistTest, EachLevelKeepsRowsInItsOwnForm) {
  const auto reread = [](StorageLevel level) {
    const auto computed = sc().Accumulator();
    const auto rows = Counted(computed, 50'000, 1)
                          .Map([](int64_t i) { return std::to_string(i); })
                          .Persist(level);
    EXPECT_EQ(rows.GetStorageLevel(), level);
    const Lines first = rows.Collect();
    EXPECT_EQ(first.size(), 50'000);
    EXPECT_TRUE(rows.Collect() == first);
    const TaskMetrics metrics = MetricsOf(rows).at(0);
    EXPECT_EQ(computed.Value(), 50'000);
    EXPECT_EQ(metrics.cache_disk_bytes > 0, level == kDiskOnly);
    EXPECT_EQ(metrics.cache_memory_bytes > 0, level != kDiskOnly);
    return metrics.cache_memory_bytes;
  };
  reread(kDiskOnly);
  EXPECT_EQ(reread(kMemoryOnly), reread(kMemoryAndDisk));
  EXPECT_LT(2 * reread(kMemoryOnlySer), reread(kMemoryOnly));
}

TEST(PersistTest, WhatDoesNotFitIsComputedAgainOrGoesToDisk) {
  for (const StorageLevel level : {kMemoryOnly, kMemoryOnlySer, kMemoryAndDisk}) {
    const auto computed = sc().Accumulator();
    const auto rows = Kilobytes(20'000, computed).Persist(level);
    EXPECT_EQ(rows.Count(), 20'000);
    const TaskMetrics metrics = MetricsOf(rows).at(0);
    EXPECT_EQ(rows.Count(), 20'000);
    EXPECT_EQ(computed.Value(), HasSmallExecutors() && level != kMemoryAndDisk ? 3 : 1);
    EXPECT_EQ(metrics.cache_disk_bytes > 0, HasSmallExecutors() && level == kMemoryAndDisk);
  }
}

TEST(PersistTest, TheLeastRecentlyUsedIsEvicted) {
  if (!HasSmallExecutors()) GTEST_SKIP() << "Nothing is evicted from a large executor.";
  for (const StorageLevel level : {kMemoryOnly, kMemoryAndDisk}) {
    const auto used_computed = sc().Accumulator();
    const auto idle_computed = sc().Accumulator();
    const auto used = Kilobytes(3500, used_computed).Persist(level);
    const auto idle = Kilobytes(3500, idle_computed).Persist(level);
    const auto late = Kilobytes(3500, sc().Accumulator()).Persist(level);
    // One task, so one executor, with room for two of the three.
    const auto metrics = MetricsOf(sc().Union(std::vector{used, idle, used, late}).Coalesce(1));
    EXPECT_GT(metrics.at(0).cache_memory_bytes, 0);
    EXPECT_GT(MetricsOf(used).at(0).cache_memory_bytes, 0);
    EXPECT_EQ(MetricsOf(idle).at(0).cache_disk_bytes > 0, level == kMemoryAndDisk);
    EXPECT_EQ(used_computed.Value(), 1);
    EXPECT_EQ(idle_computed.Value(), level == kMemoryOnly ? 2 : 1);
  }
}

TEST(PersistTest, TasksGoWhereTheirPartitionIsUntilUnpersist) {
  const auto computed = sc().Accumulator();
  const auto rows = Counted(computed, 700, 7).Cache();
  EXPECT_EQ(rows.GetStorageLevel(), kMemoryAndDisk);
  EXPECT_EQ(computed.Value(), 0);
  for (int round = 0; round < 3; ++round) EXPECT_EQ(rows.Collect(), Upto(700));
  EXPECT_EQ(rows.Repartition(2).Count(), 700);
  EXPECT_EQ(Numbers(1, 1).Union(rows).Count(), 701);
  EXPECT_EQ(computed.Value(), 700);
  EXPECT_EQ(rows.Unpersist().GetStorageLevel(), kNone);
  rows.Count();
  rows.Count();
  EXPECT_EQ(computed.Value(), 2100);
}

TEST(PersistTest, TakeCachesAWholePartition) {
  const auto computed = sc().Accumulator();
  const auto rows = Counted(computed, 20'000, 2).Cache();
  EXPECT_EQ(rows.First(), 0);
  EXPECT_TRUE(rows.Collect() == Upto(20'000));
  EXPECT_EQ(computed.Value(), 20'000);
}

TEST(PersistTest, TheLevelChangesOnlyAfterUnpersist) {
  const auto rows = Numbers(3, 1).Cache().Cache();
  EXPECT_THAT(ErrorOf([&] { rows.Persist(kDiskOnly); }),
              AllOf(HasSubstr("MEMORY_AND_DISK"), HasSubstr("Unpersist")));
  EXPECT_EQ(rows.Unpersist().Persist(kDiskOnly).Collect(), Upto(3));
}

}  // namespace
}  // namespace minispark::test
