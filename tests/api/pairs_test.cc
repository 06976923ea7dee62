#include <map>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

using Maybe = std::optional<int64_t>;
constexpr std::nullopt_t kNone = std::nullopt;

template <class V>
using ByKey = std::vector<std::pair<int64_t, V>>;

Rdd<Pair> Left() { return RddOfPairs({{1, 10}, {2, 20}, {1, 11}, {3, 30}}); }
Rdd<Pair> Right() { return RddOfPairs({{4, 7}, {1, 5}, {3, 8}, {1, 6}}, 2); }
Rdd<Pair> NoPairs() { return RddOfPairs({}); }

TEST(PairsTest, KeysValuesAndTheirMaps) {
  EXPECT_THAT(Left().Keys().Collect(), ElementsAre(1, 2, 1, 3));
  EXPECT_THAT(Left().Values().Collect(), ElementsAre(10, 20, 11, 30));
  EXPECT_EQ(Keyed(3, 2, 2).Collect(), (Pairs{{0, 0}, {1, 1}, {0, 2}}));
  EXPECT_EQ(Keyed(3, 2, 2).MapValues(std::negate()).Collect(), (Pairs{{0, 0}, {1, -1}, {0, -2}}));
  EXPECT_EQ(Keyed(3, 2, 2).FlatMapValues(Upto).Collect(), (Pairs{{1, 0}, {0, 0}, {0, 1}}));
}

TEST(PairsTest, FoldAggregateAndCombineSeeValuesInOrder) {
  EXPECT_EQ(SortedRows(Left().FoldByKey(1, std::multiplies())),
            (Pairs{{1, 110}, {2, 20}, {3, 30}}));
  const auto add = [](Longs& list, int64_t value) { list.push_back(value); };
  const auto merge = [](Longs& list, const Longs& more) {
    list.insert(list.end(), more.begin(), more.end());
  };
  const ByKey<Longs> expected = {{0, {0, 2, 4, 6}}, {1, {1, 3, 5}}};
  for (const auto& input : {Keyed(7, 2, 3), Keyed(7, 2, 3).PartitionBy(2)}) {
    EXPECT_EQ(SortedRows(input.AggregateByKey(Longs(), add, merge)), expected);
    EXPECT_EQ(
        SortedRows(input.CombineByKey([](int64_t value) { return Longs{value}; }, add, merge)),
        expected);
  }
  EXPECT_THAT(NoPairs().AggregateByKey(Longs(), add, merge).Collect(), IsEmpty());
}

TEST(GroupTest, ValuesComeInTheOrderOfTheInput) {
  EXPECT_EQ(Left().GroupByKey(1).Collect(), (ByKey<Longs>{{1, {10, 11}}, {2, {20}}, {3, {30}}}));
  EXPECT_EQ(SortedRows(Numbers(5, 4).GroupBy([](int64_t i) { return i % 2; })),
            (ByKey<Longs>{{0, {0, 2, 4}}, {1, {1, 3}}}));
  EXPECT_THAT(NoPairs().GroupByKey().Collect(), IsEmpty());
}

TEST(GroupTest, AGroupSurvivesCachesShufflesAndFiles) {
  const ByKey<Longs> expected = Keyed(5000, 50, 3).GroupByKey(2).Collect();
  ASSERT_THAT(expected, SizeIs(50));
  for (const auto level :
       {StorageLevel::kMemoryOnly, StorageLevel::kMemoryOnlySer, StorageLevel::kDiskOnly}) {
    const auto groups = Keyed(5000, 50, 3).GroupByKey(2).Persist(level);
    EXPECT_EQ(groups.Collect(), expected);
    Keyed(5000, 7, 3).GroupByKey(2).Collect();
    EXPECT_EQ(groups.Collect(), expected);
  }
  EXPECT_EQ(Keyed(5000, 50, 3).GroupByKey(2).SortByKey().Collect(), Sorted(expected));
  const TempDir dir;
  Left().GroupByKey(1).SaveAsTextFile(dir / "out");
  EXPECT_THAT(LinesOfParts(dir / "out"), ElementsAre("(1,[10,11])", "(2,[20])", "(3,[30])"));
}

TEST(CoGroupTest, OfTwoAndOfThree) {
  EXPECT_EQ(SortedRows(Left().CoGroup(Right())),
            (ByKey<std::pair<Longs, Longs>>{
                {1, {{10, 11}, {5, 6}}}, {2, {{20}, {}}}, {3, {{30}, {8}}}, {4, {{}, {7}}}}));
  using Three = std::tuple<Longs, Longs, Longs>;
  EXPECT_EQ(SortedRows(Keyed(2, 2, 1).CoGroup(std::tuple(NoPairs(), RddOfPairs({{1, 5}, {2, 6}})))),
            (ByKey<Three>{{0, Three({0}, Longs(), Longs())},
                          {1, Three({1}, Longs(), {5})},
                          {2, Three(Longs(), Longs(), {6})}}));
}

TEST(JoinTest, RowsComeInTheLeftsOrderAndLonelyRightsLast) {
  EXPECT_EQ(Left().Join(Right(), 1).Collect(),
            (ByKey<Pair>{{1, {10, 5}}, {1, {10, 6}}, {1, {11, 5}}, {1, {11, 6}}, {3, {30, 8}}}));
  const auto left = RddOfPairs({{2, 20}, {1, 10}});
  const auto right = RddOfPairs({{4, 7}, {1, 5}, {3, 8}, {4, 9}});
  EXPECT_EQ(left.LeftOuterJoin(right, 1).Collect(),
            (ByKey<std::pair<int64_t, Maybe>>{{2, {20, kNone}}, {1, {10, 5}}}));
  EXPECT_EQ(left.RightOuterJoin(right, 1).Collect(),
            (ByKey<std::pair<Maybe, int64_t>>{
                {1, {10, 5}}, {4, {kNone, 7}}, {4, {kNone, 9}}, {3, {kNone, 8}}}));
  EXPECT_EQ(
      left.FullOuterJoin(right, 1).Collect(),
      (ByKey<std::pair<Maybe, Maybe>>{
          {2, {20, kNone}}, {1, {10, 5}}, {4, {kNone, 7}}, {4, {kNone, 9}}, {3, {kNone, 8}}}));
}

TEST(JoinTest, AnEmptySide) {
  EXPECT_THAT(Left().Join(NoPairs()).Collect(), IsEmpty());
  EXPECT_THAT(NoPairs().Join(Left()).Collect(), IsEmpty());
  EXPECT_THAT(Left().FullOuterJoin(NoPairs()).Collect(), SizeIs(4));
  EXPECT_THAT(NoPairs().FullOuterJoin(Left()).Collect(), SizeIs(4));
}

TEST(SetsTest, DistinctIntersectionAndSubtract) {
  const auto rows = RddOf({3, 1, 2, 1, 3, 4, 4});
  const auto others = RddOf({3, 3, 5, 2}, 2);
  EXPECT_THAT(SortedRows(rows.Distinct()), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(SortedRows(rows.Intersection(others)), ElementsAre(2, 3));
  EXPECT_THAT(SortedRows(rows.Subtract(others)), ElementsAre(1, 1, 4, 4));
  EXPECT_THAT(rows.Intersection(RddOf({})).Collect(), IsEmpty());
  EXPECT_THAT(rows.Subtract(RddOf({})).Collect(), SizeIs(7));
  EXPECT_EQ(SortedRows(Left().SubtractByKey(RddOfPairs({{2, 0}, {9, 0}}))),
            (Pairs{{1, 10}, {1, 11}, {3, 30}}));
}

TEST(SortByKeyTest, IsStableEitherWay) {
  EXPECT_EQ(Left().SortByKey().Collect(), (Pairs{{1, 10}, {1, 11}, {2, 20}, {3, 30}}));
  EXPECT_EQ(Left().SortByKey(kDescending, 9).Collect(),
            (Pairs{{3, 30}, {2, 20}, {1, 10}, {1, 11}}));
  EXPECT_THAT(NoPairs().SortByKey().Collect(), IsEmpty());
}

TEST(PairsTest, CountsByKeyAndByValue) {
  using Counts = std::map<int64_t, int64_t>;
  EXPECT_EQ(Left().CountByKey(), (Counts{{1, 2}, {2, 1}, {3, 1}}));
  EXPECT_EQ(RddOf({-1, 5, -1}).CountByValue(), (Counts{{-1, 2}, {5, 1}}));
  EXPECT_THAT(NoPairs().CountByKey(), IsEmpty());
}

}  // namespace
}  // namespace minispark::test
