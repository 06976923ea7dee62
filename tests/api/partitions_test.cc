// Narrow operations that go by partitions and by places in them.
#include <cmath>
#include <set>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Parts = std::vector<Longs>;

TEST(RangeTest, StepsEitherWayAndToTheExtremes) {
  EXPECT_EQ(sc().Range(5).Collect(), Upto(5));
  EXPECT_THAT(sc().Range(1, 8, 3, 5).Collect(), ElementsAre(1, 4, 7));
  EXPECT_THAT(sc().Range(4, -2, -3).Collect(), ElementsAre(4, 1));
  EXPECT_THAT(sc().Range(4, 4).Collect(), IsEmpty());
  EXPECT_THAT(sc().Range(4, 0).Collect(), IsEmpty());
  EXPECT_THAT(sc().Range(INT64_MIN, INT64_MAX, INT64_MAX, 2).Collect(),
              ElementsAre(INT64_MIN, -1, INT64_MAX - 1));
  EXPECT_THAT(sc().Range(INT64_MIN, INT64_MAX, 1, 3).Take(2),
              ElementsAre(INT64_MIN, INT64_MIN + 1));
  EXPECT_THAT(ErrorOf([] { sc().Range(0, 1, 0); }), HasSubstr("Range needs a step"));
}

TEST(GlomTest, GivesARowForEachPartitionEvenIfEmpty) {
  EXPECT_EQ(Numbers(5, 2).Glom().Collect(), (Parts{{0, 1}, {2, 3, 4}}));
  EXPECT_EQ(Numbers(0, 2).Glom().Collect(), (Parts{{}, {}}));
}

TEST(MapPartitionsWithIndexTest, ReturnsARangeOrEmits) {
  const auto returned = Numbers(5, 2).MapPartitionsWithIndex([](int index, Rows<int64_t>& rows) {
    return Longs{index, std::distance(rows.begin(), rows.end())};
  });
  EXPECT_THAT(returned.Collect(), ElementsAre(0, 2, 1, 3));
  const auto emitted =
      Numbers(4, 2).MapPartitionsWithIndex([](int index, Rows<int64_t>& rows, Emit<int64_t> emit) {
        for (const int64_t row : rows) emit(100 * index + row);
      });
  EXPECT_THAT(emitted.Collect(), ElementsAre(0, 1, 102, 103));
}

TEST(MapPartitionsWithIndexTest, StreamsAnEndlessPartition) {
  const auto first = Numbers(INT64_MAX, 1).MapPartitionsWithIndex([](int, Rows<int64_t>& rows) {
    return std::optional(*rows.begin());
  });
  EXPECT_THAT(first.Collect(), ElementsAre(0));
}

TEST(UnionTest, LaysPartitionsEndToEndAndKeepsRepeats) {
  const auto two = Numbers(2, 2);
  EXPECT_EQ(two.Union(Numbers(0, 1)).Union(two).Glom().Collect(), (Parts{{0}, {1}, {}, {0}, {1}}));
  EXPECT_THAT(sc().Union(std::vector{two, Numbers(3, 1), two}).Collect(),
              ElementsAre(0, 1, 0, 1, 2, 0, 1));
  EXPECT_THAT(ErrorOf([] { sc().Union(std::vector<Rdd<int64_t>>()); }), HasSubstr("Union needs"));
}

TEST(CoalesceTest, JoinsNeighboursWithoutAShuffle) {
  const auto fewer = Numbers(6, 6).Coalesce(2);
  EXPECT_EQ(fewer.Glom().Collect(), (Parts{{0, 1, 2}, {3, 4, 5}}));
  EXPECT_EQ(ShufflesIn(fewer.ToDebugString()), 0);
  EXPECT_EQ(Numbers(6, 2).Coalesce(5).NumPartitions(), 2);
  EXPECT_THAT(ErrorOf([] { Numbers(6, 2).Coalesce(0); }), HasSubstr("Coalesce needs"));
}

TEST(RepartitionTest, AlwaysShufflesAndEvensOut) {
  EXPECT_EQ(ShufflesIn(Numbers(6, 2).Repartition(2).ToDebugString()), 1);
  const auto even = Numbers(1000, 1).Union(Numbers(0, 2)).Repartition(4);
  EXPECT_THAT(even.Glom().Collect(), AllOf(SizeIs(4), Each(SizeIs(250))));
  EXPECT_EQ(SortedRows(even), Upto(1000));
  EXPECT_EQ(Numbers(0, 2).Repartition(3).Glom().Collect(), Parts(3));
  EXPECT_THAT(ErrorOf([] { Numbers(6, 2).Repartition(-1); }), HasSubstr("Repartition needs"));
}

TEST(SampleTest, WithoutReplacementKeepsAFractionInOrder) {
  const auto numbers = Numbers(20'000, 3);
  const Longs sample = numbers.Sample(false, 0.25, 7).Collect();
  EXPECT_NEAR(sample.size(), 5000, 300);
  EXPECT_EQ(std::ranges::adjacent_find(sample, std::greater_equal()), sample.end());
  EXPECT_TRUE(numbers.Sample(false, 0.25, 7).Collect() == sample);
  EXPECT_FALSE(numbers.Sample(false, 0.25, 8).Collect() == sample);
  EXPECT_EQ(numbers.Sample(false, 0).Count(), 0);
  EXPECT_EQ(numbers.Sample(false, 1).Count(), 20'000);
  const auto unseeded = numbers.Sample(false, 0.5);
  EXPECT_TRUE(unseeded.Collect() == unseeded.Collect());
}

TEST(SampleTest, WithReplacementIsPoisson) {
  const Longs sample = Numbers(10'000, 3).Sample(true, 2, 7).Collect();
  EXPECT_NEAR(sample.size(), 20'000, 700);
  EXPECT_NEAR(std::set(sample.begin(), sample.end()).size(), 10'000 * (1 - std::exp(-2)), 200);
  EXPECT_EQ(Numbers(100, 3).Sample(true, 0).Count(), 0);
}

TEST(SampleTest, BadFractionsFailByName) {
  for (const double fraction : {-0.1, 1.1, std::nan("")})
    EXPECT_THAT(ErrorOf([&] { Numbers(1, 1).Sample(false, fraction); }), HasSubstr("Sample needs"));
}

TEST(RandomSplitTest, EachRowGoesToOneSplitByWeight) {
  const auto splits = Numbers(8000, 3).RandomSplit({1, 0, 3}, 5);
  EXPECT_NEAR(splits[0].Count(), 2000, 200);
  EXPECT_EQ(splits[1].Count(), 0);
  EXPECT_TRUE(SortedRows(sc().Union(splits)) == Upto(8000));
  for (const std::vector<double>& weights : {std::vector<double>(), {0}, {2, -1}})
    EXPECT_THAT(ErrorOf([&] { Numbers(1, 1).RandomSplit(weights); }),
                HasSubstr("RandomSplit needs"));
}

TEST(ZipTest, PairsByPlaceThoughBatchesDiffer) {
  const auto thirds = Numbers(30'000, 2).Filter([](int64_t i) { return i % 3 == 0; });
  Pairs expected;
  for (const int64_t i : Upto(10'000)) expected.emplace_back(i, 3 * i);
  EXPECT_TRUE(Numbers(10'000, 2).Zip(thirds).Collect() == expected);
  EXPECT_THAT(Numbers(10'000, 2).Zip(thirds).Take(1), ElementsAre(Pair(0, 0)));
  EXPECT_EQ(Numbers(0, 2).Zip(Numbers(0, 2)).Count(), 0);
}

TEST(ZipTest, UnequalSidesFailByName) {
  EXPECT_THAT(ErrorOf([] { Numbers(4, 2).Zip(Numbers(4, 3)); }),
              HasSubstr("Zip needs equally many partitions"));
  for (const int64_t rows : {0, 3, 5})
    EXPECT_THAT(ErrorOf([&] { Numbers(4, 1).Zip(Numbers(rows, 1)).Count(); }),
                HasSubstr("Zip needs equally many rows"));
}

TEST(ZipWithIndexTest, CountsOnOverEmptyPartitions) {
  for (const int partitions : {1, 7})
    EXPECT_EQ(RddOf({9, 8, 7}, partitions).ZipWithIndex().Collect(),
              (Pairs{{9, 0}, {8, 1}, {7, 2}}));
  EXPECT_EQ(Numbers(0, 3).ZipWithIndex().Count(), 0);
}

TEST(CartesianTest, GivesEveryPair) {
  const auto product = Numbers(2, 2).Cartesian(RddOf({5, 6}, 3));
  EXPECT_EQ(product.NumPartitions(), 6);
  EXPECT_EQ(product.Collect(), (Pairs{{0, 5}, {0, 6}, {1, 5}, {1, 6}}));
  EXPECT_EQ(Numbers(0, 2).Cartesian(Numbers(3, 1)).Count(), 0);
  EXPECT_EQ(Numbers(3, 1).Cartesian(Numbers(200'000, 1)).Count(), 600'000);
}

}  // namespace
}  // namespace minispark::test
