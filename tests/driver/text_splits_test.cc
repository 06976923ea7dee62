#include "driver/text_splits.h"

#include <gtest/gtest.h>

#include <random>

namespace minispark {
namespace {

constexpr int64_t kMax = 256 << 20;

TEST(TextSplitsTest, CoverEveryByteOnceInOrderAndNeverCutACompressedFile) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 500; ++round) {
    std::vector<FileInfo> files(random() % 6);
    for (size_t i = 0; i < files.size(); ++i) {
      files[i] = {std::to_string(i) + (random() % 4 == 0 ? ".gz" : ""),
                  random() % (uint64_t{1} << random() % 34)};
    }
    const SplitPolicy policy{static_cast<int>(1 + random() % 8), kMax,
                             static_cast<int>(1 + random() % 20)};
    const auto splits = PlanTextSplits(files, policy).value();
    ASSERT_FALSE(splits.empty());
    size_t file = 0;
    uint64_t offset = 0;
    for (const internal::TextSplit& split : splits) {
      for (const internal::TextPiece& piece : split) {
        ASSERT_EQ(piece.path, files.at(file).path) << round;
        ASSERT_EQ(piece.begin, offset) << round;
        ASSERT_TRUE(piece.path.ends_with(".gz") ? piece.end == files[file].size
                                                : piece.end - piece.begin <= kMax);
        offset = piece.end == files[file].size ? 0 : piece.end;
        file += piece.end == files[file].size;
      }
    }
    ASSERT_EQ(file, files.size()) << round;
  }
}

TEST(TextSplitsTest, ALargeFileIsCutEvenlyIntoWholeWaves) {
  const auto splits = PlanTextSplits({{"a", 5 * kMax}}, {.cores = 4, .max_bytes = kMax}).value();
  ASSERT_EQ(splits.size(), 8);
  for (const auto& split : splits) EXPECT_EQ(split.at(0).end - split.at(0).begin, 5 * kMax / 8);
}

TEST(TextSplitsTest, SmallFilesShareSplits) {
  const std::vector<FileInfo> files(100, {"small", 10});
  const auto splits = PlanTextSplits(files, {.cores = 2, .max_bytes = kMax}).value();
  ASSERT_EQ(splits.size(), 2);
  EXPECT_EQ(splits[0].size(), 50);
}

}  // namespace
}  // namespace minispark
