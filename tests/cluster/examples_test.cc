#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "tests/cluster/harness/cluster.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::Gt;

constexpr const char* kRealText = MINISPARK_SOURCE_DIR "/LICENSE";

Lines PlainWordCount(std::string_view text) {
  std::map<std::string, int> counts;
  for (const std::string& word : PlainWords(text)) ++counts[word];
  std::multimap<int, std::string, std::greater<>> by_count;
  for (const auto& [word, count] : counts) by_count.emplace(count, word);
  Lines lines;
  for (const auto& [count, word] : by_count)
    lines.push_back(absl::StrFormat("%s\t%d", word, count));
  return lines;
}

Lines PlainSort(std::string_view text) {
  Lines lines = PlainLines(text);
  std::sort(lines.begin(), lines.end());
  return lines;
}

class ExamplesTest : public testing::Test {
 protected:
  ExamplesTest() { cluster_.Start(); }

  const TempDir dir_;
  const std::string out_ = dir_ / "out";
  const Cluster cluster_;
};

TEST_F(ExamplesTest, WordCountEqualsAPlainCount) {
  const std::string printed = cluster_.Output({"submit", Example("word_count"), kRealText, out_});
  const Lines expected = PlainWordCount(Contents(kRealText));
  EXPECT_EQ(LinesOfParts(out_), expected);
  EXPECT_EQ(printed, absl::StrJoin(expected.begin(), expected.begin() + 10, "\n",
                                   absl::AlphaNumFormatter()) +
                         "\n");
  EXPECT_THAT(Column<int>(cluster_.Tasks(0), "executor"), testing::UnorderedElementsAre(0, 1));
}

TEST_F(ExamplesTest, SortLinesEqualsAPlainSortAndReadsItsShuffleLocally) {
  cluster_.Output({"submit", Example("sort_lines"), kRealText, out_});
  EXPECT_EQ(LinesOfParts(out_), PlainSort(Contents(kRealText)));
  EXPECT_GT(Sum(cluster_.Tasks(1), "shuffle_read_bytes"), 0);
  EXPECT_EQ(Sum(cluster_.Tasks(1), "shuffle_remote_bytes"), 0);
}

TEST_F(ExamplesTest, WithLocalReadsOffEveryShuffleByteGoesOverGrpc) {
  cluster_.Output({"submit", "--conf", "spark.shuffle.readHostLocalDisk=false",
                   Example("sort_lines"), kRealText, out_});
  EXPECT_EQ(LinesOfParts(out_), PlainSort(Contents(kRealText)));
  const Json reducers = cluster_.Tasks(1);
  EXPECT_THAT(Column<int>(reducers, "shuffle_remote_bytes"), ElementsAre(Gt(0), Gt(0)));
  EXPECT_EQ(Sum(reducers, "shuffle_remote_bytes"), Sum(reducers, "shuffle_read_bytes"));
}

TEST_F(ExamplesTest, SmallExecutorsSpillAndGiveTheSameAnswers) {
  constexpr int kWords = 200'000;
  const auto word = [](int64_t i) { return absl::StrFormat("%06d%0200d", i, 0); };
  std::string text;
  for (int64_t i = 0; i < kWords; ++i) text += word(i * 7919 % kWords) + "\n";
  const std::string in = dir_.Write("in", text);
  for (const std::string name : {"sort_lines", "word_count"}) {
    cluster_.Output({"submit", "--executor-memory", "16m", Example(name), in, dir_ / name});
    const Lines lines = LinesOfParts(dir_ / name);
    ASSERT_EQ(lines.size(), kWords);
    for (int i = 0; i < kWords; ++i) {
      ASSERT_EQ(lines[i], word(i) + (name == "word_count" ? "\t1" : ""));
    }
  }
  // The word count came last. The sort writes its runs as map output, which is no spill.
  EXPECT_GT(Sum(cluster_.Query({"stages", "last"}), "spill_bytes"), 0);
}

TEST_F(ExamplesTest, TinyTasksRunsEveryTask) {
  EXPECT_THAT(cluster_.Output({"submit", Example("tiny_tasks"), "3", "50"}),
              testing::MatchesRegex("150 elements\n[0-9]+\\.[0-9]+\n"));
  EXPECT_THAT(Column<int>(cluster_.Query({"stages", "last"}), "succeeded"),
              ElementsAre(50, 50, 50));
}

}  // namespace
}  // namespace minispark::test
