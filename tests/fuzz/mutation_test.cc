// Runs every fuzz target without libFuzzer, so that none rots.

#include <gtest/gtest.h>

#include <random>

#include "tests/fuzz/target.h"

namespace minispark::test {
namespace {

std::string Mutated(std::string input, std::mt19937_64& random) {
  const size_t at = random() % input.size();
  const size_t count = 1 + random() % 9;
  switch (random() % 5) {
    case 0:
      return input.erase(at, count);
    case 1:
      return input.insert(at, input.substr(random() % input.size(), count));
    case 2:
      // A huge length.
      return input.replace(at, count, count, '\xFF');
    case 3:
      return input.substr(0, at);
    default:
      input[at] ^= 1 << random() % 8;
      return input;
  }
}

TEST(FuzzTargetsTest, TakeTheirSeedsAndSurviveMutations) {
  ASSERT_FALSE(FuzzTargets().empty());
  for (const auto& [name, target] : FuzzTargets()) {
    SCOPED_TRACE(name);
    const std::vector<std::string> seeds = target.seeds();
    for (const std::string& seed : seeds) EXPECT_TRUE(target.Accepts(seed));
    std::mt19937_64 random(1);
    constexpr int kRuns = 500;
    int accepted = 0;
    for (int run = 0; run < kRuns; ++run) {
      const std::string input = Mutated(seeds[run % seeds.size()], random);
      ASSERT_NO_THROW(accepted += target.Accepts(input)) << testing::PrintToString(input);
    }
    // Or else a checksum stops them all, or nothing is checked.
    EXPECT_GT(accepted, kRuns / 20);
    EXPECT_LT(accepted, kRuns);
  }
}

}  // namespace
}  // namespace minispark::test
