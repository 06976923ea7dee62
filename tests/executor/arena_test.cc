#include "executor/memory/arena.h"

#include <gtest/gtest.h>

#include "tests/support/text.h"

namespace minispark::test {
namespace {

TEST(ArenaTest, EvenAnEmptyFirstAllocationHasAnAddress) { EXPECT_NE(Arena().Allocate(0), nullptr); }

TEST(ArenaTest, CopiesStayIntactAsItGrows) {
  std::mt19937_64 random(1);
  Arena arena;
  std::vector<std::string> texts(2000);
  std::vector<std::string_view> copies;
  for (std::string& text : texts) {
    text = RandomText(random, random() % (size_t{1} << random() % 14), "abcdef");
    copies.push_back(arena.Copy(text));
  }
  EXPECT_TRUE(std::equal(texts.begin(), texts.end(), copies.begin()));
}

}  // namespace
}  // namespace minispark::test
