#include "common/units.h"

#include <gtest/gtest.h>

namespace minispark {
namespace {

TEST(UnitsTest, ParsesSparksSizes) {
  EXPECT_EQ(ParseBytes("512m"), 512 * kMiB);
  EXPECT_EQ(ParseBytes("1.5g"), 1536 * kMiB);
  EXPECT_EQ(ParseBytes("4GiB"), 4 * kGiB);
  EXPECT_EQ(ParseBytes("2kb"), 2048);
  EXPECT_EQ(ParseBytes("7", kMiB), 7 * kMiB);
  EXPECT_EQ(ParseBytes("7b", kMiB), 7);
}

TEST(UnitsTest, RefusesWhatIsNoSize) {
  for (const char* text : {"", "g", "-1m", "4x", "4 g", "nan", "inf", "99999999999t"}) {
    EXPECT_FALSE(ParseBytes(text).has_value()) << text;
  }
}

TEST(UnitsTest, FormatsInTheFittingUnit) {
  EXPECT_EQ(FormatBytes(1023), "1023 B");
  EXPECT_EQ(FormatBytes(1536 * kMiB), "1.5 GiB");
  EXPECT_EQ(FormatMicros(400), "0.4 ms");
  EXPECT_EQ(FormatMicros(12'000), "12 ms");
  EXPECT_EQ(FormatMicros(3'200'000), "3.2 s");
  EXPECT_EQ(FormatMicros(270'000'000), "4.5 min");
  EXPECT_EQ(Plural(1, "core"), "1 core");
  EXPECT_EQ(Plural(0, "core"), "0 cores");
}

}  // namespace
}  // namespace minispark
