// Shared variables over several jobs and passes.
#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::HasSubstr;

struct KeepLargest {
  static void Add(int64_t& largest, int64_t value) { largest = std::max(largest, value); }
  static void Merge(int64_t& largest, int64_t part) { Add(largest, part); }
};

TEST(BroadcastTest, IsFetchedAgainAfterUnpersistAndGoneAfterDestroy) {
  for (const int64_t size : {10, 200'000}) {
    const auto shared = sc().Broadcast(Upto(size));
    const auto last = Numbers(1, 1).Map([shared](int64_t) { return shared->back(); });
    for (int round = 0; round < 3; ++round) {
      EXPECT_EQ(MetricsOf(last).at(0).broadcast_fetches, 1);
      EXPECT_EQ(last.First(), size - 1);
      shared.Unpersist();
    }
    last.First();
    shared.Destroy();
    EXPECT_THAT(ErrorOf([&] { last.First(); }), HasSubstr("Destroy"));
    EXPECT_THAT(ErrorOf([&] { shared.Value(); }), HasSubstr("Destroy"));
  }
}

TEST(AccumulatorTest, FollowsARuleOfTheUsers) {
  const auto largest = sc().Accumulator<int64_t, KeepLargest>();
  RddOf({3, 9, 4, 1}).Foreach([largest](int64_t i) { largest.Add(i); });
  EXPECT_EQ(largest.Value(), 9);
}

TEST(AccumulatorTest, APartitionCountsOnceHoweverOftenAnActionComputesIt) {
  const auto computed = sc().Accumulator();
  const auto rows = Counted(computed, 6000, 3);
  const auto added = [&] {
    const int64_t count = computed.Value();
    computed.Reset();
    return count;
  };
  rows.Union(rows).Count();
  EXPECT_EQ(added(), 6000);
  rows.Union(rows).Coalesce(1).Count();
  EXPECT_EQ(added(), 6000);
  rows.Zip(rows).Count();
  EXPECT_EQ(added(), 6000);
  rows.Repartition(2).Union(rows).Count();
  EXPECT_EQ(added(), 6000);
  rows.Cartesian(Numbers(4, 4)).Count();
  EXPECT_EQ(added(), 6000);
  rows.ZipWithIndex().Count();
  EXPECT_EQ(added(), 6000);
  rows.TakeSample(false, 10);
  EXPECT_EQ(added(), 6000);
}

TEST(AccumulatorTest, APartitionThatIsAlsoReadInPartCountsInFull) {
  const auto computed = sc().Accumulator();
  const auto rows = Counted(computed, 6000, 1);
  const auto first =
      rows.MapPartitions([](Rows<int64_t>& all) { return std::optional(*all.begin()); });
  EXPECT_EQ(first.Union(rows).Coalesce(1).Count(), 6001);
  EXPECT_EQ(computed.Value(), 6000);
}

}  // namespace
}  // namespace minispark::test
