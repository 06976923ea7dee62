// Actions that pick rows or boil them down.
#include <cmath>
#include <set>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

std::string Append(const std::string& text, int64_t digit) { return text + std::to_string(digit); }

TEST(FirstTest, SkipsEmptyPartitions) {
  EXPECT_EQ(RddOf({7}, 20).First(), 7);
  EXPECT_FALSE(RddOf({7}, 20).IsEmpty());
  EXPECT_TRUE(RddOf({}).IsEmpty());
  EXPECT_EQ(Numbers(INT64_MAX, 2).First(), 0);
}

TEST(TopTest, GivesTheExtremesInOrder) {
  const auto rows = RddOf({3, -1, 4, 1, 5, -9, 4}, 9);
  EXPECT_THAT(rows.Top(3), ElementsAre(5, 4, 4));
  EXPECT_THAT(rows.TakeOrdered(100), ElementsAre(-9, -1, 1, 3, 4, 4, 5));
  EXPECT_THAT(rows.TakeOrdered(3, [](int64_t i) { return i * i; }), ElementsAre(-1, 1, 3));
  EXPECT_THAT(rows.Top(0), IsEmpty());
  EXPECT_THAT(rows.Top(INT64_MAX), SizeIs(7));
  EXPECT_THAT(Numbers(20'000, 2).Top(2), ElementsAre(19'999, 19'998));
  EXPECT_THAT(RddOf({}).Top(2), IsEmpty());
}

TEST(TakeSampleTest, GivesExactlyTheCount) {
  const auto rows = Numbers(1000, 4);
  const Longs sample = rows.TakeSample(false, 500, 3);
  EXPECT_THAT(std::set(sample.begin(), sample.end()), SizeIs(500));
  EXPECT_FALSE(std::ranges::is_sorted(sample));
  EXPECT_NEAR(Sorted(sample)[250], 500, 80);
  EXPECT_EQ(rows.TakeSample(false, 500, 3), sample);
  EXPECT_EQ(Sorted(rows.TakeSample(false, 2000)), Upto(1000));
  EXPECT_EQ(RddOf({4}).TakeSample(true, 5), Longs(5, 4));
  EXPECT_THAT(RddOf({}).TakeSample(true, 5), IsEmpty());
}

TEST(FoldTest, MergesInOrderAndUsesTheZeroAsSparkDoes) {
  EXPECT_EQ(RddOf({1, 2, 3, 4}, 7).Reduce(std::multiplies()), 24);
  EXPECT_EQ(RddOf({1, 2}, 3).Fold(100, std::plus()), 403);
  EXPECT_EQ(RddOf({}).Fold(0, std::plus()), 0);
  EXPECT_EQ(Numbers(4, 2).Aggregate("|", Append, std::plus()), "||01|23");
}

TEST(FoldTest, TreeAggregateAgreesAtEveryDepth) {
  for (const int depth : {1, 2, 5})
    EXPECT_EQ(Numbers(10, 17).TreeAggregate("", Append, std::plus(), depth), "0123456789");
  EXPECT_EQ(Numbers(0, 9).TreeAggregate("", Append, std::plus()), "");
  EXPECT_THAT(ErrorOf([] { Numbers(1, 1).TreeAggregate("", Append, std::plus(), 0); }),
              HasSubstr("TreeAggregate needs"));
}

TEST(FoldTest, ViewsOutliveTheReadBuffer) {
  const TempDir dir;
  std::string text = "zebra\naardvark\n";
  while (text.size() < 1'000'000) text += "middling text of some length\n";
  const auto lines = sc().TextFile(dir.Write("in", text), 2);
  EXPECT_EQ(lines.Max(), "zebra");
  EXPECT_EQ(lines.Min(), "aardvark");
  EXPECT_THAT(lines.Top(1), ElementsAre("zebra"));
}

TEST(NumbersTest, SumMinAndMax) {
  const auto rows = RddOf({3, -7, 5}, 5);
  EXPECT_EQ(rows.Sum(), 1);
  EXPECT_EQ(rows.Min(), -7);
  EXPECT_EQ(rows.Max(), 5);
  EXPECT_EQ(RddOf({}).Sum(), 0);
  EXPECT_EQ(sc().Parallelize(std::vector{INT32_MAX, INT32_MAX}, 1).Sum(), 2 * int64_t{INT32_MAX});
  for (const int partitions : {1, 2})
    EXPECT_THAT(ErrorOf([&] { RddOf({INT64_MAX, 1}, partitions).Sum(); }), HasSubstr("64 bits"));
}

TEST(NumbersTest, StatsDoNotCancelFarFromZero) {
  constexpr int64_t kFar = 1'000'000'000;
  const Statistics stats = RddOf({kFar + 4, kFar + 7, kFar + 13, kFar + 16}, 6).Stats();
  EXPECT_EQ(stats.count, 4);
  EXPECT_EQ(stats.sum, 4 * kFar + 40);
  EXPECT_DOUBLE_EQ(stats.mean, kFar + 10);
  EXPECT_EQ(stats.min, kFar + 4);
  EXPECT_EQ(stats.max, kFar + 16);
  EXPECT_NEAR(stats.Variance(), 22.5, 1e-5);
  EXPECT_NEAR(stats.Stdev(), 4.7434, 1e-4);
  EXPECT_NEAR(stats.SampleStdev(), std::sqrt(30), 1e-5);
  const Statistics none = RddOf({}).Stats();
  EXPECT_EQ(none.count, 0);
  EXPECT_TRUE(std::isnan(none.mean) && std::isnan(none.Variance()));
}

TEST(ActionsTest, BadArgumentsAndEmptyRddsFailByName) {
  const auto none = RddOf({});
  EXPECT_THAT(ErrorOf([&] { none.First(); }), HasSubstr("First needs at least one row"));
  EXPECT_THAT(ErrorOf([&] { none.Min(); }), HasSubstr("Min needs at least one row"));
  EXPECT_THAT(ErrorOf([&] { none.Reduce(std::multiplies()); }),
              HasSubstr("Reduce needs at least one row"));
  EXPECT_THAT(ErrorOf([&] { none.Take(-1); }), HasSubstr("Take needs a count"));
  EXPECT_THAT(ErrorOf([&] { none.Top(-1); }), HasSubstr("Top needs a count"));
  EXPECT_THAT(ErrorOf([&] { none.TakeSample(true, -1); }), HasSubstr("TakeSample needs a count"));
}

TEST(ForeachTest, VisitsEveryRowAndPartition) {
  const auto total = sc().Accumulator();
  Numbers(100, 3).Foreach([total](int64_t i) { total += i; });
  EXPECT_EQ(total.Value(), 4950);
  const auto sizes = sc().ListAccumulator<int64_t>();
  Numbers(2, 3).ForeachPartition(
      [sizes](Rows<int64_t>& rows) { sizes.Add(std::distance(rows.begin(), rows.end())); });
  EXPECT_THAT(sizes.Value(), ElementsAre(0, 1, 1));
}

TEST(ToLocalIteratorTest, ComputesAPartitionWhenItIsReached) {
  const auto computed = sc().Accumulator();
  Longs seen;
  for (const int64_t row : Counted(computed, 30, 3).Union(Numbers(0, 2)).ToLocalIterator()) {
    EXPECT_EQ(computed.Value(), row / 10 * 10 + 10);
    seen.push_back(row);
  }
  EXPECT_EQ(seen, Upto(30));
}

TEST(CollectTest, AnOversizedResultNamesTheLimit) {
  ASSERT_EQ(sc().Conf("spark.driver.maxResultSize"), "100m");
  const auto megabytes = [](int partitions) {
    return Numbers(110, partitions).Map([](int64_t) { return std::string(1 << 20, 'x'); });
  };
  for (const int partitions : {1, 22})
    EXPECT_THAT(ErrorOf([&] { megabytes(partitions).Collect(); }),
                HasSubstr("spark.driver.maxResultSize"));
  auto rows = megabytes(22).ToLocalIterator();
  EXPECT_EQ(std::distance(rows.begin(), rows.end()), 110);
}

}  // namespace
}  // namespace minispark::test
