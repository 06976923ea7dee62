#include "tests/api/fixture.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// 0 to 99 in ten partitions, of which those from `first_bad` on throw.
Rdd<int> BadFromPartition(int first_bad) {
  return sc().Parallelize(Iota(100), 10).Map([first_bad](int i) {
    return i / 10 >= first_bad ? throw std::runtime_error("a bad row") : i;
  });
}

// Partition 1 throws in its first attempts, after it has given many rows.
Rdd<int> Flaky(int failures) {
  return sc().Parallelize(Iota(30'000), 3).Map([failures](int i) {
    return i == 19'999 && CurrentTask().attempt < failures ? throw std::runtime_error("flaky") : i;
  });
}

TEST(ActionsTest, CountsRows) {
  EXPECT_EQ(sc().Parallelize(Iota(12'345), 7).Count(), 12'345);
  EXPECT_EQ(sc().Parallelize(Iota(0), 2).Count(), 0);
}

TEST(ActionsTest, TakeGivesTheFirstRows) {
  const auto numbers = sc().Parallelize(Iota(20), 50);
  for (const int count : {0, 1, 7, 20, 21})
    EXPECT_EQ(numbers.Take(count), Iota(std::min(count, 20)));
}

TEST(ActionsTest, TakeComputesFewPartitions) {
  EXPECT_THAT(BadFromPartition(0).Take(0), IsEmpty());
  EXPECT_EQ(BadFromPartition(1).Take(10), Iota(10));
  EXPECT_EQ(BadFromPartition(3).Take(15), Iota(15));
  EXPECT_THAT(ErrorOf([] { BadFromPartition(1).Take(11); }), HasSubstr("a bad row"));
}

TEST(ActionsTest, NothingRunsBeforeAnAction) {
  const auto sorted = BadFromPartition(0).SortBy([](int i) { return i; });
  EXPECT_EQ(sorted.NumPartitions(), 10);
  EXPECT_THAT(ErrorOf([&] { sorted.Count(); }), HasSubstr("a bad row"));
}

TEST(RetryTest, OnlyTheAttemptThatSucceedsCounts) {
  EXPECT_TRUE(Flaky(3).Collect() == Iota(30'000));
  EXPECT_TRUE(Flaky(1).SortBy([](int i) { return i; }).Collect() == Iota(30'000));
}

TEST(RetryTest, TheFourthFailureEndsTheJobButNotTheApplication) {
  EXPECT_THAT(ErrorOf([] { Flaky(4).Count(); }),
              AllOf(HasSubstr("Task 1 of stage"), HasSubstr("failed 4 times"),
                    HasSubstr("std::runtime_error: flaky")));
  EXPECT_EQ(Flaky(0).Count(), 30'000);
}

TEST(SaveAsTextFileTest, WritesAFileForEachPartitionAndAMarker) {
  const TempDir dir;
  sc().Parallelize({std::pair(1, 0.5), std::pair(-2, 3.0)}, 3).SaveAsTextFile(dir / "new/out");
  EXPECT_THAT(NamesIn(dir / "new"), ElementsAre("out"));
  EXPECT_THAT(NamesIn(dir / "new/out"),
              ElementsAre("_SUCCESS", "part-00000", "part-00001", "part-00002"));
  EXPECT_EQ(Contents(dir / "new/out/part-00000"), "");
  EXPECT_EQ(Contents(dir / "new/out/part-00001"), "(1,0.5)\n");
  EXPECT_EQ(Contents(dir / "new/out/part-00002"), "(-2,3)\n");
}

TEST(SaveAsTextFileTest, CompressedOutputReadsBack) {
  const TempDir dir;
  sc().Parallelize(Iota(3), 2).SaveAsTextFile(dir / "out", Compression::kGzip);
  EXPECT_THAT(NamesIn(dir / "out"), ElementsAre("_SUCCESS", "part-00000.gz", "part-00001.gz"));
  EXPECT_THAT(sc().TextFile(dir / "out").Collect(), ElementsAre("0", "1", "2"));
}

TEST(SaveAsTextFileTest, NeverWritesIntoAnExistingFolder) {
  const TempDir dir;
  dir.Write("out/mine", "precious");
  EXPECT_THAT(ErrorOf([&] { sc().Parallelize(Iota(3)).SaveAsTextFile(dir / "out"); }),
              HasSubstr(dir / "out already exists"));
  EXPECT_THAT(NamesIn(dir / "out"), ElementsAre("mine"));
}

TEST(SaveAsTextFileTest, AFailedJobLeavesNothing) {
  const TempDir dir;
  EXPECT_THAT(ErrorOf([&] { BadFromPartition(9).SaveAsTextFile(dir / "out"); }),
              HasSubstr("a bad row"));
  EXPECT_THAT(NamesIn(dir.path()), IsEmpty());
}

TEST(SaveAsTextFileTest, AFailedAttemptLeavesNoRows) {
  const TempDir dir;
  Flaky(2).SaveAsTextFile(dir / "out");
  Lines expected;
  for (const int i : Iota(30'000)) expected.push_back(std::to_string(i));
  EXPECT_TRUE(LinesOfParts(dir / "out") == expected);
  EXPECT_EQ(NamesIn(dir / "out").size(), 4);
}

}  // namespace
}  // namespace minispark::test
