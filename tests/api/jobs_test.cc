// Jobs from several threads of the driver.
#include <chrono>
#include <filesystem>
#include <fstream>
#include <future>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

// Counts without end. Gives "cancelled" if that ends it, and returns once a task is running.
std::future<std::string> StartEndlessJob(const std::string& group) {
  const TempDir dir;
  const std::string marker = dir / "running";
  auto outcome = std::async(std::launch::async, [=]() -> std::string {
    sc().SetJobGroup(group);
    const auto mark = [](const std::string& path, int64_t i) {
      if (i == 0) std::ofstream(path).put('x');
      return i;
    };
    try {
      return std::to_string(Numbers(INT64_MAX, 1).Map(Bind(mark, marker)).Count());
    } catch (const Cancelled&) {
      return "cancelled";
    }
  });
  while (!std::filesystem::exists(marker) &&
         outcome.wait_for(std::chrono::milliseconds(2)) == std::future_status::timeout) {
  }
  return outcome;
}

TEST(JobsTest, ThreadsShareALineageThatHasNotRunYet) {
  const auto shared = Numbers(2000, 4).ZipWithIndex().SortByKey(kDescending).Cache();
  std::vector<std::future<Longs>> results;
  results.reserve(6);
  for (int thread = 0; thread < 6; ++thread) {
    results.push_back(std::async(
        std::launch::async, [&] { return SortedRows(shared.Join(Keyed(2000, 2000, 2)).Keys()); }));
  }
  for (auto& result : results) EXPECT_TRUE(result.get() == Upto(2000));
}

TEST(JobsTest, CancellingAGroupSparesOtherAndLaterJobs) {
  auto endless = StartEndlessJob("doomed");
  auto other =
      std::async(std::launch::async, [] { return Numbers(100, 4).Repartition(2).Count(); });
  sc().CancelJobGroup("unrelated");
  EXPECT_EQ(endless.wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  sc().CancelJobGroup("doomed");
  EXPECT_EQ(endless.get(), "cancelled");
  EXPECT_EQ(other.get(), 100);
  auto later = std::async(std::launch::async, [] {
    sc().SetJobGroup("doomed");
    return Numbers(100, 4).Count();
  });
  EXPECT_EQ(later.get(), 100);
}

TEST(JobsTest, CancellingAllFreesTheSlots) {
  for (int round = 0; round <= sc().DefaultParallelism(); ++round) {
    auto endless = StartEndlessJob("");
    sc().CancelAllJobs();
    EXPECT_EQ(endless.get(), "cancelled");
  }
  EXPECT_EQ(Numbers(100, 4).Count(), 100);
}

}  // namespace
}  // namespace minispark::test
