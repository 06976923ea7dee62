// Checkpoints, and lineages long enough to want them.
#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::SizeIs;

class CheckpointTest : public testing::Test {
 protected:
  CheckpointTest() { sc().SetCheckpointDir(dir_.path()); }

 private:
  const TempDir dir_;
};

TEST_F(CheckpointTest, ComputesOnceAndCutsTheLineage) {
  const auto computed = sc().Accumulator();
  const auto rows = Counted(computed, 100, 3);
  const auto derived_before = rows.Coalesce(1);
  EXPECT_FALSE(rows.CheckpointPath());
  rows.Checkpoint().Checkpoint();
  EXPECT_EQ(rows.Collect(), Upto(100));
  EXPECT_EQ(derived_before.Collect(), Upto(100));
  EXPECT_EQ(computed.Value(), 100);
  EXPECT_EQ(rows.NumPartitions(), 3);
  EXPECT_THAT(derived_before.ToDebugString(),
              AllOf(HasSubstr(rows.CheckpointPath().value()), Not(HasSubstr("Range"))));
}

TEST_F(CheckpointTest, KeepsThePartitioner) {
  for (const auto& placed : {Keyed(100, 100, 2).PartitionBy(3), Keyed(100, 100, 2).SortByKey()}) {
    const auto joined = placed.Checkpoint().Join(Keyed(100, 100, 2));
    EXPECT_EQ(ShufflesIn(joined.ToDebugString()), 1);
    EXPECT_EQ(SortedRows(joined.Keys()), Upto(100));
  }
}

TEST_F(CheckpointTest, AShuffleThatWasPlannedBeforeStaysRight) {
  const auto sums = Keyed(100, 10, 3).ReduceByKey(std::plus(), 2);
  const auto ran = sums.PartitionBy(5);
  const auto not_run = sums.SortByKey();
  const Pairs expected = SortedRows(ran);
  ASSERT_THAT(expected, SizeIs(10));
  sums.Checkpoint();
  EXPECT_EQ(SortedRows(ran), expected);
  EXPECT_EQ(not_run.Collect(), expected);
}

TEST_F(CheckpointTest, ANamedOneOpensAndIsNeverReplaced) {
  Numbers(10, 2).Checkpoint("ten");
  EXPECT_THAT(ErrorOf([] { Numbers(5, 2).Checkpoint("ten"); }), HasSubstr("already exists"));
  EXPECT_EQ(sc().OpenCheckpoint<int64_t>("ten").Collect(), Upto(10));
  EXPECT_THAT(ErrorOf([] { sc().OpenCheckpoint<int64_t>("eleven"); }), HasSubstr("eleven"));
  EXPECT_THAT(ErrorOf([] { Numbers(1, 1).Checkpoint("a/b"); }), HasSubstr("cannot name"));
}

TEST(LineageTest, TenThousandNarrowSteps) {
  auto rows = Numbers(3, 2);
  for (int step = 0; step < 10'000; ++step) rows = rows.Map([](int64_t i) { return i + 1; });
  EXPECT_THAT(rows.Collect(), ElementsAre(10'000, 10'001, 10'002));
  EXPECT_THAT(rows.Zip(rows).Take(1), ElementsAre(Pair(10'000, 10'000)));
  EXPECT_THAT(rows.ToDebugString(), HasSubstr("Range"));
}

TEST(LineageTest, TenThousandUnionsAndHundredsOfShuffles) {
  auto rows = Numbers(1, 1);
  for (int step = 0; step < 10'000; ++step) rows = rows.Union(Numbers(1, 1)).Coalesce(1);
  for (int step = 0; step < 200; ++step) rows = rows.Repartition(1);
  EXPECT_EQ(rows.Count(), 10'001);
}

}  // namespace
}  // namespace minispark::test
