#include "executor/rdd/parse.h"

#include <gmock/gmock.h>

#include <random>

#include "common/error.h"

namespace minispark {
namespace {

TEST(ParseTest, AgreesWithFromCharsOnShortTexts) {
  std::mt19937 random(1);
  int numbers = 0;
  for (int round = 0; round < 20'000; ++round) {
    std::string text(random() % 11, '0');
    for (char& c : text) c = static_cast<char>(random() % 16 == 0 ? random() : '0' + random() % 10);
    if (text.starts_with('+')) continue;
    int64_t expected = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), expected);
    if (error == std::errc() && end == text.data() + text.size()) {
      ASSERT_EQ(Parse<int64_t>(text), expected) << text;
      ++numbers;
    } else {
      ASSERT_THROW(Parse<int64_t>(text), Error) << text;
    }
  }
  EXPECT_GT(numbers, 10'000);
}

TEST(ParseTest, TakesSignsAndNamesWhatIsWrong) {
  EXPECT_EQ(Parse<int>("+12"), 12);
  EXPECT_EQ(Parse<double>("-1.5e2"), -150);
  EXPECT_THAT([] { Parse<uint8_t>("256"); },
              testing::ThrowsMessage<Error>(testing::StrEq("'256' is out of range.")));
  EXPECT_THAT([] { Parse<double>("2,5"); },
              testing::ThrowsMessage<Error>(testing::StrEq("'2,5' is not a number.")));
}

}  // namespace
}  // namespace minispark
