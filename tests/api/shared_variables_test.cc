#include <map>

#include "tests/api/fixture.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// 0 to 999. Each row that is computed adds one to `rows`.
Rdd<int> Counted(Accumulator<int64_t> rows) {
  return sc().Parallelize(Iota(1000), 4).Map([rows](int i) {
    rows += 1;
    return i;
  });
}

TEST(BroadcastTest, TasksAndTheDriverSeeTheValueAsItWas) {
  std::map<int, std::string> names = {{0, "zero"}, {1, "one"}};
  const auto shared = sc().Broadcast(names);
  names.clear();
  const auto named = sc().Parallelize(Iota(3), 3).Map([shared](int i) -> std::string_view {
    return shared->at(i % 2);
  });
  EXPECT_THAT(named.Collect(), ElementsAre("zero", "one", "zero"));
  EXPECT_EQ(shared->at(1), "one");
}

TEST(BroadcastTest, AValueOfSeveralPiecesArrivesWhole) {
  const auto shared = sc().Broadcast(Iota(1'500'000));
  EXPECT_THAT(sc().Parallelize(Iota(2), 2)
                  .Map([shared](int) { return *shared == Iota(1'500'000); })
                  .Collect(),
              ElementsAre(true, true));
}

TEST(AccumulatorTest, CountsOnceInEachAction) {
  const auto rows = sc().Accumulator(5);
  const auto numbers = Counted(rows);
  EXPECT_EQ(rows.Value(), 5);
  numbers.Count();
  EXPECT_EQ(rows.Value(), 1005);
  rows.Reset();
  rows += 1;
  numbers.Count();
  EXPECT_EQ(rows.Value(), 1001);
}

TEST(AccumulatorTest, FailedAttemptsAddNothing) {
  const auto rows = sc().Accumulator();
  Counted(rows)
      .Map([](int i) {
        return i % 250 == 249 && CurrentTask().attempt < 2 ? throw Error("again") : i;
      })
      .Count();
  EXPECT_EQ(rows.Value(), 1000);
}

TEST(AccumulatorTest, SamplingAndReusingASortAddNothing) {
  const auto rows = sc().Accumulator();
  const auto sorted = Counted(rows).SortBy([](int i) { return -i; });
  EXPECT_EQ(sorted.Count(), 1000);
  EXPECT_EQ(rows.Value(), 1000);
  EXPECT_THAT(sorted.Take(1), ElementsAre(999));
  EXPECT_EQ(rows.Value(), 1000);
}

TEST(AccumulatorTest, AListComesInTheOrderOfThePartitions) {
  const auto seen = sc().ListAccumulator<int>();
  sc().Parallelize(Iota(50), 9)
      .Filter([seen](int i) {
        seen.Add(i);
        return false;
      })
      .Count();
  EXPECT_EQ(seen.Value(), Iota(50));
}

TEST(AccumulatorTest, ATaskCannotReadIt) {
  const auto rows = sc().Accumulator();
  EXPECT_THAT(ErrorOf([&] { Counted(rows).Map([rows](int) { return rows.Value(); }).Count(); }),
              HasSubstr("driver"));
}

}  // namespace
}  // namespace minispark::test
