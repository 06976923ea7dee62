#include <absl/strings/str_format.h>
#include <arrow/util/compression.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <random>

#include "common/status.h"
#include "common/storage/file_system.h"
#include "driver/sql/files/file_format.h"
#include "executor/sql/formats/parquet/column_reader.h"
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

TEST(PageLevelsTest, UnpacksOldLevelsFromTheHighestBit) {
  const ParquetColumn leaf{.definition = 5};
  const PageHeader header{
      .kind = PageHeader::kData, .values = 4, .definition_encoding = PageHeader::kBitPacked};
  const std::string page = std::string{'\xA1', '\xD0'} + "rest" + std::string(64, '\0');
  PageLevels levels(leaf);
  EXPECT_EQ(levels.Load(header, std::string_view(page).substr(0, 6)), "rest");
  Levels out;
  levels.AppendTo(out, {0, 4});
  EXPECT_THAT(out.definition, testing::ElementsAre(5, 0, 3, 5));
  EXPECT_EQ(levels.values(), 2);
}

// An entry of a required list of required ints.
struct Entry {
  char repetition = 0;
  char definition = 0;
  int32_t value = 0;
};

// By hand, since Arrow's writer never ends a page within a row.
void AddPage(std::span<const Entry> entries, ByteWriter& out) {
  ByteWriter page;
  for (const auto level : {&Entry::repetition, &Entry::definition}) {
    page.Put<uint32_t>(2 * entries.size());
    for (const Entry& entry : entries) page.Append(std::string{2, entry.*level});
  }
  for (const Entry& entry : entries) {
    if (entry.definition > 0) page.Put(entry.value);
  }
  const auto put_fields = [&](std::initializer_list<size_t> numbers) {
    for (const size_t number : numbers) {
      out.Put('\x15');
      out.PutVarint(2 * number);
    }
  };
  put_fields({PageHeader::kData, page.size(), page.size()});
  out.Put('\x2C');
  put_fields({entries.size(), PageHeader::kPlain, PageHeader::kRle, PageHeader::kRle});
  out.Put(uint16_t{0});
  out.Append(page.view());
}

TEST(ColumnReaderTest, JoinsRowsThatSpanPages) {
  constexpr int kRows = 200;
  std::vector<Entry> entries;
  for (int row = 0; row < kRows; ++row) {
    entries.push_back({0, static_cast<char>(row % 7 > 0), row});
    for (int item = 1; item < row % 7 * 3; ++item) entries.push_back({1, 1, row});
  }
  const ParquetColumn column{
      .type = Type::Array(TypeId::kInt),
      .children = {{TypeId::kInt, {}, 0, 1, 1, 1, {PlainForm::Kind::kSigned, 4}}},
      .leaves = 1};
  std::mt19937 random(1);
  for (int run = 0; run < 100; ++run) {
    ByteWriter pages;
    for (std::span<const Entry> rest = entries; !rest.empty();) {
      const size_t size = std::min<size_t>(rest.size(), 1 + random() % (1 + run));
      AddPage(std::exchange(rest, rest.subspan(size)).first(size), pages);
    }
    const std::string path = absl::StrFormat("%slists-%d", testing::TempDir(), getpid());
    std::ofstream(path) << pages.view();
    StoredFile file(ValueOrThrow(ValueOrThrow(FileSystem::For(path))->Inspect(path)).file);
    std::filesystem::remove(path);
    const ParquetChunk chunk{.stored_bytes = file.size(), .entries = std::ssize(entries)};
    const ParquetFooter footer{.groups = {{kRows, 0, {chunk}}}};
    const Rebaser rebaser(footer, {});

    const auto reader = ColumnReader::Open({file, footer, rebaser, 0}, column, column.type);
    for (int first = 0; first < kRows; first += 10) {
      std::vector<uint32_t> picks;
      for (uint32_t pick = random() % 4; pick < 10; pick += 1 + random() % (1 + run % 5)) {
        picks.push_back(pick);
      }
      const RowSet rows{first, static_cast<int>(picks.size()), picks.data()};
      const Vector lists = reader->Read(rows, nullptr);
      ASSERT_EQ(lists.size(), rows.count);
      ForEachRow(rows, [&](int i, int64_t row) {
        const Value list = lists.ValueAt(i);
        EXPECT_EQ(list.items().size(), row % 7 * 3);
        for (const Value& item : list.items()) EXPECT_TRUE(item.integer() == row);
      });
    }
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
