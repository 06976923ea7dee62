#include "common/storage/compression.h"

#include "common/status.h"
#include "common/storage/local_file_system.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

absl::StatusOr<std::string> Expand(const std::string& path) {
  MS_ASSIGN_OR_RETURN(const auto stream, OpenContent(ListInputs(path).value().at(0)));
  std::string content;
  for (std::string piece(1000, '\0');;) {
    MS_ASSIGN_OR_RETURN(const size_t size, stream->Read(piece.data(), piece.size()));
    if (size == 0) return content;
    content.append(piece, 0, size);
  }
}

class CompressionTest : public testing::TestWithParam<Compression> {
 protected:
  static std::string Name(const char* stem) { return stem + std::string(ExtensionOf(GetParam())); }

  std::string Compress(std::string_view content) const {
    std::string path = dir_ / Name("whole");
    const auto file = Compressing(GetParam(), LocalFileSystem().Create(path).value());
    ThrowIfError(file->Write(content.substr(0, content.size() / 3)));
    ThrowIfError(file->Write(content.substr(content.size() / 3)));
    ThrowIfError(file->Close());
    return path;
  }

  const TempDir dir_;
};
INSTANTIATE_TEST_SUITE_P(, CompressionTest,
                         testing::Values(Compression::kGzip, Compression::kZstd));

TEST_P(CompressionTest, RoundTrips) {
  std::mt19937_64 random(1);
  const std::string text = RandomText(random, 1'500'000, "abcd \n");
  const std::string path = Compress(text);
  EXPECT_LT(Contents(path).size(), text.size() / 2);
  EXPECT_TRUE(Expand(path).value() == text);
}

TEST_P(CompressionTest, RoundTripsNothing) { EXPECT_EQ(Expand(Compress("")).value(), ""); }

TEST_P(CompressionTest, ReadsEveryMemberOfAConcatenation) {
  const std::string member = Contents(Compress("one\n"));
  EXPECT_EQ(Expand(dir_.Write(Name("two"), member + member)).value(), "one\none\n");
}

TEST_P(CompressionTest, ACutOrForeignFileFailsByName) {
  const std::string whole = Contents(Compress("some text"));
  for (size_t size = 1; size < whole.size(); ++size) {
    EXPECT_THAT(Expand(dir_.Write(Name("cut"), whole.substr(0, size))).status(),
                FailsWith(Name("cut")));
  }
  EXPECT_THAT(Expand(dir_.Write(Name("plain"), "plain text")).status(), FailsWith(Name("plain")));
}

TEST(CompressionOfPathTest, FollowsTheExtension) {
  EXPECT_EQ(CompressionOfPath("a.gz/b.txt").value(), Compression::kNone);
  EXPECT_EQ(CompressionOfPath("b.txt.gz").value(), Compression::kGzip);
  EXPECT_THAT(CompressionOfPath("b.bz2").status(), FailsWith("not supported"));
}

}  // namespace
}  // namespace minispark::test
