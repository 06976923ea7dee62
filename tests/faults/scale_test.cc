// Large records, wide shuffles, and little memory.

#include <sstream>

#include "tests/faults/probing_test.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Le;

constexpr const char* kRemoteReads = "spark.shuffle.readHostLocalDisk=false";

class LargeRecordTest : public ProbingTest {
 protected:
  void ExpectIntact(const std::string& way, const Lines& settings = {}) const {
    cluster_.Start();
    EXPECT_THAT(Submit({"large_record", way}, settings).Wait(), Prints("intact\n"));
    EXPECT_THAT(Column<std::string>(AllTasks(), "state"), Each("succeeded"));
  }
};

using N5 = LargeRecordTest;

TEST_F(N5, InAShuffle) { ExpectIntact("shuffle"); }
TEST_F(N5, InASort) { ExpectIntact("sort"); }
TEST_F(N5, InABroadcast) { ExpectIntact("broadcast"); }
TEST_F(N5, InAClosure) { ExpectIntact("closure"); }
TEST_F(N5, InACollect) { ExpectIntact("collect"); }

// The setting stands in for a second host.
TEST_F(N5, InAShuffleBetweenHosts) {
  ExpectIntact("shuffle", {kRemoteReads});
  EXPECT_GE(Sum(AllTasks(), "shuffle_remote_bytes"), 64 << 20);
}

class WideShuffleTest : public ProbingTest {
 protected:
  struct Figures {
    int64_t files = 0;
    int64_t driver_mebibytes = 0;
    int64_t driver_bytes_sent = 0;
    int64_t executor_sockets = 0;
  };

  // Every process may have only 256 files open.
  Figures Shuffle(int rows, int maps, int reducers, const std::string& setting) const {
    const std::string limit = "ulimit -n 256";
    const Outcome started = LaunchAfter(limit, {"cluster", "start", "--workers", "2", "--cores",
                                                "1", "--memory", "512m", "--port", "0"})
                                .Wait();
    EXPECT_EQ(started.code, 0) << started;
    Figures figures;
    const Outcome outcome = InspectAtTheEnd(
        LaunchAfter(limit, {"submit", "--conf", setting, "--conf", "spark.task.maxFailures=1",
                            "--conf", "spark.stage.maxConsecutiveAttempts=1", kScenarios,
                            "wide_shuffle", gates_.path(), std::to_string(rows),
                            std::to_string(maps), std::to_string(reducers)}),
        [&] {
          figures.files = std::ssize(ScratchFiles("shuffle-"));
          figures.driver_mebibytes = PeakMebibytes(Driver());
          for (const Cluster::Pids pids : Executors()) {
            EXPECT_THAT(Contents(absl::StrFormat("/proc/%d/limits", pids.executor)),
                        testing::ContainsRegex("open files +256 +256"));
          }
        });
    int64_t count = 0;
    int64_t different = 0;
    std::istringstream(outcome.out) >> count >> different >> figures.driver_bytes_sent >>
        figures.executor_sockets;
    EXPECT_EQ(count, rows) << outcome;
    EXPECT_EQ(different, rows);
    RecordProperty("driver_mebibytes", figures.driver_mebibytes);
    RecordProperty("driver_bytes_sent", figures.driver_bytes_sent);
    RecordProperty("executor_sockets", figures.executor_sockets);
    return figures;
  }

  // Nearly every reducer reads every map's file.
  void ExpectFewSockets(int width, const std::string& setting) const {
    EXPECT_THAT(Shuffle(4 * width * width, width, width, setting).executor_sockets,
                AllOf(testing::Gt(0), Le(16)));
  }

  void ExpectToGrowWithTheRows(int width, int driver_mebibytes) const {
    const Figures figures = Shuffle(10 * width, width, width, kRemoteReads);
    EXPECT_EQ(figures.files, width);
    EXPECT_THAT(figures.driver_mebibytes, MemoryBelow(driver_mebibytes));
    // With one byte about each map, a reducer alone would need more.
    EXPECT_THAT(figures.driver_bytes_sent / width, AllOf(testing::Gt(0), Le(999)));
  }
};

constexpr const char* kLocalReads = "spark.shuffle.readHostLocalDisk=true";

using N7 = WideShuffleTest;

TEST_F(N7, MoreFilesThanDescriptorsReadDirectly) { ExpectFewSockets(300, kLocalReads); }
TEST_F(N7, MoreFilesThanDescriptorsReadFromWorkers) { ExpectFewSockets(300, kRemoteReads); }
TEST_F(N7, SlowAThousandByAThousandReadDirectly) { ExpectFewSockets(1000, kLocalReads); }
TEST_F(N7, SlowAThousandByAThousandReadFromWorkers) { ExpectFewSockets(1000, kRemoteReads); }

TEST_F(N7, LittleOfALargeInputIsInFlight) {
  cluster_.Start();
  const Outcome outcome =
      InspectAtTheEnd(Submit({"funnel", gates_.path()}, {kRemoteReads}), [this] {
        for (const Cluster::Pids pids : Executors()) {
          EXPECT_THAT(PeakMebibytes(pids.executor), MemoryBelow(128));
          EXPECT_THAT(PeakMebibytes(pids.worker), MemoryBelow(96));
        }
      });
  EXPECT_THAT(outcome, Prints("4096\n"));
  EXPECT_GE(Sum(AllTasks(), "shuffle_remote_bytes"), 256 << 20);
}

using S7 = WideShuffleTest;

TEST_F(S7, TwoThousandByTwoThousand) { ExpectToGrowWithTheRows(2000, 64); }
TEST_F(S7, SlowTenThousandByTenThousand) { ExpectToGrowWithTheRows(10'000, 1024); }

using S8 = WideShuffleTest;

TEST_F(S8, TenRowsAmongFiveMillionBlocks) {
  EXPECT_EQ(Shuffle(10, 1000, 5000, "spark.shuffle.compress=true").files, 10);
}

using U6 = ProbingTest;

TEST_F(U6, JoinsAggregatesAndSortsShareSmallMemoryWithAFullCache) {
  constexpr int64_t kBudget = 64 << 20;
  // Of which the budget is 70%.
  constexpr int64_t kMemory = kBudget * 10 / 7;
  cluster_.Start(/*workers=*/1, /*cores=*/2);
  const Outcome outcome = InspectAtTheEnd(
      Submit({"crowded", gates_.path()}, {absl::StrFormat("spark.executor.memory=%db", kMemory)}),
      [&] {
        EXPECT_THAT(PeakMebibytes(Executors().at(0).executor),
                    MemoryBelow((kMemory >> 20) * 5 / 4 + 32));
      });
  EXPECT_THAT(outcome, Prints("32768 32768\n32768 32768\n65536 65536\n"));
  EXPECT_GT(Sum(cluster_.Tasks(1), "cache_memory_bytes"), kBudget / 2);
  EXPECT_GT(Sum(cluster_.Tasks(1), "cache_disk_bytes"), 0);
  const Json tasks = AllTasks();
  EXPECT_THAT(Column<int64_t>(tasks, "peak_memory"), Each(Le(kBudget / 2)));
  // Each of the two tasks has 64 MiB of input, which the join writes twice and the aggregate half
  // of. Rounds without progress would write it again and again.
  const std::vector<int64_t> spills = Column<int64_t>(tasks, "spill_bytes");
  EXPECT_EQ(std::ranges::count_if(spills, [&](int64_t bytes) { return bytes > kBudget; }), 2);
  EXPECT_THAT(spills, Each(Le(4 * kBudget)));
}

class DriverLimitTest : public ProbingTest {
 protected:
  void ExpectToRefuse(const std::string& what, const std::string& limit) const {
    cluster_.Start();
    const Outcome outcome =
        InspectAtTheEnd(Submit({"too_large", gates_.path(), what}, {limit + "=8m"}),
                        [this] { EXPECT_THAT(PeakMebibytes(Driver()), MemoryBelow(128)); });
    EXPECT_EQ(outcome.code, 0) << outcome;
    EXPECT_THAT(outcome.out, AllOf(HasSubstr(limit + ", which is 8"), EndsWith("\n4950\n")));
  }
};

using U8 = DriverLimitTest;

TEST_F(U8, CollectingManySmallResults) { ExpectToRefuse("many", "spark.driver.maxResultSize"); }
TEST_F(U8, CollectingOneLargeResult) { ExpectToRefuse("one", "spark.driver.maxResultSize"); }
TEST_F(U8, Broadcasting) { ExpectToRefuse("broadcast", "spark.minispark.maxBroadcastSize"); }

}  // namespace
}  // namespace minispark::test
