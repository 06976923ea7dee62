#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::HasSubstr;

TEST(WholeFilesTest, GiveEachPathWithItsContent) {
  const TempDir dir;
  const std::string bytes("a\0\r\n\xff", 5);
  const std::string large(3 << 20, 'x');
  const TextPairs expected = {
      {dir.Write("a", bytes), bytes}, {dir.Write("b", ""), ""}, {dir.Write("c", large), large}};
  EXPECT_TRUE(sc().WholeTextFiles(dir.path(), 8).Collect() == expected);
  EXPECT_TRUE(sc().BinaryFiles(dir.path()).Collect() == expected);
  EXPECT_THAT(ErrorOf([&] { sc().BinaryFiles(dir / "missing"); }), HasSubstr(dir / "missing"));
}

TEST(WholeFilesTest, OnlyTextIsDecompressed) {
  const TempDir dir;
  const std::string path = dir.WriteGzip("a.gz", "one\ntwo\n");
  EXPECT_EQ(sc().WholeTextFiles(path).Collect(), (TextPairs{{path, "one\ntwo\n"}}));
  EXPECT_EQ(sc().BinaryFiles(path).Collect(), (TextPairs{{path, Contents(path)}}));
}

TEST(CompressedTextTest, ReadsBackUnlessItIsCut) {
  for (const auto& [compression, part] : {std::pair(Compression::kGzip, "part-00001.gz"),
                                          std::pair(Compression::kZstd, "part-00001.zst")}) {
    const TempDir dir;
    Numbers(0, 1).Union(Numbers(100'000, 1)).SaveAsTextFile(dir / "out", compression);
    const Lines lines = sc().TextFile(dir / "out", 4).Collect();
    ASSERT_EQ(lines.size(), 100'000);
    EXPECT_EQ(lines.back(), "99999");
    const std::string bytes = Contents(dir / "out/" + part);
    EXPECT_LT(bytes.size(), 300'000);
    const std::string cut = dir.Write(part, bytes.substr(0, bytes.size() / 2));
    EXPECT_THAT(ErrorOf([&] { sc().TextFile(cut).Collect(); }), HasSubstr(cut));
  }
}

}  // namespace
}  // namespace minispark::test
