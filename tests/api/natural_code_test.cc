// Code as people write it without thinking of the engine. It must work, or say why not.

#include <absl/strings/str_split.h>

#include <set>

#include "tests/api/fixture.h"
#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(NaturalCodeTest, AMergeThatTakesReferencesAndReturnsGivesItsResult) {
  const auto add = [](auto& a, auto& b) { return a + b; };
  const auto numbers = sc().Range(1, 101, 1, 3);
  EXPECT_EQ(numbers.Reduce(add), 5050);
  EXPECT_EQ(numbers.Fold(0, [](auto& a, auto& b) { return std::max(a, b); }), 100);
  const auto keyed = numbers.KeyBy([](int64_t n) { return n % 2; });
  EXPECT_THAT(SortedRows(keyed.ReduceByKey(add)),
              ElementsAre(std::pair(0, 2550), std::pair(1, 2500)));
  EXPECT_THAT(SortedRows(keyed.FoldByKey(0, add)),
              ElementsAre(std::pair(0, 2550), std::pair(1, 2500)));
}

TEST(NaturalCodeTest, AnAccumulatorTakesItsTypeFromItsStart) {
  const auto halves = sc().Accumulator(0.0);
  const auto large = sc().Accumulator(0);
  sc().Range(10).Foreach([=](int64_t) {
    halves += 0.5;
    large += 1'000'000'000;
  });
  EXPECT_EQ(halves.Value(), 5.0);
  EXPECT_EQ(large.Value(), 10'000'000'000);
}

struct Person {
  bool operator<(const Person& other) const { return age < other.age; }

  std::string name;
  int age = 0;
};

TEST(NaturalCodeTest, AnOrderByOneFieldDoesNotMakeKeysEqual) {
  const auto people =
      sc().Parallelize(std::vector<Person>{{"ann", 30}, {"bob", 30}, {"bob", 30}, {"cy", 40}});
  const auto counts = people.CountByValue();
  EXPECT_EQ(counts.size(), 3);
  EXPECT_EQ(counts.at({"ann", 30}), 1);
  const auto ages = people.Map([](const Person& person) { return std::pair(person, person.age); });
  EXPECT_THAT(ages.Lookup({"zed", 30}), IsEmpty());
  EXPECT_THAT(ages.Lookup({"bob", 30}), ElementsAre(30, 30));
}

TEST(NaturalCodeTest, ViewsOfAGroupsStringsLiveAsLongAsTheGroup) {
  const std::string a(40, 'a');
  const std::string b(40, 'b');
  const auto groups =
      sc().Parallelize(std::vector<std::pair<int, std::string>>{{1, b}, {1, a}}).GroupByKey();
  const auto sorted = groups.MapValues([](const Group<std::string>& values) {
    std::vector<std::string_view> views(values.begin(), values.end());
    std::ranges::sort(views);
    return views;
  });
  EXPECT_THAT(sorted.Values().First(), ElementsAre(a, b));
  const auto firsts = groups.Map([](const auto& row) { return std::pair(*row.second.begin(), 0); });
  EXPECT_EQ(firsts.First().first, b);
  const auto joined = groups.MapValues([](const Group<std::string>& values) {
    std::string all;
    // NOLINTNEXTLINE(performance-implicit-conversion-in-loop): the conversion is what is tested.
    for (const std::string& value : values) all += value;
    return all;
  });
  EXPECT_EQ(joined.Values().First(), b + a);
}

TEST(NaturalCodeTest, ReadingAPartitionTwiceFailsByName) {
  const auto twice = sc().Range(10).MapPartitions([](Rows<int64_t>& rows) {
    std::vector<int64_t> all(std::distance(rows.begin(), rows.end()));
    std::copy(rows.begin(), rows.end(), all.begin());
    return all;
  });
  EXPECT_THAT(ErrorOf([&] { twice.Count(); }), HasSubstr("have been read to their end"));
}

TEST(NaturalCodeTest, ACollectedSetKeepsItsOrder) {
  const auto sets = sc().Parallelize({"a b c"}).Map([](std::string_view line) {
    const auto words = Words(line);
    return std::set<std::string_view, std::greater<>>(words.begin(), words.end());
  });
  EXPECT_THAT(sets.First(), ElementsAre("c", "b", "a"));
}

TEST(NaturalCodeTest, SplittingATemporaryKeepsItsText) {
  const auto parts =
      sc().Parallelize({"ONE,A RATHER LONG SECOND PART"}).FlatMap([](std::string_view line) {
        return absl::StrSplit(Lower(line), ',');
      });
  EXPECT_THAT(parts.Collect(), ElementsAre("one", "a rather long second part"));
}

TEST(NaturalCodeTest, RowsThatStartShortStillCountTowardsMemory) {
  const auto rows = sc().Range(0, 100, 1, 1).Map([](int64_t) {
    return std::vector<std::string>{"id", std::string(10'000, 'x')};
  });
  rows.Cache().Count();
  const TaskMetrics metrics = MetricsOf(rows).front();
  EXPECT_GT(metrics.cache_memory_bytes + metrics.cache_disk_bytes, 1'000'000);
}

TEST(NaturalCodeTest, AHotKeyOfAJoinSpillsItsInputAndNotItsProduct) {
  const auto many =
      sc().Range(0, 20'000, 1, 1).Map([](int64_t) { return std::pair(7, std::string(1000, 'x')); });
  const auto few = sc().Range(0, 10, 1, 1).Map([](int64_t n) { return std::pair(7, n); });
  const auto sizes =
      few.Join(many, 1).Map([](const auto& row) { return row.second.second.size(); });
  EXPECT_EQ(sizes.Sum(), 200'000'000);
  EXPECT_LT(MetricsOf(sizes).front().spill_bytes, 80'000'000);
}

TEST(NaturalCodeTest, BroadcastsThatWerePushedOutAreFetchedAgain) {
  std::vector<Broadcast<std::string>> all;
  for (char c = 'a'; c < 'k'; ++c) {
    const auto text = all.emplace_back(sc().Broadcast(std::string(8'000'000, c)));
    EXPECT_EQ(sc().Range(0, 1, 1, 1).Map([text](int64_t) { return text->back(); }).First(), c);
  }
  const auto oldest = all.front();
  if (HasSmallExecutors()) {
    const auto sizes = Numbers(1, 1).Map([oldest](int64_t) { return oldest->size(); });
    EXPECT_EQ(MetricsOf(sizes).at(0).broadcast_fetches, 1);
  }
  EXPECT_EQ(sc().Range(4).Map([oldest](int64_t) { return std::ranges::count(*oldest, 'a'); }).Sum(),
            32'000'000);
  EXPECT_EQ(oldest->size(), 8'000'000);
  for (const auto& text : all) text.Destroy();
}

}  // namespace
}  // namespace minispark::test
