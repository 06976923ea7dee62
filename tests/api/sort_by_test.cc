#include <algorithm>

#include "tests/api/fixture.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::Each;
using testing::Gt;
using testing::Lt;

struct ByLastDigit {
  bool operator<(const ByLastDigit& other) const { return number % 10 < other.number % 10; }

  int number;
};

template <class T, class KeyOf>
void ExpectStableSort(const std::vector<T>& rows, KeyOf key_of, int partitions) {
  for (const SortDirection direction : {kAscending, kDescending}) {
    std::vector<T> expected = rows;
    std::stable_sort(expected.begin(), expected.end(), [&](const T& a, const T& b) {
      return direction == kAscending ? key_of(a) < key_of(b) : key_of(b) < key_of(a);
    });
    const auto sorted = sc().Parallelize(rows, 3).SortBy(key_of, direction, partitions);
    EXPECT_TRUE(sorted.Collect() == expected) << "direction " << direction;
  }
}

int Scattered(int i) { return i * 7919 % 101 - 50; }
int MostlyZero(int i) { return i % 50 == 0 ? Scattered(i) : 0; }
int Negated(int i) { return -i; }
std::string_view Start(const std::string& text) { return std::string_view(text).substr(0, 12); }

TEST(SortByTest, EqualKeysKeepTheirOrder) { ExpectStableSort(Iota(10'000), Scattered, 4); }

TEST(SortByTest, SkewedKeys) { ExpectStableSort(Iota(10'000), MostlyZero, 8); }

TEST(SortByTest, NoRowsAndOneRow) {
  ExpectStableSort(Iota(0), Scattered, 3);
  ExpectStableSort(Iota(1), Scattered, 3);
}

TEST(SortByTest, EmptyTextsComeFirstInAPartition) {
  ExpectStableSort(Lines{"", "b", "", "", "a", ""}, Start, 2);
}

TEST(SortByTest, MorePartitionsThanRows) { ExpectStableSort(Iota(150), Negated, 300); }

TEST(SortByTest, AKeysOwnOrderCounts) {
  ExpectStableSort(Iota(2000), [](int i) { return ByLastDigit{i}; }, 3);
}

TEST(SortByTest, MoreTextThanASmallExecutorHolds) {
  std::mt19937_64 random(1);
  Lines rows(40'000);
  for (std::string& row : rows) {
    row = RandomText(random, random() % 14, std::string_view("\0a\xFF", 3));
    if (row.size() > 3) row += std::string(1200, '.') + std::to_string(random());
  }
  ExpectStableSort(rows, Start, 2);
}

TEST(SortByTest, PartitionsAreOfAboutEqualSize) {
  const auto sizes = sc().Parallelize(Iota(40'000), 3)
                         .SortBy(Negated, kAscending, 4)
                         .MapPartitions([](Rows<int>& rows, Emit<int64_t> emit) {
                           emit(std::distance(rows.begin(), rows.end()));
                         })
                         .Collect();
  EXPECT_EQ(sizes.size(), 4);
  EXPECT_THAT(sizes, Each(AllOf(Gt(7000), Lt(13'000))));
}

}  // namespace
}  // namespace minispark::test
