#include "tests/api/fixture.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(ParallelizeTest, CutsEvenSlicesInOrder) {
  const auto numbers = sc().Parallelize(Iota(10), 4);
  EXPECT_EQ(numbers.NumPartitions(), 4);
  EXPECT_EQ(numbers.Collect(), Iota(10));
  const auto size_of = [](Rows<int>& rows, Emit<int64_t> emit) {
    emit(std::distance(rows.begin(), rows.end()));
  };
  EXPECT_THAT(numbers.MapPartitions(size_of).Collect(), ElementsAre(2, 3, 2, 3));
}

TEST(ParallelizeTest, TakesAnySize) {
  EXPECT_THAT(sc().Parallelize(Iota(0), 3).Collect(), IsEmpty());
  EXPECT_THAT(sc().Parallelize({"a", ""}, 5).Collect(), ElementsAre("a", ""));
  EXPECT_TRUE(sc().Parallelize(Iota(1'200'000), 3).Collect() == Iota(1'200'000));
  EXPECT_THAT(ErrorOf([] { sc().Parallelize(Iota(1), 0); }), HasSubstr("partitions, not 0"));
}

TEST(NarrowTest, MapAndFilterChainOverManyBatches) {
  Lines expected;
  for (int i = 0; i < 30'000; i += 3) expected.push_back(std::to_string(i));
  std::erase_if(expected, [](const std::string& text) { return text.ends_with('7'); });
  EXPECT_TRUE(sc().Parallelize(Iota(30'000), 3)
                  .Filter([](int i) { return i % 3 == 0; })
                  .Map([](int i) { return std::to_string(i); })
                  .Filter([](const std::string& text) { return !text.ends_with('7'); })
                  .Collect() == expected);
}

TEST(NarrowTest, FlatMapTakesARangeAnOptionalOrAnEmitter) {
  const auto numbers = sc().Parallelize(Iota(4), 2);
  EXPECT_THAT(numbers.FlatMap([](int i) { return std::vector<int>(i, i); }).Collect(),
              ElementsAre(1, 2, 2, 3, 3, 3));
  EXPECT_THAT(numbers.FlatMap([](int i) { return i % 2 == 1 ? std::optional(-i) : std::nullopt; })
                  .Collect(),
              ElementsAre(-1, -3));
  const auto many = numbers.FlatMap<int>([](int i, auto emit) {
    for (int j = 0; j < 10'000; ++j) emit(i * 10'000 + j);
  });
  EXPECT_TRUE(many.Collect() == Iota(40'000));
}

TEST(NarrowTest, MapPartitionsRunsOnceForEachPartitionEvenIfEmpty) {
  const auto sums =
      sc().Parallelize({5, 6}, 3).MapPartitionsWithIndex([](int index, Rows<int>& rows) {
        int sum = 100 * index;
        for (const int row : rows) sum += row;
        return std::vector{sum};
      });
  EXPECT_THAT(sums.Collect(), ElementsAre(0, 105, 206));
}

TEST(NarrowTest, MapPartitionsMayKeepViewsUntilItReturns) {
  const TempDir dir;
  Lines lines;
  std::string text;
  for (int i = 0; i < 50'000; ++i) text += lines.emplace_back(absl::StrFormat("%030d", i)) + "\n";
  const auto kept =
      sc().TextFile(dir.Write("text", text)).MapPartitions([](Rows<std::string_view>& rows) {
        return std::vector<std::string_view>(rows.begin(), rows.end());
      });
  EXPECT_TRUE(kept.Collect() == lines);
}

TEST(NarrowTest, AnErrorThatMapPartitionsSwallowsStillFailsTheJob) {
  const auto swallowed = sc().Parallelize(Iota(10), 1)
                             .Map([](int i) { return i == 5 ? throw Error("row five") : i; })
                             .MapPartitions([](Rows<int>& rows) {
                               try {
                                 return std::vector<int>(rows.begin(), rows.end());
                               } catch (...) {
                                 return std::vector<int>();
                               }
                             });
  EXPECT_THAT(ErrorOf([&] { swallowed.Count(); }), HasSubstr("row five"));
}

}  // namespace
}  // namespace minispark::test
