#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(PipeTest, RowsGoThroughTheCommandAsLines) {
  Lines expected;
  for (const int64_t i : Upto(100'000)) expected.push_back(std::to_string(i));
  EXPECT_TRUE(Numbers(100'000, 2).Pipe("cat").Collect() == expected);
}

TEST(PipeTest, RunsOnceForEachPartitionEvenIfEmpty) {
  EXPECT_THAT(Numbers(5, 2).Union(Numbers(0, 1)).Pipe("wc -l").Collect(),
              ElementsAre("2", "3", "0"));
}

TEST(PipeTest, EitherSideMayStopReading) {
  EXPECT_THAT(Numbers(500'000, 1).Pipe("head -1").Collect(), ElementsAre("0"));
  EXPECT_THAT(Numbers(1, 1).Pipe("yes").Take(2), ElementsAre("y", "y"));
}

TEST(PipeTest, KeepsEmptyLinesAndAnUnfinishedOne) {
  EXPECT_THAT(Numbers(0, 1).Pipe(R"(printf 'a\r\n\nb')").Collect(), ElementsAre("a", "", "b"));
}

TEST(PipeTest, AddsToTheEnvironment) {
  EXPECT_THAT(
      Numbers(0, 1).Pipe("echo \"$GREETING\" ${PATH:+kept}", {{"GREETING", "a b"}}).Collect(),
      ElementsAre("a b kept"));
}

TEST(PipeTest, AFailingCommandFailsTheJobWithItsLastWords) {
  EXPECT_THAT(ErrorOf([] { Numbers(3, 1).Pipe("echo oops | tr a-z A-Z >&2; exit 3").Collect(); }),
              AllOf(HasSubstr("The command 'echo oops"), HasSubstr("3: OOPS")));
  EXPECT_THAT(ErrorOf([] { Numbers(3, 1).Pipe("no-such-program").Collect(); }),
              HasSubstr("not found"));
}

}  // namespace
}  // namespace minispark::test
