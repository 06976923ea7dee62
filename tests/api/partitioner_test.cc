#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Modulo {
  int operator()(int64_t key) const { return static_cast<int>(key % divisor); }
  int divisor;
};

Partitioner<int64_t> ByModulo(int divisor, int partitions = 3) {
  return CustomPartitioner(partitions, Modulo{divisor});
}

template <class T>
int Shuffles(const Rdd<T>& rdd) {
  return ShufflesIn(rdd.ToDebugString());
}

// Of two RDDs that are each behind one shuffle, and have each of the keys 0 to 99 once.
void ExpectJoinAdds(int shuffles, const Rdd<Pair>& left, const Rdd<Pair>& right) {
  const auto joined = left.Join(right);
  EXPECT_EQ(Shuffles(joined), 2 + shuffles) << joined.ToDebugString();
  EXPECT_EQ(SortedRows(joined.Keys()), Upto(100));
}

Rdd<Pair> Hundred() { return Keyed(100, 100, 2); }

TEST(PartitionerTest, EqualOnesAreNotShuffledAgain) {
  ExpectJoinAdds(0, Hundred().PartitionBy(3), Hundred().PartitionBy(HashPartitioner(3)));
  ExpectJoinAdds(0, Hundred().PartitionBy(3), Hundred().ReduceByKey(std::plus(), 3));
  ExpectJoinAdds(0, Hundred().PartitionBy(ByModulo(3)), Hundred().PartitionBy(ByModulo(3)));
  for (const auto& ranges :
       {Hundred().PartitionBy(RangePartitioner(3)), Hundred().SortByKey(kDescending, 4)}) {
    ExpectJoinAdds(0, ranges, Hundred().PartitionBy(*ranges.GetPartitioner()));
    ExpectJoinAdds(0, Hundred().ReduceByKey(std::plus(), *ranges.GetPartitioner()), ranges);
  }
}

TEST(PartitionerTest, OfUnequalOnesOneSideIsShuffled) {
  ExpectJoinAdds(1, Hundred().PartitionBy(3), Hundred().PartitionBy(4));
  ExpectJoinAdds(1, Hundred().PartitionBy(3), Hundred().PartitionBy(ByModulo(3)));
  ExpectJoinAdds(1, Hundred().PartitionBy(ByModulo(2)), Hundred().PartitionBy(ByModulo(3)));
  ExpectJoinAdds(1, Hundred().SortByKey(kAscending, 3), Hundred().SortByKey(kDescending, 3));
}

TEST(PartitionerTest, OnlyOperationsThatKeepKeysKeepIt) {
  const auto placed = Hundred().PartitionBy(3);
  const auto kept = placed.MapValues(std::negate())
                        .Filter([](const Pair&) { return true; })
                        .Sample(false, 1)
                        .PartitionBy(3);
  EXPECT_EQ(Shuffles(kept.ReduceByKey(std::plus()).GroupByKey()), 1);
  EXPECT_FALSE(Hundred().GetPartitioner());
  EXPECT_FALSE(placed.Map([](const Pair& row) { return row; }).GetPartitioner());
  EXPECT_FALSE(placed.Coalesce(2).GetPartitioner());
  EXPECT_FALSE(placed.Union(Hundred()).GetPartitioner());
  const auto twice = placed.Union(Hundred().PartitionBy(3));
  EXPECT_EQ(twice.NumPartitions(), 3);
  EXPECT_EQ(Shuffles(twice.ReduceByKey(std::plus())), 2);
  EXPECT_EQ(twice.ReduceByKey(std::plus()).Values().Sum(), 9900);
}

TEST(PartitionerTest, ACustomOnePlacesKeysAndSortsWithin) {
  using Parts = std::vector<Longs>;
  const auto rows = RddOfPairs({{4, 0}, {1, 0}, {0, 0}, {3, 0}, {2, 0}});
  EXPECT_EQ(rows.PartitionBy(ByModulo(2)).Keys().Glom().Collect(), (Parts{{4, 0, 2}, {1, 3}, {}}));
  EXPECT_EQ(rows.RepartitionAndSortWithinPartitions(ByModulo(2)).Keys().Glom().Collect(),
            (Parts{{0, 2, 4}, {1, 3}, {}}));
  EXPECT_EQ(
      rows.RepartitionAndSortWithinPartitions(ByModulo(2), kDescending).Keys().Glom().Collect(),
      (Parts{{4, 2, 0}, {3, 1}, {}}));
}

TEST(PartitionerTest, BadOnesFailByName) {
  EXPECT_THAT(ErrorOf([] { Hundred().PartitionBy(0); }), HasSubstr("partitions, not 0"));
  EXPECT_THAT(ErrorOf([] { Hundred().PartitionBy(RangePartitioner(-1)); }),
              HasSubstr("PartitionBy needs"));
  EXPECT_THAT(ErrorOf([] { Hundred().PartitionBy(ByModulo(4)).Collect(); }),
              HasSubstr("partitioner"));
  EXPECT_THAT(ErrorOf([] { RddOfPairs({{-1, 0}}).PartitionBy(ByModulo(3)).Collect(); }),
              HasSubstr("partitioner"));
}

TEST(LookupTest, ComputesOnlyTheKeysPartitionWhereThatIsKnown) {
  const auto computed = sc().Accumulator();
  const auto looked_at = [&](const Rdd<Pair>& rows) {
    computed.Reset();
    const auto counted = rows.MapValues([computed](int64_t value) {
      computed += 1;
      return value;
    });
    EXPECT_THAT(counted.Lookup(7), ElementsAre(7, 507));
    const int64_t count = computed.Value();
    EXPECT_THAT(counted.Lookup(501), IsEmpty());
    return count;
  };
  const auto rows = Keyed(1000, 500, 3);
  EXPECT_EQ(looked_at(rows), 1000);
  EXPECT_LT(looked_at(rows.PartitionBy(5)), 400);
  EXPECT_LT(looked_at(rows.SortByKey(kAscending, 5)), 400);
  EXPECT_LT(looked_at(rows.PartitionBy(ByModulo(5, 5))), 400);
}

TEST(ToDebugStringTest, ShowsOperationsPlacesStagesAndLevels) {
  const auto rdd = Hundred().Cache().ReduceByKey(std::plus(), 5).Keys();
  EXPECT_THAT(
      rdd.ToDebugString(),
      testing::ContainsRegex("Keys .* at partitioner_test.cc:[0-9]+, 5 partitions\nReduceByKey "
                             ".*\n\\+- shuffle: ReduceByKey .*\n"
                             "   KeyBy .*, 2 partitions, persisted as MEMORY_AND_DISK\n   Range "));
}

}  // namespace
}  // namespace minispark::test
