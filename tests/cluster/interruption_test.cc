// What happens to a job that is struck, or kept waiting, in mid-run.

#include <csignal>

#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// Each test begins with the map stage done, and a reduce task held at the gate.
class InterruptionTest : public testing::Test {
 protected:
  void SetUp() override { gate_.AwaitArrival(); }

  Process StartJob() const {
    cluster_.Start();
    return cluster_.Launch({"submit", kScenarios, "gated_sum", gate_dir_.path(), dir_ / "out"});
  }

  void ExpectTheRightAnswer() {
    const Outcome outcome = job_.Wait();
    ASSERT_EQ(outcome.code, 0) << outcome;
    EXPECT_THAT(
        LinesOfParts(dir_ / "out"),
        testing::UnorderedElementsAre("(0,124500)", "(1,124750)", "(2,125000)", "(3,125250)"));
  }

  void ExpectNoOutputAndFreeCores() const {
    EXPECT_THAT(NamesIn(dir_.path()), IsEmpty());
    EXPECT_THAT(Column<std::string>(cluster_.Query({"apps"}), "state"), ElementsAre("killed"));
    WaitUntil("the cores are free", [this] {
      return Sum(cluster_.Query({"cluster", "status"}).at("workers"), "free_cores") == 2;
    });
  }

  const TempDir dir_;
  const TempDir gate_dir_;
  const Gate gate_{gate_dir_.path()};
  const Cluster cluster_;
  Process job_ = StartJob();
};

TEST_F(InterruptionTest, TheKillCommandEndsTheJob) {
  EXPECT_THAT(cluster_.Output({"kill", "last"}), HasSubstr("Killed"));
  EXPECT_THAT(job_.Wait(), Refuses(128 + SIGTERM, "was killed"));
  ExpectNoOutputAndFreeCores();
  EXPECT_THAT(cluster_.Run({"kill", "last"}), Refuses(1, "is not running"));
}

TEST_F(InterruptionTest, CtrlCEndsTheJob) {
  job_.Signal(SIGINT);
  EXPECT_THAT(job_.Wait(), Refuses(128 + SIGINT, "was interrupted"));
  ExpectNoOutputAndFreeCores();
}

TEST_F(InterruptionTest, StoppingTheClusterFailsTheJob) {
  cluster_.Stop();
  EXPECT_THAT(job_.Wait(), Refuses(1, "Lost the master"));
  EXPECT_THAT(NamesIn(dir_.path()), IsEmpty());
}

TEST_F(InterruptionTest, ASecondApplicationWaitsItsTurn) {
  Process second = cluster_.Launch({"submit", kScenarios, "share"});
  WaitUntil("it says that it waits",
            [&] { return second.err().find("waiting for cores") != std::string::npos; });
  EXPECT_THAT(Column<std::string>(cluster_.Query({"cluster", "status"}).at("apps"), "state"),
              ElementsAre("running", "queued"));
  gate_.Open();
  ExpectTheRightAnswer();
  const Outcome outcome = second.Wait();
  EXPECT_EQ(outcome.code, 0) << outcome;
  EXPECT_EQ(outcome.out, "48\n");
}

TEST_F(InterruptionTest, LogsFollowsUntilTheJobEnds) {
  Process logs = cluster_.Launch({"logs", "last", "--follow"});
  WaitUntil("the log shows the running stage",
            [&] { return logs.out().find("Stage 1 started") != std::string::npos; });
  gate_.Open();
  EXPECT_THAT(logs.Wait().out, HasSubstr("Application succeeded"));
  ExpectTheRightAnswer();
}

}  // namespace
}  // namespace minispark::test
