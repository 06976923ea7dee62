// Data larger than memory: the benchmark's job, which checks its own answers, at a small scale.

#include <sstream>

#include "tests/cluster/harness/cluster.h"
#include "tests/support/sanitizer.h"

namespace minispark::test {
namespace {

constexpr const char* kJob = MINISPARK_BINARY_DIR "/bench/bench_memory";
constexpr int kExecutors = 2;
constexpr int kExecutorMib = 32;
constexpr int kLimitMib = kExecutorMib * 5 / 4 + 64;

void ExpectToFit(const std::string& operation, int data_mib) {
  const Cluster cluster;
  cluster.Start(kExecutors);
  std::istringstream printed(
      cluster.Output({"submit", "--executor-memory", std::to_string(kExecutorMib) + "m", kJob,
                      operation, std::to_string(data_mib)}));
  std::map<int, int64_t> peak_mib;
  for (int64_t executor = 0, bytes = 0; printed >> executor >> bytes;) {
    peak_mib[executor] = bytes >> 20;
  }
  if (kIsSanitized) GTEST_SKIP() << "The answers are right, but the peak is the sanitizer's own.";
  EXPECT_THAT(peak_mib, testing::ElementsAre(testing::Pair(0, testing::Lt(kLimitMib)),
                                             testing::Pair(1, testing::Lt(kLimitMib))));
}

constexpr int kTenTimesAllMemory = 10 * kExecutors * kExecutorMib;

TEST(MemoryTest, Sort) { ExpectToFit("sort", kTenTimesAllMemory); }
TEST(MemoryTest, GroupByKey) { ExpectToFit("group", kTenTimesAllMemory); }
TEST(MemoryTest, ReduceByKeyWithDistinctKeys) { ExpectToFit("reduce", kTenTimesAllMemory); }
TEST(MemoryTest, Join) { ExpectToFit("join", kTenTimesAllMemory); }

constexpr int kFourBudgets = 4 * kExecutorMib;
static_assert(kFourBudgets > kLimitMib, "Holding the key's values must break the limit.");

TEST(MemoryTest, OneLargeKeyInGroupByKey) { ExpectToFit("group_one_key", kFourBudgets); }
TEST(MemoryTest, OneLargeKeyInCoGroup) { ExpectToFit("cogroup_one_key", kFourBudgets); }
TEST(MemoryTest, OneLargeKeyOnEitherSideOfAJoin) { ExpectToFit("join_one_key", kFourBudgets); }

}  // namespace
}  // namespace minispark::test
