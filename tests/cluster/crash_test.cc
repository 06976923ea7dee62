#include <csignal>

#include "tests/cluster/harness/cluster.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Way {
  friend std::ostream& operator<<(std::ostream& out, const Way& way) { return out << way.name; }

  std::string name;
  int signal;
  std::string cause;
};

// Where the scenario crashes in that way.
std::string SourceLine(const Way& way) {
  const Lines lines = PlainLines(Contents(MINISPARK_SOURCE_DIR "/tests/cluster/job/crashes.cc"));
  const auto line = std::ranges::find_if(
      lines, [&](const std::string& each) { return each.ends_with("// " + way.name); });
  return "crashes.cc:" + std::to_string(line - lines.begin() + 1) + ")";
}

class CrashTest : public testing::TestWithParam<Way> {
 protected:
  static auto Reports(const std::string& place) {
    return AllOf(HasSubstr(GetParam().cause), HasSubstr(place), HasSubstr(SourceLine(GetParam())));
  }

  std::string LogOfTask(const char* task) const {
    return cluster_.Output({"logs", "last", "--stage", "0", "--task", task});
  }

  const Cluster cluster_;
};

INSTANTIATE_TEST_SUITE_P(By, CrashTest,
                         testing::Values(Way{"segv", SIGSEGV, "SIGSEGV (bad address 0x10)"},
                                         Way{"call", SIGSEGV, "SIGSEGV (bad address 0x0)"},
                                         Way{"abort", SIGABRT, "SIGABRT (Aborted)"},
                                         Way{"overflow", SIGSEGV, "SIGSEGV (stack overflow)"},
                                         Way{"thread", SIGABRT,
                                             "SIGABRT (uncaught exception: no luck)"}),
                         testing::PrintToStringParamName());

TEST_P(CrashTest, OfAnExecutorIsToldOnceOnTheTerminalAndEachTimeInTheLog) {
  cluster_.Start();
  const Outcome outcome = cluster_.Run(
      {"submit", "--conf", "spark.task.maxFailures=2", kScenarios, "crash", GetParam().name});
  EXPECT_EQ(outcome.code, 1);
  EXPECT_THAT(outcome.err, Reports("stage 0, task 1, attempt 0\n"));
  EXPECT_THAT(outcome.err, HasSubstr("crashed: SIG"));
  EXPECT_EQ(outcome.err.find("crashed: SIG"), outcome.err.rfind("crashed: SIG")) << outcome;
  EXPECT_THAT(LogOfTask("1"), Reports("attempt 1] " + GetParam().cause));
  EXPECT_THAT(LogOfTask("0"), Not(HasSubstr(GetParam().cause)));
}

TEST_P(CrashTest, OfAnEmbeddedTaskEndsTheDriverByItsSignal) {
  const Outcome outcome =
      cluster_.Run({"submit", "--master", "local", kScenarios, "crash", GetParam().name});
  EXPECT_EQ(outcome.code, -GetParam().signal);
  EXPECT_THAT(outcome.err, Reports("stage 0, task 1, attempt 0\n"));
  EXPECT_THAT(cluster_.Output({"logs", "last", "--stage", "0"}),
              Reports("task 1, attempt 0] " + GetParam().cause));
  // The next application clears the scratch files away.
  cluster_.Output({"submit", "--master", "local", kScenarios, "exit", "0"});
}

TEST_P(CrashTest, OfTheDriversOwnCodeIsReportedToo) {
  cluster_.Start(/*workers=*/1);
  const Outcome outcome = cluster_.Run({"submit", kScenarios, "crash_driver", GetParam().name});
  EXPECT_EQ(outcome.code, -GetParam().signal);
  EXPECT_THAT(outcome.err, Reports("minispark: The driver crashed: "));
  EXPECT_THAT(cluster_.Output({"logs", "last"}), Reports("[driver] " + GetParam().cause));
}

TEST(RecoveredCrashTest, IsToldThoughTheJobSucceeds) {
  const Cluster cluster;
  cluster.Start(/*workers=*/1);
  const Outcome outcome = cluster.Run({"submit", kScenarios, "crash_once", "segv"});
  EXPECT_THAT(outcome, Prints("1\n"));
  EXPECT_THAT(outcome.err, testing::StartsWith("minispark: Executor 0 crashed: SIGSEGV"));
}

}  // namespace
}  // namespace minispark::test
