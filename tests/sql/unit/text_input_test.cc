#include <arrow/util/utf8.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <set>

#include "common/status.h"
#include "common/storage/file_system.h"
#include "executor/sql/formats/csv/cutter.h"
#include "executor/sql/formats/csv/layout.h"
#include "executor/sql/formats/utf8_check.h"

namespace minispark::sql {
namespace {

TEST(IsUtf8Test, AgreesWithArrowAtEveryBoundary) {
  constexpr std::string_view kBytes =
      "a\x7F\x80\x8F\x90\x9F\xA0\xBF\xC0\xC1\xC2\xDF\xE0\xE1\xED\xEF\xF0\xF1\xF4\xF5";
  arrow::util::InitializeUTF8();
  std::mt19937 random(1);
  for (int run = 0; run < 300'000; ++run) {
    std::string text(random() % 6 + (run % 2 == 0 ? 0 : 1020), 'a');
    for (uint32_t i = 1 + random() % 4; i > 0; --i) text += kBytes[random() % kBytes.size()];
    text.append(run % 3 == 0 ? 0 : random() % 400, 'a');
    ASSERT_EQ(IsUtf8(text), arrow::util::ValidateUTF8(text)) << run;
  }
}

TEST(CutCsvTest, CutsOnlyWhereReadingFromTheStartEndsARecord) {
  const std::vector<std::string> parts = {
      "\"", ",\"", "\",",  "\"\n", "\"\"", "\\\"", "\\",
      ",",  "\n",  "\r\n", "\n#",  " ",    "text", "longer than a vector"};
  std::mt19937 random(1);
  size_t cuts = 0;
  for (int run = 0; run < 100; ++run) {
    std::string text = "a,b\n";
    while (text.size() < 5000) text += parts[random() % parts.size()];
    const std::string path = testing::TempDir() + "part-" + std::to_string(getpid()) + ".csv";
    std::ofstream(path) << text;
    const FileInfo file = ValueOrThrow(ValueOrThrow(FileSystem::For(path))->Inspect(path)).file;
    ScanSpec spec{Format::kCsv};
    spec.options.Set("sep", ",");
    spec.options.Set("skipRows", "0");
    if (run % 2 == 0) spec.options.Set("comment", "#");
    if (run % 5 == 0) spec.options.Set("multiLine", "false");

    TextInput input(file, spec.options, 0, file.size);
    CsvTokenizer tokenizer(CsvLayout::Read(spec, file, input).dialect);
    std::set<uint64_t> starts;
    for (uint64_t at = input.offset(); at < text.size(); starts.insert(at)) {
      at += tokenizer.Split(std::string_view(text).substr(at), /*is_last=*/true);
    }
    for (const uint64_t cut : CutCsv(spec, file, 1 + random() % 200)) {
      EXPECT_TRUE(starts.contains(cut)) << "run " << run << ", byte " << cut;
      ++cuts;
    }
    std::filesystem::remove(path);
  }
  EXPECT_GT(cuts, 2000);
}

}  // namespace
}  // namespace minispark::sql
