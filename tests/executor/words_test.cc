#include "executor/rdd/words.h"

#include <gtest/gtest.h>

#include "tests/support/text.h"

namespace minispark::test {
namespace {

template <class Range>
std::vector<std::string> Copy(const Range& words) {
  return {words.begin(), words.end()};
}

TEST(WordsTest, AgreesWithAPlainSplitterAtEveryLength) {
  std::mt19937_64 random(1);
  using namespace std::string_view_literals;
  for (const auto alphabet : {"ab \t\n\v\f\r\0\x08\x0E\x1F\x85\xA0"sv, "a"sv, " "sv,
                              "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ "sv}) {
    for (size_t size = 0; size < 300; ++size) {
      // The text goes on past the view, and must not be seen there.
      const std::string whole = RandomText(random, size + 64, alphabet);
      const std::string_view text(whole.data(), size);
      ASSERT_EQ(Copy(Words(text)), PlainWords(text)) << size;
    }
  }
}

TEST(WordsTest, KeepsATemporaryText) {
  const auto words = Words(Lower("@A Z[ \xC3\x89 Long-Enough-For-The-Heap"));
  EXPECT_EQ(Copy(words),
            (std::vector<std::string>{"@a", "z[", "\xC3\x89", "long-enough-for-the-heap"}));
}

}  // namespace
}  // namespace minispark::test
