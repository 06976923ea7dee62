#include <map>

#include "tests/api/fixture.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;
using testing::UnorderedElementsAre;

struct Cell {
  auto operator<=>(const Cell&) const = default;

  int8_t row;
  double weight;
  std::string name;
};

// Sums 0 to `count` - 1 by `key_of`, on the cluster and in a std::map.
template <class KeyOf>
void ExpectPlainSums(int count, KeyOf key_of) {
  using Key = decltype(key_of(0));
  std::map<Key, int64_t> expected;
  for (int i = 0; i < count; ++i) expected[key_of(i)] += i;
  const auto sums = sc().Parallelize(Iota(count), 2)
                        .Map([key_of](int i) { return std::pair(key_of(i), int64_t{i}); })
                        .ReduceByKey(std::plus{}, 3);
  EXPECT_EQ(sums.NumPartitions(), 3);
  const auto rows = sums.Collect();
  EXPECT_EQ(rows.size(), expected.size());
  EXPECT_TRUE((std::map<Key, int64_t>(rows.begin(), rows.end()) == expected));
}

TEST(ReduceByKeyTest, NumberKeys) {
  ExpectPlainSums(20'000, [](int i) { return i % 1001 - 500; });
}

TEST(ReduceByKeyTest, TextKeysOfEveryLength) {
  ExpectPlainSums(20'000, [](int i) { return std::string(i % 41, "\0ab"[i % 3]); });
}

TEST(ReduceByKeyTest, StructKeys) {
  ExpectPlainSums(5000, [](int i) {
    return Cell{static_cast<int8_t>(i % 7), i % 2 == 0 ? 0.0 : -0.0, std::string(i % 23, 'n')};
  });
}

TEST(ReduceByKeyTest, MoreKeysThanASmallExecutorHolds) {
  ExpectPlainSums(100'000,
                  [](int i) { return std::to_string(i % 70'001) + std::string(400, 'k'); });
}

TEST(ReduceByKeyTest, ViewsInKeysAndValuesOutliveTheReadBuffer) {
  const TempDir dir;
  std::string text = "a the greatest value of a\nb the greatest value of b\n";
  for (int i = 0; i < 40'000; ++i) absl::StrAppendFormat(&text, "%c %020d\n", "ab"[i % 2], i);
  const auto greatest =
      sc().TextFile(dir.Write("text", text))
          .Map([](std::string_view line) { return std::pair(line.substr(0, 1), line.substr(2)); })
          .ReduceByKey([](std::string_view a, std::string_view b) { return std::max(a, b); });
  EXPECT_THAT(greatest.Collect(), UnorderedElementsAre(Pair("a", "the greatest value of a"),
                                                       Pair("b", "the greatest value of b")));
}

TEST(ReduceByKeyTest, MergesInPlaceAndInTheOrderOfTheRows) {
  const auto joined =
      sc().Parallelize(Iota(10), 4)
          .Map([](int i) { return std::pair(0, std::to_string(i)); })
          .ReduceByKey([](std::string& all, const std::string& more) { all += more; });
  EXPECT_THAT(joined.Collect(), ElementsAre(Pair(0, "0123456789")));
}

TEST(ReduceByKeyTest, NoRows) {
  const std::vector<std::pair<int, int64_t>> none;
  EXPECT_THAT(sc().Parallelize(none, 2).ReduceByKey(std::plus{}).Collect(), IsEmpty());
}

}  // namespace
}  // namespace minispark::test
