#include "tests/api/fixture.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// How much the source reads at a time.
constexpr size_t kReadBytes = 128 << 10;
const std::string kBom = "\xEF\xBB\xBF";

class TextFileTest : public testing::Test {
 protected:
  Lines Read(const std::string& name, int partitions = 1) const {
    return sc().TextFile(dir_ / name, partitions).Collect();
  }
  Lines LinesOf(std::string_view text, int partitions = 1) const {
    dir_.Write("text", text);
    return Read("text", partitions);
  }

  const TempDir dir_;
};

TEST_F(TextFileTest, KnowsEveryLineEnding) {
  EXPECT_THAT(LinesOf("lf\ncrlf\r\ncr\r\r\n\nlast"),
              ElementsAre("lf", "crlf", "cr", "", "", "last"));
  EXPECT_THAT(LinesOf("\n"), ElementsAre(""));
  EXPECT_THAT(LinesOf(""), IsEmpty());
}

TEST_F(TextFileTest, DropsOnlyALeadingByteOrderMark) {
  EXPECT_THAT(LinesOf(kBom + "a\n" + kBom + "b\n"), ElementsAre("a", kBom + "b"));
  EXPECT_THAT(LinesOf(kBom), IsEmpty());
}

TEST_F(TextFileTest, ASplitMayEndAtAnyByte) {
  for (const std::string& text : {std::string("a\r\nbc\r\n\r\n\r\rd\n\n\re\r\n"), kBom + "a\r\nb",
                                  kBom + "\r\n\r\n", kBom + "\na", kBom}) {
    for (int partitions = 1; partitions <= text.size(); ++partitions) {
      EXPECT_EQ(LinesOf(text, partitions), PlainLines(text)) << partitions << " partitions";
    }
  }
}

TEST_F(TextFileTest, ALineEndingMayLieAcrossTwoReads) {
  for (size_t size = kReadBytes - 3; size <= kReadBytes + 1; ++size) {
    for (const char* ending : {"\r\n", "\r", "\r\r\n"}) {
      // Long enough for the first split to hold the first read, also on several cores.
      const std::string text = std::string(size, 'x') + ending + std::string(3 * kReadBytes, 'y');
      dir_.WriteGzip("text.gz", text);
      const Lines expected = PlainLines(text);
      EXPECT_TRUE(LinesOf(text) == expected) << size;
      EXPECT_TRUE(Read("text.gz") == expected) << size;
    }
  }
}

TEST_F(TextFileTest, ALineLongerThanASplitComesOnce) {
  const std::string line(1'000'000, 'x');
  EXPECT_TRUE(LinesOf("a\n" + line + "\nb", 20) == (Lines{"a", line, "b"}));
}

TEST_F(TextFileTest, AgreesWithAPlainReaderOnSeededText) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 30; ++round) {
    const size_t size = random() % (round < 4 ? 4 * kReadBytes : 300);
    const std::string text = RandomText(random, size, std::string_view("abcdef \0\r\n", 10));
    EXPECT_TRUE(LinesOf(text, 1 + random() % 9) == PlainLines(text)) << "round " << round;
  }
}

TEST_F(TextFileTest, ReadsFoldersAndGlobsInOrderOfName) {
  dir_.Write("in/c.txt", kBom + "c\r\n");
  dir_.WriteGzip("in/b.gz", kBom + "b1\r\nb2");
  dir_.Write("in/a.txt", "a");
  dir_.Write("in/empty", "");
  dir_.Write("in/_hidden", "hidden\n");
  EXPECT_THAT(Read("in"), ElementsAre("a", "b1", "b2", "c"));
  EXPECT_THAT(Read("in", 7), ElementsAre("a", "b1", "b2", "c"));
  EXPECT_THAT(Read("in/*.txt"), ElementsAre("a", "c"));
}

TEST_F(TextFileTest, BadInputFailsByName) {
  EXPECT_THAT(ErrorOf([&] { Read("absent"); }), HasSubstr(dir_ / "absent"));
  EXPECT_THAT(ErrorOf([&] { LinesOf("\xFF\xFEx"); }), HasSubstr("UTF-16"));
  dir_.Write("cut.gz", Contents(dir_.WriteGzip("whole.gz", "some text\n")).substr(0, 15));
  EXPECT_THAT(ErrorOf([&] { Read("cut.gz"); }), HasSubstr("cut.gz: it is cut short"));

  const auto lines = sc().TextFile(dir_.Write("changing", "old\n"));
  dir_.Write("changing", "newer\n");
  EXPECT_THAT(ErrorOf([&] { lines.Count(); }), HasSubstr("has changed"));
}

}  // namespace
}  // namespace minispark::test
