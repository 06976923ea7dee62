// Which keys and rows are equal.
#include <cmath>
#include <map>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;
using testing::UnorderedElementsAre;

struct Place {
  std::string city;
  double height;
};

void ExpectKeysMeet(const Longs& keys) {
  Pairs once;
  for (const int64_t key : keys) once.emplace_back(key, 1);
  const auto rows = RddOfPairs(once);
  Pairs twice = Sorted(once);
  for (Pair& row : twice) row.second = 2;
  const auto doubled = rows.Union(rows);
  EXPECT_TRUE(doubled.ReduceByKey(std::plus(), 1).Collect() == twice);
  EXPECT_TRUE(SortedRows(doubled.ReduceByKey(std::plus(), 3)) == twice);
  EXPECT_TRUE(doubled.GroupByKey(1)
                  .MapValues([](Group<int64_t> group) -> int64_t { return std::ssize(group); })
                  .Collect() == twice);
  EXPECT_TRUE(rows.Join(rows, 1).Keys().Collect() == keys);
  EXPECT_THAT(rows.Join(RddOfPairs({{77'777'777, 0}}), 1).Collect(), IsEmpty());
  EXPECT_THAT(RddOfPairs({{77'777'777, 0}}).Join(rows, 1).Collect(), IsEmpty());
}

TEST(KeysTest, IntegersOfEverySpread) {
  // A table marks its empty slots with this one.
  constexpr auto kMarker = static_cast<int64_t>(0x8E3779B97F4A7C15);
  ExpectKeysMeet({kMarker});
  ExpectKeysMeet({0, INT64_MAX, -1, kMarker, INT64_MIN, 1});
  for (const auto& [first, step] : Pairs{{-2500, 1},
                                         {2500, -3},
                                         {kMarker - 2500, 1},
                                         {INT64_MAX, -1},
                                         {INT64_MIN, 1},
                                         {0, int64_t{1} << 40}}) {
    SCOPED_TRACE(testing::Message() << "from " << first << " by " << step);
    Longs keys;
    for (const int64_t i : Upto(5000)) keys.push_back(first + i * step);
    ExpectKeysMeet(keys);
  }
  Longs dense_then_not = Upto(3000);
  dense_then_not.insert(dense_then_not.end(), {kMarker, int64_t{1} << 50});
  ExpectKeysMeet(dense_then_not);
}

TEST(KeysTest, AllNansAreOneKeyAndSoAreBothZeros) {
  const double nan = std::nan("");
  const auto rows = sc().Parallelize({nan, 0.0, -nan, -0.0, 1.5, std::nan("7")}, 3);
  const auto counts = rows.CountByValue();
  EXPECT_THAT(counts, SizeIs(3));
  EXPECT_EQ(counts.at(nan), 3);
  EXPECT_EQ(counts.at(0.0), 2);
  EXPECT_TRUE(std::isnan(rows.Max()));
  EXPECT_EQ(rows.Min(), 0);
  const auto indexed = rows.ZipWithIndex().PartitionBy(5);
  EXPECT_THAT(indexed.Lookup(-0.0), ElementsAre(1, 3));
  EXPECT_THAT(indexed.Lookup(nan), ElementsAre(0, 2, 5));
}

TEST(KeysTest, StructsAreEqualIfTheirFieldsAre) {
  const std::string city(40, 'c');
  const auto rows =
      sc().Parallelize(std::vector<Place>{{city, 0.0}, {"a", 1}, {city, -0.0}, {city, 2}}, 3)
          .ZipWithIndex();
  EXPECT_EQ(SortedRows(rows.GroupByKey().Values()), (std::vector<Longs>{{0, 2}, {1}, {3}}));
  EXPECT_THAT(rows.PartitionBy(4).Lookup({city, 0}), ElementsAre(0, 2));
}

TEST(KeysTest, BoolRows) {
  const auto flags = Numbers(5, 2).Map([](int64_t i) { return i % 2 == 0; }).Cache();
  EXPECT_THAT(flags.Collect(), ElementsAre(true, false, true, false, true));
  EXPECT_EQ(flags.CountByValue(), (std::map<bool, int64_t>{{false, 2}, {true, 3}}));
  EXPECT_EQ(flags.Glom().First(), (std::vector{true, false}));
  EXPECT_EQ(flags.Sum(), 3);
  EXPECT_THAT(flags.TakeSample(false, 5), UnorderedElementsAre(true, true, true, false, false));
  EXPECT_THAT(flags.Top(1), ElementsAre(true));
}

TEST(KeysTest, StringsMeetViews) {
  const TempDir dir;
  const std::string lengthy(100, 'x');
  const auto views = sc().TextFile(dir.Write("in", "a\n\nb\n" + lengthy + "\n"));
  const auto strings = sc().Parallelize(Lines{lengthy, "c", ""}, 2);
  EXPECT_THAT(views.Union(strings).Collect(), ElementsAre("a", "", "b", lengthy, lengthy, "c", ""));
  EXPECT_THAT(strings.Union(views).Collect(), ElementsAre(lengthy, "c", "", "a", "", "b", lengthy));
  EXPECT_THAT(SortedRows(views.Subtract(strings)), ElementsAre("a", "b"));
  const auto left = views.ZipWithIndex().PartitionBy(3);
  const auto right = strings.ZipWithIndex().PartitionBy(3);
  EXPECT_EQ(SortedRows(left.Join(right)),
            (std::vector<std::pair<std::string, Pair>>{{"", {1, 2}}, {lengthy, {3, 0}}}));
  EXPECT_EQ(ShufflesIn(left.Join(right).ToDebugString()), 2);
  EXPECT_THAT(left.Lookup(lengthy), ElementsAre(3));
}

}  // namespace
}  // namespace minispark::test
