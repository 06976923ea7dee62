// How functions reach the executors, and what they may give back.

#include <map>

#include "tests/api/fixture.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

int Twice(int i) { return 2 * i; }
int Square(int i) { return i * i; }

struct Add {
  int operator()(int i) const { return i + amount; }

  int amount;
};

// Valid only until the next call.
std::string_view Fleeting(int i) {
  thread_local std::string buffer;
  buffer = std::to_string(i) + " is not kept here";
  return buffer;
}

Rdd<int> Numbers() { return sc().Parallelize({1, 2, 3, 4}, 2); }

TEST(FunctionsTest, NamedFunctionsFunctorsAndCapturesTravel) {
  EXPECT_THAT(Numbers().Map(Twice).Map(Square).Map(Add{1}).Collect(), ElementsAre(5, 17, 37, 65));
  const std::array<int64_t, 2> table = {10, 20};
  const double half = 0.5;
  EXPECT_THAT(Numbers().Map([=](int i) { return table[i % 2] + half * i; }).Collect(),
              ElementsAre(20.5, 11, 21.5, 12));
}

TEST(FunctionsTest, EachPartitionGetsItsOwnMutableState) {
  EXPECT_THAT(Numbers().Map([seen = 0](int) mutable { return ++seen; }).Collect(),
              ElementsAre(1, 2, 1, 2));
}

TEST(FunctionsTest, BindCarriesWhatCannotBeCaptured) {
  using Names = std::map<int, std::string>;
  const auto name_of = [](const Names& names, const std::string& other, int i) -> std::string_view {
    return names.contains(i) ? names.at(i) : other;
  };
  EXPECT_THAT(Numbers().Map(Bind(name_of, Names{{1, "one"}, {3, "three"}}, "even")).Collect(),
              ElementsAre("one", "even", "three", "even"));
}

// Clang refuses this capture at compile time.
#ifndef __clang__
TEST(FunctionsTest, ACapturedArrayOfPointersIsRefused) {
  const int local = 1;
  const std::array<const int*, 1> pointers = {&local};
  EXPECT_THAT(
      ErrorOf([&] { Numbers().Map([pointers](int i) { return i + *pointers[0]; }).Count(); }),
      HasSubstr("captures an address"));
}
#endif

TEST(ViewsTest, AReturnedViewThatMayDangleFailsTheJob) {
  const auto says_so = HasSubstr("Return std::string instead");
  EXPECT_THAT(ErrorOf([] { Numbers().Map(Fleeting).Collect(); }), says_so);
  EXPECT_THAT(
      ErrorOf([] { Numbers().Map([](int i) { return std::pair(i, Fleeting(i)); }).Collect(); }),
      says_so);
  EXPECT_THAT(
      ErrorOf([] { Numbers().FlatMap([](int i) { return Words(Fleeting(i)); }).Collect(); }),
      says_so);
  EXPECT_THAT(
      ErrorOf([] {
        Numbers().MapPartitions([](Rows<int>&) { return std::vector{Fleeting(0)}; }).Collect();
      }),
      says_so);
}

TEST(ViewsTest, EmittedTextIsCopied) {
  EXPECT_THAT(
      Numbers().FlatMap([](int i, Emit<std::string_view> emit) { emit(Fleeting(i)); }).Take(2),
      ElementsAre("1 is not kept here", "2 is not kept here"));
}

TEST(ViewsTest, LiteralsAndWordsOfATemporaryAreSafe) {
  const auto words = Numbers()
                         .Map([](int i) -> std::string_view { return i < 4 ? "" : "Two WORDS"; })
                         .FlatMap([](std::string_view line) { return Words(Lower(line)); });
  EXPECT_THAT(words.Collect(), ElementsAre("two", "words"));
}

}  // namespace
}  // namespace minispark::test
