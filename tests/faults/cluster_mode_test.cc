// Drivers that run on a worker.

#include <csignal>

#include "tests/faults/fault_test.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ClusterMode : public FaultTest {
 protected:
  void SetUp() override { cluster_.Start(); }

  Process SubmitThere(Command flags, const Command& scenario) const {
    flags.insert(flags.begin(), {"submit", "--deploy-mode", "cluster"});
    flags.emplace_back(kScenarios);
    flags.insert(flags.end(), scenario.begin(), scenario.end());
    return cluster_.Launch(flags);
  }

  Process Supervise() const { return SubmitThere({"--supervise"}, {"driver_held", gates_.path()}); }

  // The process of the driver that comes to the gate next.
  pid_t AwaitDriver() const {
    const pid_t driver = gate_.AwaitArrival();
    std::filesystem::remove(gates_ / "arrived");
    return driver;
  }

  static pid_t ParentOf(pid_t pid) {
    const std::string status = Contents(absl::StrFormat("/proc/%d/status", pid));
    return std::stoi(status.substr(status.find("PPid:") + 5));
  }
  static pid_t WorkerOf(pid_t driver) { return ParentOf(ParentOf(driver)); }

  // Once the submitter knows where the driver is.
  std::string KillMasterUnder(const Process& job) const {
    WaitUntil("it has said so",
              [&] { return job.err().find("runs on the worker") != std::string::npos; });
    const Json status = cluster_.Status();
    kill(status.at("master_pid"), SIGKILL);
    WaitUntil("the master is gone",
              [&] { return !IsLocked(cluster_.state_dir() + "/cluster/master.pid"); });
    return status.at("master");
  }

  Lines States() const { return Column<std::string>(cluster_.Query({"apps"}), "state"); }

  void RestartMasterAround(const std::function<void()>& meanwhile) const {
    const Json status = cluster_.Status();
    kill(status.at("master_pid"), SIGKILL);
    meanwhile();
    cluster_.StartMasterAt(status.at("master"));
    WaitUntil("a worker is back", [this] { return !cluster_.Status().at("workers").empty(); });
  }
};

TEST_F(ClusterMode, TheJobGetsItsArgumentsAndGivesItsOutputAndExitCode) {
  const Outcome outcome =
      SubmitThere({"--conf", "greeting=hi"}, {"exit", "7", "two words", ""}).Wait();
  EXPECT_EQ(outcome.code, 7);
  EXPECT_EQ(outcome.out, "hi|two words|");
  EXPECT_THAT(SubmitThere({}, {"nonsense"}).Wait().err, HasSubstr("There is no scenario nonsense"));
}

TEST_F(ClusterMode, ShippedFilesReachTheTasks) {
  const Outcome outcome =
      SubmitThere({"--files", dir_.Write("note", "hello")}, {"read_shipped_file"}).Wait();
  EXPECT_THAT(outcome.out, testing::MatchesRegex("(\\S+/note hello\n){2}")) << outcome;
}

TEST_F(ClusterMode, TheJobOutlivesItsSubmitter) {
  const Outcome outcome = SubmitThere({"--conf", "spark.standalone.submit.waitAppCompletion=false"},
                                      {"driver_held", gates_.path()})
                              .Wait();
  AwaitDriver();
  gate_.Open();
  WaitUntil("it has ended", [this] { return States() == Lines{"succeeded"}; });
  const std::string app = cluster_.Query({"apps"}).at(0).at("id");
  EXPECT_THAT(outcome, Prints(app + "\n"));
  EXPECT_EQ(Contents(cluster_.state_dir() + "/apps/" + app + "/stdout"), kHeldAnswer);
}

TEST_F(ClusterMode, WithoutSupervisionAKilledDriverEndsTheJob) {
  Process job = SubmitThere({}, {"driver_held", gates_.path()});
  kill(AwaitDriver(), SIGKILL);
  const Outcome outcome = job.Wait();
  EXPECT_EQ(outcome.code, 128 + SIGKILL);
  EXPECT_THAT(outcome.err, HasSubstr("was killed by SIGKILL"));
}

TEST_F(ClusterMode, ASupervisedDriverIsStartedAgain) {
  Process job = Supervise();
  kill(AwaitDriver(), SIGKILL);
  AwaitDriver();
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(States(), ElementsAre("lost", "succeeded"));
}

TEST_F(ClusterMode, EvenIfItsWorkerDiesWhileTheMasterIsAway) {
  Process job = Supervise();
  const pid_t worker = WorkerOf(AwaitDriver());
  RestartMasterAround([&] { kill(worker, SIGKILL); });
  EXPECT_NE(WorkerOf(AwaitDriver()), worker);
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
}

TEST_F(ClusterMode, OneThatSucceedsWhileTheMasterIsAwayDoesNotRunTwice) {
  Process job = Supervise();
  const pid_t driver = AwaitDriver();
  RestartMasterAround([&] {
    gate_.Open();
    WaitUntil("the driver has ended", [&] { return !IsAlive(driver); });
  });
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_THAT(States(), ElementsAre("succeeded"));
}

TEST_F(ClusterMode, TheSubmitterLearnsOfSuccessWithoutAMaster) {
  Process job = Supervise();
  const pid_t driver = AwaitDriver();
  KillMasterUnder(job);
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
  EXPECT_FALSE(IsAlive(driver));
  cluster_.Output({"cluster", "start"});
}

TEST_F(ClusterMode, StoppingAClusterWithoutItsMasterEndsTheJobToo) {
  const Process job = Supervise();
  AwaitDriver();
  KillMasterUnder(job);
  cluster_.Stop();
  EXPECT_THAT(NamesIn(cluster_.state_dir() + "/submissions"), testing::IsEmpty());
  cluster_.Start();
}

TEST_F(ClusterMode, ADriverThatLosesItsGuardOrGetsSigtermEndsAndIsStartedAgain) {
  Process job = Supervise();
  const pid_t first = AwaitDriver();
  kill(ParentOf(first), SIGKILL);
  kill(AwaitDriver(), SIGTERM);
  EXPECT_FALSE(IsAlive(first));
  AwaitDriver();
  gate_.Open();
  EXPECT_THAT(job.Wait(), Prints(kHeldAnswer));
}

TEST_F(ClusterMode, RestartsAreBounded) {
  EXPECT_EQ(SubmitThere({"--supervise", "--conf", "spark.minispark.maxRestarts=2"}, {"exit", "3"})
                .Wait()
                .code,
            3);
  EXPECT_THAT(States(), ElementsAre("failed", "failed", "failed"));
}

TEST_F(ClusterMode, KillingTheFirstIdEndsALaterAttemptForGood) {
  Process job = Supervise();
  kill(AwaitDriver(), SIGKILL);
  AwaitDriver();
  cluster_.Output({"kill", cluster_.Query({"apps"}).at(0).at("id")});
  EXPECT_EQ(job.Wait().code, 128 + SIGTERM);
  EXPECT_EQ(States().size(), 2);
}

TEST_F(ClusterMode, StoppingTheClusterEndsTheJobForGood) {
  Process job = SubmitThere({"--supervise", "--conf", "spark.minispark.executorWait=300ms"},
                            {"driver_held", gates_.path()});
  const pid_t driver = AwaitDriver();
  cluster_.Stop();
  EXPECT_THAT(job.Wait().err, HasSubstr("Lost the master"));
  EXPECT_FALSE(IsAlive(driver));
  EXPECT_THAT(NamesIn(cluster_.state_dir() + "/submissions"), testing::IsEmpty());
  cluster_.Start();
}

TEST_F(ClusterMode, WrongUsesAreNamed) {
  EXPECT_THAT(cluster_.Run({"submit", "--supervise", kScenarios}),
              Refuses(1, "needs --deploy-mode cluster"));
  EXPECT_THAT(cluster_.Run({"submit", "--deploy-mode", "yarn", kScenarios}), Refuses(2, "yarn"));
  EXPECT_THAT(SubmitThere({"--master", "local"}, {}).Wait(), Refuses(1, "needs a cluster"));
  EXPECT_THAT(cluster_.Run({"submit", "--deploy-mode", "cluster", dir_ / "absent"}),
              Refuses(1, dir_ / "absent"));
}

}  // namespace
}  // namespace minispark::test
