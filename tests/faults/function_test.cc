// What users' functions throw, capture, count and use as keys.

#include "tests/faults/probing_test.h"

namespace minispark::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

class FunctionTest : public ProbingTest {
 protected:
  FunctionTest() { cluster_.Start(); }
};

using S9 = FunctionTest;

TEST_F(S9, EverySpellingOfAKeyFallsIntoOneGroup) {
  const std::string groups = "200 200 200 \n";
  EXPECT_THAT(Submit({"awkward_keys", gates_.path()}).Wait(),
              Prints(groups + groups + groups + groups));
  for (const int map_stage : {1, 3, 5, 7}) EXPECT_THAT(ExecutorsOf(map_stage), SizeIs(2));
}

using U1 = FunctionTest;

TEST_F(U1, ATaskThatThrowsOnceRunsAgain) {
  EXPECT_THAT(Submit({"throw_in_task", "once"}).Wait(), Prints("6\n"));
  EXPECT_THAT(Attempts(0).at(1), ElementsAre("failed", "succeeded"));
}

TEST_F(U1, OneThatAlwaysThrowsFailsAtTheLimit) {
  EXPECT_THAT(Submit({"throw_in_task", "always"}).Wait(),
              Refuses(1, "Task 1 of stage 0 failed 4 times: std::out_of_range: no such row"));
  const Json stages = cluster_.Query({"stages", "last"});
  EXPECT_THAT(Column<std::string>(stages, "state"), ElementsAre("failed"));
  EXPECT_THAT(Column<int>(stages, "failed_attempts"), ElementsAre(4));
}

TEST_F(U1, WhatIsNoExceptionIsNamedByItsType) {
  const Outcome outcome = Submit({"throw_in_task", "struct"}, {"spark.task.maxFailures=2"}).Wait();
  EXPECT_THAT(outcome, Refuses(1, "Task 1 of stage 0 failed 2 times: The task threw a value"));
  EXPECT_THAT(outcome.err, HasSubstr("NotAnException"));
}

TEST_F(U1, ALongMessageThatIsNotUtf8IsCutAndKept) {
  const Outcome outcome = Submit({"throw_in_task", "long"}).Wait();
  EXPECT_THAT(outcome,
              Refuses(1, "Task 1 of stage 0 failed 4 times: std::out_of_range: no such row"));
  EXPECT_THAT(outcome.err, HasSubstr("[cut]"));
  EXPECT_LT(outcome.err.size(), 128 << 10);
  EXPECT_THAT(Column<std::string>(TasksThat("failed"), "error"),
              Contains(HasSubstr("no such row")).Times(4));
}

// The stage that is struck, and the kind of shuffle between the two.
class U9 : public FunctionTest, public testing::WithParamInterface<std::tuple<int, std::string>> {
 protected:
  static int stage() { return std::get<0>(GetParam()); }

  Process Start(const std::string& fault, const Lines& settings = {}) const {
    return Submit(
        {"accumulate", gates_.path(), std::to_string(stage()), std::get<1>(GetParam()), fault},
        settings);
  }

  void ExpectToCountOnce(Process& job, const std::string& first_attempt) const {
    EXPECT_THAT(job.Wait(), Prints("sum 179700, counted 600 and 600\n"));
    EXPECT_THAT(Attempts(stage()).at(5), Contains(first_attempt));
  }

  int64_t MapSuccesses() const {
    return std::ranges::count(Column<std::string>(cluster_.Tasks(1), "state"), "succeeded");
  }
};

TEST_P(U9, AKilledExecutor) {
  Process job = Start("stop");
  cluster_.KillExecutor(gate_.AwaitArrival());
  ExpectToCountOnce(job, "lost");
  EXPECT_EQ(MapSuccesses(), 6);
}

// With the worker goes map output, so some partitions succeed twice.
TEST_P(U9, AKilledWorker) {
  Process job = Start("stop");
  cluster_.KillWorkerOf(gate_.AwaitArrival());
  ExpectToCountOnce(job, "lost");
  EXPECT_GT(MapSuccesses(), 6);
}

// It is let go after the action. It may then even report a success, if it outruns its kill.
TEST_P(U9, AStragglerThatLoses) {
  Process job = Start("stop", {"spark.speculation=true"});
  ExpectToCountOnce(job, "succeeded");
  EXPECT_THAT(Attempts(stage()).at(5), ElementsAre(testing::_, "succeeded"));
}

TEST_P(U9, AnAttemptThatThrows) {
  Process job = Start("throw");
  ExpectToCountOnce(job, "failed");
}

INSTANTIATE_TEST_SUITE_P(
    , U9, testing::Combine(testing::Values(1, 2), testing::Values("repartition", "sort")),
    [](const auto& each) {
      return (std::get<0>(each.param) == 1 ? "before_" : "after_") + std::get<1>(each.param);
    });

// Captured pointers, references and strings do not compile: see tests/compile_errors.
using U11 = FunctionTest;

TEST_F(U11, FunctionsAndBoundTextReachAnotherAddressSpace) {
  if (Contents("/proc/sys/kernel/randomize_va_space") == "0\n") {
    GTEST_SKIP() << "Address randomisation is off on this host.";
  }
  EXPECT_THAT(Submit({"ship_values"}).Wait(),
              Prints("moved\na text too long to lie within its string|a text\n"));
}

TEST_F(U11, AnAddressThatPassesTheCompilerIsRefusedBeforeAnyTask) {
#if !__has_builtin(__builtin_clear_padding)
  GTEST_SKIP() << "The check needs a compiler that can clear a function's padding, as GCC can.";
#endif
  for (const char* where : {"heap", "stack"}) {
    EXPECT_THAT(Submit({"capture_address", where}).Wait(), Refuses(1, "captures an address"));
    EXPECT_THAT(AllTasks(), IsEmpty());
  }
}

}  // namespace
}  // namespace minispark::test
