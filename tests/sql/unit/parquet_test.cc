#include <arrow/util/compression.h>
#include <gtest/gtest.h>

#include <random>

#include "driver/sql/files/file_format.h"
#include "executor/sql/formats/parquet/hybrid_decoder.h"
#include "executor/sql/formats/parquet/plain_values.h"
#include "executor/sql/formats/parquet/snappy.h"

namespace minispark::sql {
namespace {

// Repeated and packed runs in turn, written bit by bit.
std::string RandomRuns(int width, std::mt19937& random, std::vector<uint32_t>& values) {
  const auto next = [&] { return static_cast<uint32_t>(random() % (uint64_t{1} << width)); };
  std::string bytes;
  while (values.size() < 3000) {
    const int length = 1 + static_cast<int>(random() % 40);
    values.insert(values.end(), length, next());
    bytes += static_cast<char>(2 * length);
    bytes.append(reinterpret_cast<const char*>(&values.back()), (width + 7) / 8);

    bytes += static_cast<char>(2 * length + 1);
    std::string packed(length * width, '\0');
    for (int value = 0, bit = 0; value < 8 * length; ++value) {
      values.push_back(next());
      for (int i = 0; i < width; ++i, ++bit) packed[bit / 8] |= (values.back() >> i & 1) << bit % 8;
    }
    bytes += packed;
  }
  return bytes;
}

TEST(HybridDecoderTest, ReadsRangesAndPicksOfEveryWidth) {
  std::mt19937 random(1);
  for (int width = 0; width <= 32; ++width) {
    std::vector<uint32_t> values;
    const std::string padded = RandomRuns(width, random, values) + std::string(32, '\xFF');
    HybridDecoder decoder;
    decoder.Reset(std::string_view(padded).substr(0, padded.size() - 32), width);
    int64_t first = 3;
    for (const int stride : {1, 2, 1, 50, 3, 1}) {
      std::vector<uint32_t> picks;
      for (int pick = 0; pick < 451; pick += stride) picks.push_back(pick);
      const RowSet rows{first, static_cast<int>(picks.size()), stride > 1 ? picks.data() : nullptr};
      std::vector<uint32_t> out(picks.size() + HybridDecoder::kSlack);
      decoder.Read(rows, out.data());
      for (int i = 0; i < rows.count; ++i) ASSERT_EQ(out[i], values[rows[i]]) << "width " << width;
      first += 460;
    }
    std::vector<uint32_t> out(1 + HybridDecoder::kSlack);
    EXPECT_THROW(decoder.Read({std::ssize(values), 1}, out.data()), DamagedData);
  }
}

// Sorted and scattered numbers, repeated phrases, runs and noise.
std::string RandomPage(std::mt19937& random) {
  std::string page = "start";
  for (uint64_t part = random() % 12; part > 0; --part) {
    const uint64_t kind = random() % 5;
    for (uint64_t i = random() % 200; i > 0; --i) {
      const uint64_t number = kind == 0 ? 70'000 + 3 * i : random() % 100'000;
      if (kind <= 1) page.append(reinterpret_cast<const char*>(&number), sizeof number);
      if (kind == 2) page += page.substr(random() % page.size(), random() % 70);
      if (kind == 3) page.append(random() % 20, static_cast<char>(i % 3));
      if (kind == 4) page += static_cast<char>(number);
    }
  }
  return page;
}

TEST(SnappyTest, AgreesWithTheLibraryOnWholeAndDamagedBlocks) {
  constexpr size_t kPadding = 64;
  const auto library = *arrow::util::Codec::Create(arrow::Compression::SNAPPY);
  const auto bytes = [](std::string& text) { return reinterpret_cast<uint8_t*>(text.data()); };
  std::mt19937 random(1);
  for (int run = 0; run < 4000; ++run) {
    std::string page = RandomPage(random);
    const int64_t size = std::ssize(page);
    std::string block(library->MaxCompressedLen(size, nullptr), '\0');
    block.resize(*library->Compress(size, bytes(page), std::ssize(block), bytes(block)));
    if (run % 4 == 1) block.resize(1 + random() % block.size());
    if (run % 4 > 1) block[random() % block.size()] = static_cast<char>(random());
    const bool is_whole =
        library->Decompress(std::ssize(block), bytes(block), size, bytes(page)).ValueOr(0) == size;

    // The next page's header starts with this byte, which is also the tag of a copy.
    std::vector<char> from(block.size() + kPadding, 0x15);
    std::ranges::copy(block, from.begin());
    std::vector<char> to(size + kPadding);
    ASSERT_EQ(DecompressSnappy({from.data(), block.size()}, to.data(), size), is_whole) << run;
    ASSERT_TRUE(!is_whole || std::string_view(to.data(), size) == page) << run;
  }
}

TEST(DealUnitsTest, GivesEachCoreEqualRuns) {
  std::vector<ScanUnit> units(100);
  for (uint64_t i = 0; i < units.size(); ++i) units[i] = {{0, i, i + 1}, 1 << 20};
  const std::vector<FileSplit> splits = DealUnits(units, /*cores=*/2, /*max_bytes=*/128 << 20);
  ASSERT_EQ(splits.size(), 6);
  uint64_t next = 0;
  for (const FileSplit& split : splits) {
    ASSERT_EQ(split.size(), 1);
    EXPECT_EQ(std::exchange(next, split[0].end), split[0].begin);
    EXPECT_NEAR(split[0].end - split[0].begin, 100.0 / 6, 1);
  }
  EXPECT_EQ(next, units.size());
  EXPECT_EQ(DealUnits({}, 2, 1).size(), 1);
}

}  // namespace
}  // namespace minispark::sql
