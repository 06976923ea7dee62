// Workers that drain, and hosts that keep failing.

#include <csignal>

#include "tests/faults/fault_test.h"

namespace minispark::test {
namespace {

using testing::Contains;
using testing::Each;
using testing::HasSubstr;
using testing::Not;

class Drain : public FaultTest {
 protected:
  pid_t DrainWorkerOf(int executor) const {
    const pid_t worker = cluster_.PidsOf(executor).worker;
    kill(worker, SIGTERM);
    WaitUntil("the master knows", [this] {
      return std::ranges::count(Column<std::string>(cluster_.Status().at("workers"), "state"),
                                "draining") > 0;
    });
    return worker;
  }

  static void AwaitExit(pid_t worker) {
    WaitUntil("the worker has left", [=] { return !IsAlive(worker); });
  }

  void ExpectNoTaskRanTwice() const {
    EXPECT_THAT(Column<int>(cluster_.Query({"tasks", "last"}), "attempt"), Each(0));
  }
};

TEST_F(Drain, ItsTaskFinishesAndItsMapOutputMoves) {
  cluster_.Start();
  Process job = Submit({"reread", gates_.path()});
  const Gate running(gates_ / "task");
  const Gate between(gates_ / "driver");
  const pid_t worker = DrainWorkerOf(running.AwaitArrival());
  running.Open();
  between.AwaitArrival();
  AwaitExit(worker);
  between.Open();
  EXPECT_THAT(job.Wait(), Prints("1999999000000 1999999000000 1999999000000 1999999000000\n"));
  ExpectNoTaskRanTwice();
}

TEST_F(Drain, AnExecutorStartsElsewhereInItsPlace) {
  cluster_.Start();
  Process job = Submit({"driver_held", gates_.path()}, {"spark.executor.instances=1"});
  gate_.AwaitArrival();
  const pid_t worker = cluster_.PidsOf(0).worker;
  kill(worker, SIGTERM);
  AwaitExit(worker);
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Column<int>(cluster_.Query({"tasks", "last"}), "executor"), Each(1));
}

TEST_F(Drain, TheOnlyWorkerFinishesTheJobFirst) {
  cluster_.Start(/*workers=*/1);
  Process job = Submit({"held", gates_.path(), "0", "0"});
  const pid_t worker = DrainWorkerOf(gate_.AwaitArrival());
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  ExpectNoTaskRanTwice();
  AwaitExit(worker);
  cluster_.AddWorker();
}

TEST_F(Drain, RunningTasksFinishThoughTheMasterGoesAway) {
  cluster_.Start(/*workers=*/1);
  Process job = Submit({"held", gates_.path(), "0", "0"});
  const pid_t worker = DrainWorkerOf(gate_.AwaitArrival());
  kill(cluster_.Status().at("master_pid"), SIGTERM);
  AwaitLog("Lost the master");
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  AwaitExit(worker);
  cluster_.Stop();
  cluster_.Start();
}

TEST_F(Drain, ATaskThatOutlastsTheTimeoutRerunsElsewhere) {
  cluster_.Start(/*workers=*/1);
  kill(cluster_.Status().at("workers").at(0).at("pid"), SIGTERM);
  WaitUntil("the idle worker has left", [this] { return cluster_.Status().at("workers").empty(); });
  const pid_t worker = cluster_.AddWorker({"--cores", "1", "--drain-timeout", "1"});
  Process job = Submit({"held", gates_.path(), "0", "0"});
  gate_.AwaitArrival();
  cluster_.AddWorker();
  kill(worker, SIGTERM);
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(Attempts(0).at(0), testing::ElementsAre("lost", "succeeded"));
}

class Exclusion : public FaultTest {
 protected:
  // Gives the states of the second job's tasks.
  Lines RunBeside(const std::string& fault, const Lines& settings,
                  const std::string& awaited) const {
    cluster_.Start(/*workers=*/1);
    cluster_.SetVariable("BROKEN", fault);
    cluster_.AddWorker({"--cores", "4"});
    Process job = Submit({"bad_host", "BROKEN", gates_.path()}, settings);
    // Else the first of them may fail every task before the others have started.
    const int broken = std::ranges::count(settings, "spark.executor.cores=1") > 0 ? 4 : 1;
    WaitUntil("every broken executor has a task", [&] {
      std::error_code none_yet;
      const std::filesystem::directory_iterator folders(gates_.path() + "/broken", none_yet);
      return std::distance(folders, {}) == broken;
    });
    Gate(gates_.path() + "/start").Open();
    gate_.AwaitArrival();
    AwaitLog(awaited);
    gate_.Open();
    EXPECT_THAT(job.Wait(), Prints("1225\n1225\n"));
    return Column<std::string>(cluster_.Tasks(1), "state");
  }
};

TEST_F(Exclusion, AHostWhoseExecutorsAllFailIsDoneWithout) {
  EXPECT_THAT(RunBeside("throw", {"spark.executor.cores=1"}, "is excluded"), Each("succeeded"));
}

TEST_F(Exclusion, SoIsOneWhoseExecutorsCrash) {
  EXPECT_THAT(RunBeside("crash", {"spark.executor.cores=1"}, "is excluded"), Each("succeeded"));
}

TEST_F(Exclusion, AFailingExecutorIsReplaced) {
  RunBeside("throw", {}, "was excluded, because tasks kept failing there");
}

TEST_F(Exclusion, WithoutItRetriesStillGoToAnotherHost) {
  EXPECT_THAT(RunBeside("throw", {"spark.executor.cores=1", "spark.excludeOnFailure.enabled=false"},
                        "Stage 0"),
              Contains("failed"));
  EXPECT_THAT(Logs(), Not(HasSubstr("excluded")));
}

}  // namespace
}  // namespace minispark::test
