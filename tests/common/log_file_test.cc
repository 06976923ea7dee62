#include "common/log_file.h"

#include <gmock/gmock.h>

#include "common/logging.h"
#include "common/status.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;

// Each line fills a file, and two of those are kept besides the first.
class LogFileTest : public testing::Test {
 protected:
  LogFileTest() {
    Config config;
    ThrowIfError(config.Set(settings::kLogFileBytes, "1k"));
    ThrowIfError(config.Set(settings::kLogFiles, "2"));
    log_ = ValueOrThrow(LogFile::Open(path_, config));
  }

  void Append(std::string_view letters) {
    for (const char letter : letters) log_.Append(std::string(1023, letter) + "\n");
  }

  // The letter of each line that is new, with '|' for a gap.
  std::string ReadNew() {
    std::string letters;
    while (true) {
      const proto::LogPiece piece = ValueOrThrow(ReadLogPiece(path_, position_));
      position_ = piece.next_position();
      if (piece.after_gap()) letters += '|';
      if (piece.text().empty()) return letters;
      letters += piece.text().front();
    }
  }

  const TempDir dir_;
  const std::string path_ = dir_ / "a.log";
  LogFile log_;
  uint64_t position_ = 0;
};

TEST_F(LogFileTest, KeepsItsFirstAndItsNewestFiles) {
  const int fd = log_.fd();
  Append("abcdefghijkl");
  EXPECT_THAT(NamesIn(dir_.path()), ElementsAre("a.log", "a.log.10", "a.log.11"));
  EXPECT_EQ(ReadNew(), "a|kl");
  EXPECT_EQ(log_.fd(), fd);
}

TEST_F(LogFileTest, AReaderKeepsItsPlaceUnlessItFallsBehind) {
  EXPECT_EQ(ReadNew(), "");
  Append("ab");
  EXPECT_EQ(ReadNew(), "ab");
  Append("c");
  EXPECT_EQ(ReadNew(), "c");
  EXPECT_EQ(ReadNew(), "");
  Append("defg");
  EXPECT_EQ(ReadNew(), "|fg");
}

TEST_F(LogFileTest, TheTailIsOfTheNewestFile) {
  Append("ab");
  log_.Append("one\ntwo\nthree\n");
  EXPECT_EQ(LogTail(path_, 100), "one\ntwo\nthree\n");
  EXPECT_EQ(LogTail(path_, 10), "two\nthree\n");
  EXPECT_EQ(LogTail(path_, 9), "three\n");
  EXPECT_EQ(LogTail(path_, 3), "ee\n");
}

TEST_F(LogFileTest, AMissingLogIsNotFound) {
  Append("abc");
  ReadNew();
  for (const uint64_t position : {uint64_t{0}, position_}) {
    EXPECT_TRUE(absl::IsNotFound(ReadLogPiece(dir_ / "none.log", position).status()));
  }
  EXPECT_EQ(LogTail(dir_ / "none.log", 10), "");
}

TEST(LogTimeTest, IsInUtcWithMicroseconds) {
  EXPECT_EQ(FormatLogTime(1'709'251'199'000'042), "2024-02-29T23:59:59.000042Z");
}

}  // namespace
}  // namespace minispark::test
