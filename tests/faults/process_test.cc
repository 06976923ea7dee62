// Executors, workers and drivers that are killed, stopped or slow.

#include <csignal>
#include <fstream>

#include "tests/cluster/harness/crash_notice.h"
#include "tests/faults/fault_test.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

using States = std::map<int, Lines>;

// With this, only what is noticed without a heartbeat is noticed at all.
constexpr const char* kNoTimeout = "spark.network.timeout=1h";
constexpr const char* kShortTimeout = "spark.network.timeout=1s";

void AwaitDeath(pid_t pid) {
  WaitUntil("the process is gone", [=] { return !IsAlive(pid); });
}

using P1 = FaultTest;

TEST_F(P1, OnlyTheRunningMapTaskRerunsOnAReplacement) {
  cluster_.Start(/*workers=*/1);
  Process job = Submit({"held", gates_.path(), "0", "5"}, {kNoTimeout});
  cluster_.KillExecutor(gate_.AwaitArrival());
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Column<int>(cluster_.Tasks(0), "task"), ElementsAre(0, 1, 2, 3, 4, 5, 5));
  EXPECT_THAT(Column<int>(cluster_.Tasks(0), "executor"), ElementsAre(0, 0, 0, 0, 0, 0, 1));
  EXPECT_THAT(Attempts(0).at(5), ElementsAre("lost", "succeeded"));
}

TEST_F(P1, ItsMapOutputOutlivesIt) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"}, {kNoTimeout});
  cluster_.KillExecutor(gate_.AwaitArrival());
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Column<int>(cluster_.Tasks(0), "task"), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_EQ(Attempts(1), (States{{0, {"lost", "succeeded"}}, {1, {"succeeded"}}}));
  EXPECT_THAT(Logs(), HasSubstr("SIGKILL"));
}

using P2 = FaultTest;

TEST_F(P2, ExactlyItsMapOutputRerunsOnceAndNoReaderIsCharged) {
  cluster_.Start(/*workers=*/2, /*cores=*/1, {"--timeout", "3600"});
  const Gate doomed(gates_ / "0");
  const Gate reader(gates_ / "1");
  Process job = Submit({"reducers_held", gates_.path()}, {kNoTimeout, "spark.task.maxFailures=1",
                                                          "spark.shuffle.readHostLocalDisk=false"});
  reader.AwaitArrival();
  const int executor = doomed.AwaitArrival();
  const pid_t worker = cluster_.PidsOf(executor).worker;
  kill(worker, SIGKILL);
  AwaitDeath(worker);
  reader.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));

  std::vector<int> held;
  std::vector<int> rerun;
  for (const Json& task : cluster_.Tasks(0)) {
    if (task.at("executor") == executor) held.push_back(task.at("task"));
    if (task.at("attempt") != 0) rerun.push_back(task.at("task"));
  }
  ASSERT_FALSE(held.empty());
  EXPECT_EQ(rerun, held);
  EXPECT_EQ(Attempts(1), (States{{0, {"lost", "succeeded"}}, {1, {"fetch_failed", "succeeded"}}}));
}

class P3 : public FaultTest {
 protected:
  void KillEveryWorker() const {
    for (const pid_t worker : Column<int>(cluster_.Status().at("workers"), "pid"))
      kill(worker, SIGKILL);
    WaitUntil("no worker is left", [this] { return cluster_.Status().at("workers").empty(); });
  }

  // Leaves the first tasks sent, and never received.
  void StopInMidLaunch() const {
    gate_.AwaitArrival();
    for (const int executor : {0, 1}) kill(cluster_.PidsOf(executor).executor, SIGSTOP);
    gate_.Open();
    AwaitLog("Stage 0 started");
  }

  void ExpectFailure(Process& job) const {
    KillEveryWorker();
    EXPECT_THAT(job.Wait(), Refuses(1, "The cluster has no workers."));
    cluster_.AddWorker();
  }

  void ExpectRecovery(Process& job) const {
    KillEveryWorker();
    cluster_.AddWorker();
    EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  }

  const Lines brief_wait_ = {"spark.minispark.executorWait=300ms"};
  const Lines long_wait_ = {"spark.minispark.executorWait=1h"};
};

TEST_F(P3, InMidTaskItFailsAfterTheGracePeriod) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"}, brief_wait_);
  gate_.AwaitArrival();
  ExpectFailure(job);
}

TEST_F(P3, InMidLaunchItFailsAfterTheGracePeriod) {
  cluster_.Start();
  Process job = Submit({"driver_held", gates_.path()}, brief_wait_);
  StopInMidLaunch();
  ExpectFailure(job);
}

TEST_F(P3, InMidTaskAWorkerThatReturnsFinishesTheJob) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"}, long_wait_);
  gate_.AwaitArrival();
  ExpectRecovery(job);
}

TEST_F(P3, InMidLaunchAWorkerThatReturnsFinishesTheJob) {
  cluster_.Start();
  Process job = Submit({"driver_held", gates_.path()}, long_wait_);
  StopInMidLaunch();
  ExpectRecovery(job);
  EXPECT_THAT(Attempts(0).at(0), ElementsAre("lost", "succeeded"));
}

using P4 = FaultTest;

TEST_F(P4, AStoppedExecutorIsGivenUpAndKilled) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "0", "0"}, {kShortTimeout});
  const pid_t executor = cluster_.PidsOf(gate_.AwaitArrival()).executor;
  kill(executor, SIGSTOP);
  AwaitDeath(executor);
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Logs(), HasSubstr("silent for 1s"));
}

TEST_F(P4, WithItsWorkerStoppedTooAFetchIsAbandonedAndOnWakingItIsRefused) {
  cluster_.Start(/*workers=*/2, /*cores=*/1, {"--timeout", "1"});
  const Gate stopped(gates_ / "0");
  const Gate reader(gates_ / "1");
  Process job = Submit({"reducers_held", gates_.path()},
                       {kShortTimeout, "spark.shuffle.readHostLocalDisk=false"});
  reader.AwaitArrival();
  const Cluster::Pids pids = cluster_.PidsOf(stopped.AwaitArrival());
  kill(pids.worker, SIGSTOP);
  kill(pids.executor, SIGSTOP);
  reader.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Attempts(1).at(1), Contains("fetch_failed"));

  stopped.Open();
  kill(pids.executor, SIGCONT);
  AwaitDeath(pids.executor);
  kill(pids.worker, SIGCONT);
  WaitUntil("the worker is back", [this] { return cluster_.Status().at("workers").size() == 2; });
}

using P5 = FaultTest;

TEST_F(P5, BusySlotsDelayNoHeartbeat) {
  cluster_.Start(/*workers=*/2, /*cores=*/1, {"--timeout", "1"});
  EXPECT_THAT(Submit({"spin", "3100"}, {kShortTimeout}).Wait(), Prints(kHeldAnswer));
  EXPECT_EQ(Attempts(1), (States{{0, {"succeeded"}}, {1, {"succeeded"}}}));
  EXPECT_THAT(Logs(), Not(HasSubstr("lost")));
}

class P8 : public FaultTest {
 protected:
  void ExpectCleanUpAfter(const Process& job, int signal) const {
    const pid_t executor = cluster_.PidsOf(gate_.AwaitArrival()).executor;
    job.Signal(signal);
    AwaitDeath(executor);
    cluster_.AwaitIdle();
    EXPECT_THAT(cluster_.Status().at("apps"), IsEmpty());
  }
};

TEST_F(P8, AKilledDriverLeavesNothing) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"}, {kNoTimeout});
  ExpectCleanUpAfter(job, SIGKILL);
  EXPECT_EQ(job.Wait().code, -SIGKILL);
  EXPECT_THAT(Column<std::string>(cluster_.Query({"apps"}), "state"), ElementsAre("lost"));
}

TEST_F(P8, AStoppedDriverLeavesNothingAndFailsOnWaking) {
  cluster_.Start();
  Process job = Submit({"held", gates_.path(), "1", "0"}, {kShortTimeout});
  ExpectCleanUpAfter(job, SIGSTOP);
  job.Signal(SIGCONT);
  EXPECT_THAT(job.Wait(), Refuses(1, "whose driver was silent"));
}

class P9 : public FaultTest {
 protected:
  void ExpectNoSurvivorAfterKilling(pid_t Cluster::Pids::* victim) const {
    cluster_.Start();
    Process job = Submit({"descendants", gates_.path()});
    const Cluster::Pids pids = cluster_.PidsOf(gate_.AwaitArrival());
    std::vector<pid_t> family(2);
    std::ifstream(gates_ / "pids") >> family[0] >> family[1];
    family.push_back(pids.executor);
    EXPECT_THAT(family, Each(testing::Truly(IsAlive)));
    kill(pids.*victim, SIGKILL);
    EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
    for (const pid_t member : family) AwaitDeath(member);
  }
};

TEST_F(P9, NoDescendantSurvivesAWorker) { ExpectNoSurvivorAfterKilling(&Cluster::Pids::worker); }

TEST_F(P9, NoDescendantSurvivesAnExecutor) {
  ExpectNoSurvivorAfterKilling(&Cluster::Pids::executor);
}

using P12 = FaultTest;

TEST_F(P12, AStragglerIsRunElsewhereCancelledAndNotRetried) {
  cluster_.Start();
  EXPECT_THAT(Submit({"straggler", gates_.path()}, {"spark.speculation=true"}).Wait(),
              Prints("4950 5050\n"));
  EXPECT_THAT(Attempts(0).at(0), ElementsAre("killed", "succeeded"));
  const Json tasks = cluster_.Tasks(0);
  EXPECT_NE(tasks.at(1).at("executor"), tasks.at(0).at("executor"));
}

class U2 : public FaultTest {
 protected:
  void ExpectOnlyThePoisonIsBlamed(const std::string& how, const std::string& cause) const {
    cluster_.Start(/*workers=*/1, /*cores=*/4);
    EXPECT_THAT(WithoutCrashNotice(Submit({"poison", how}, {"spark.task.maxFailures=2"}).Wait()),
                AllOf(Refuses(1, "Task 2 of stage 0 failed 2 times"), Refuses(1, cause)));
    EXPECT_THAT(Column<int>(cluster_.Tasks(0), "executor"), Each(testing::Le(3)));
  }
};

TEST_F(U2, ASegfault) { ExpectOnlyThePoisonIsBlamed("segfault", "SIGSEGV"); }
TEST_F(U2, AnAbort) { ExpectOnlyThePoisonIsBlamed("abort", "SIGABRT"); }
TEST_F(U2, AnExitWithCodeZero) { ExpectOnlyThePoisonIsBlamed("exit", "exited with code 0"); }

using U3 = FaultTest;

TEST_F(U3, CancellingDoesNotWaitForTheTask) {
  cluster_.Start();
  EXPECT_THAT(
      Submit({"cancel_endless", gates_.path()}, {"spark.task.reaper.killTimeout=1h"}).Wait(),
      Prints("cancelled\nexecutor 1\n"));
}

TEST_F(U3, AfterTheGracePeriodItsExecutorIsReplaced) {
  cluster_.Start(/*workers=*/1);
  EXPECT_THAT(
      Submit({"cancel_endless", gates_.path()}, {"spark.task.reaper.killTimeout=200ms"}).Wait(),
      Prints("cancelled\nexecutor 1\n"));
  EXPECT_THAT(Logs(), HasSubstr("would not stop"));
}

using U4 = FaultTest;

TEST_F(U4, OnlyTheExecutorDiesAndTheErrorSaysWhy) {
  cluster_.Start(/*workers=*/1);
  const Json before = cluster_.Status().at("workers");
  EXPECT_THAT(
      Submit({"poison", "hoard"}, {"spark.executor.memory=32m", "spark.executor.memoryOverhead=96m",
                                   "spark.task.maxFailures=2"})
          .Wait(),
      AllOf(Refuses(1, "Task 2 of stage 0 failed"), Refuses(1, "ran out of memory")));
  EXPECT_EQ(Column<int>(cluster_.Status().at("workers"), "pid"), Column<int>(before, "pid"));
}

}  // namespace
}  // namespace minispark::test
