// Applications of many jobs or many steps.

#include <csignal>
#include <sstream>

#include "tests/faults/probing_test.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;
using testing::Each;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

class LevellingTest : public ProbingTest {
 protected:
  // Of the driver, the executors and their workers together.
  struct Usage {
    int64_t kibibytes = 0;
    int64_t threads = 0;
    int64_t descriptors = 0;
  };

  Usage UsageAt(const Gate& gate) const {
    gate.AwaitArrival();
    AwaitNoScratchData();
    std::vector<pid_t> processes = {Driver()};
    for (const Cluster::Pids pids : Executors()) {
      processes.insert(processes.end(), {pids.executor, pids.worker});
    }
    Usage usage;
    for (const pid_t process : processes) {
      usage.kibibytes += std::stoll(StatusOf(process, "RssAnon"));
      usage.threads += std::stoll(StatusOf(process, "Threads"));
      usage.descriptors += std::ssize(OpenFilesOf(process));
    }
    gate.Open();
    return usage;
  }

  void AwaitNoScratchData() const {
    for (const std::string kind : {"shuffle-", "broadcast-", "cache"}) {
      WaitUntil("no file is left in " + kind, [&] { return ScratchFiles(kind).empty(); });
    }
  }

  void ExpectARestartToSweepOnlyTheDead(const Gate& gate) const {
    gate.AwaitArrival();
    const Lines files = ScratchFiles("shuffle-");
    kill(Executors().at(0).worker, SIGKILL);
    std::string dead;
    WaitUntil("the worker has died", [&] {
      for (const auto& folder : fs::directory_iterator(cluster_.work_dir())) {
        if (!IsLocked(folder.path())) dead = folder.path();
      }
      return !dead.empty();
    });
    cluster_.AddWorker();
    EXPECT_FALSE(fs::exists(dead));
    std::set<bool> kept;
    for (const std::string& file : files) {
      EXPECT_EQ(fs::exists(file), !file.starts_with(dead)) << file;
      kept.insert(fs::exists(file));
    }
    EXPECT_THAT(kept, SizeIs(2));
    gate.Open();
  }
};

using S10 = LevellingTest;

TEST_F(S10, TwoHundredJobsLevelOffAndARestartedWorkerSweeps) {
  cluster_.Start();
  Process job = Submit({"many_jobs", gates_.path()});
  const Usage early = UsageAt(Gate(gates_ / "40"));
  const Usage late = UsageAt(Gate(gates_ / "200"));
  // In between, 16 jobs failed, 16 were cancelled, and each process handled 37 MiB of broadcasts.
  EXPECT_THAT(late.kibibytes, MemoryBelow(early.kibibytes + (32 << 10)));
  EXPECT_LT(late.threads, early.threads + 16);
  EXPECT_LT(late.descriptors, early.descriptors + 16);
  ExpectARestartToSweepOnlyTheDead(Gate(gates_ / "last"));
  EXPECT_THAT(job.Wait(), Prints("20 20\n1000 1000\n"));
}

TEST_F(S10, AnExecutorDropsOldBroadcastsButNotOneInUse) {
  cluster_.Start(/*workers=*/1);
  EXPECT_THAT(
      InspectAtTheEnd(
          Submit({"broadcast_loop", gates_.path()}, {"spark.executor.memory=32m"}),
          [this] { EXPECT_THAT(PeakMebibytes(Executors().at(0).executor), MemoryBelow(112)); }),
      Prints("384\n"));
  EXPECT_EQ(Sum(AllTasks(), "broadcast_fetches"), 65);
}

TEST_F(S10, AWorkerWithoutAnExecutorRemovesReleasedFiles) {
  cluster_.Start();
  const Gate holding(gates_ / "holding");
  const Gate released(gates_ / "released");
  Process job = Submit({"release_when_idle", gates_.path()},
                       {"spark.dynamicAllocation.enabled=true",
                        "spark.dynamicAllocation.executorIdleTimeout=200ms"});
  holding.AwaitArrival();
  WaitUntil("both executors are given back",
            [this] { return Sum(cluster_.Status().at("workers"), "free_cores") == 2; });
  EXPECT_THAT(ScratchFiles("shuffle-"), Not(IsEmpty()));
  EXPECT_THAT(ScratchFiles("broadcast-"), Not(IsEmpty()));
  holding.Open();
  AwaitNoScratchData();
  released.Open();
  EXPECT_THAT(job.Wait(), Prints("100\n"));
}

class DepthTest : public ProbingTest {
 protected:
  DepthTest() { cluster_.Start(); }

  // The driver has less stack than the least recursion over 10,000 steps would take.
  void ExpectToCount(const std::string& kind, int steps) const {
    EXPECT_THAT(LaunchAfter("ulimit -s 128",
                            {"submit", kScenarios, "deep_lineage", kind, std::to_string(steps)})
                    .Wait(),
                Prints(absl::StrFormat("%d\n%d\n", steps, steps)));
    EXPECT_THAT(Column<std::string>(AllTasks(), "state"), Each("succeeded"));
  }

  Process StartLoop() const {
    return Submit({"checkpoint_loop", gates_.path()}, {"spark.checkpoint.dir=" + dir_.path()});
  }
};

using U10 = DepthTest;

TEST_F(U10, TenThousandMaps) { ExpectToCount("map", 10'000); }
TEST_F(U10, TenThousandMapPartitions) { ExpectToCount("pull", 10'000); }
TEST_F(U10, TenThousandCaches) { ExpectToCount("cache", 10'000); }
TEST_F(U10, HundredsOfShuffles) { ExpectToCount("shuffle", 300); }
TEST_F(U10, SlowTenThousandShuffles) { ExpectToCount("empty_shuffle", 10'000); }

TEST_F(U10, ALoopWithCheckpointsStaysFlatAndKeepsOnlyTheLast) {
  const Outcome outcome =
      InspectAtTheEnd(StartLoop(), [this] { EXPECT_THAT(NamesIn(dir_.path()), SizeIs(1)); });
  int64_t sum = 0;
  int lineage_lines = 0;
  int64_t early_time = 0;
  int64_t late_time = 0;
  std::istringstream(outcome.out) >> sum >> lineage_lines >> early_time >> late_time;
  EXPECT_EQ(sum, 4950 + 200 * 100) << outcome;
  EXPECT_EQ(lineage_lines, 1);
  EXPECT_THAT(TasksThat("succeeded"), SizeIs(200 * 4 + 2));
  // Rounds that cost in proportion to their number would differ sevenfold.
  EXPECT_LT(late_time, 4 * early_time);
  EXPECT_THAT(NamesIn(dir_.path()), IsEmpty());
}

TEST_F(U10, ARerunSweepsTheCheckpointOfAKilledLoop) {
  Process killed = StartLoop();
  gate_.AwaitArrival();
  killed.Signal(SIGKILL);
  killed.Wait();
  ASSERT_THAT(NamesIn(dir_.path()), SizeIs(1));
  EXPECT_EQ(Submit({"checkpoint", dir_.path(), "named"}).Wait().code, 0);
  EXPECT_EQ(NamesIn(dir_.path()), Lines{"named"});
}

}  // namespace
}  // namespace minispark::test
