#include <filesystem>
#include <map>

#include "tests/api/rows.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct Stored {
  bool operator==(const Stored&) const = default;

  int64_t id;
  std::string name;
  std::optional<double> score;
  std::vector<int> marks;
  std::map<std::string, bool> flags;
};

std::string ErrorOfReading(const std::string& path) {
  return ErrorOf([&] { sc().ObjectFile<int64_t>(path).Collect(); });
}

TEST(ObjectFileTest, KeepsRowsAndPartitions) {
  const TempDir dir;
  const auto rows = Numbers(50'000, 2).Union(Numbers(0, 1));
  rows.SaveAsObjectFile(dir / "out");
  EXPECT_TRUE(sc().ObjectFile<int64_t>(dir / "out").Glom().Collect() == rows.Glom().Collect());
}

TEST(ObjectFileTest, ViewsAndGroupsReadBackAsWhatOwnsThem) {
  const TempDir dir;
  sc().TextFile(dir.Write("in", "a\na\n"))
      .ZipWithIndex()
      .GroupByKey(1)
      .SaveAsObjectFile(dir / "out");
  using Row = std::pair<std::string, Longs>;
  EXPECT_THAT(sc().ObjectFile<Row>(dir / "out").Collect(), ElementsAre(Row("a", {0, 1})));
}

// Checkpoints outlive releases. A new format needs a new version, and this folder must still read.
TEST(ObjectFileTest, Version1IsReadAndWritten) {
  const std::string stored = MINISPARK_SOURCE_DIR "/tests/api/data/objects_v1";
  const std::vector<Stored> rows = {{-1, "one", 0.5, {1, 2}, {{"a", true}, {"b", false}}},
                                    {INT64_MAX, std::string(200, 'n'), std::nullopt, {}, {}}};
  const TempDir dir;
  sc().Parallelize(rows, 1).SaveAsObjectFile(dir / "out");
  EXPECT_EQ(Contents(dir / "out/part-00000"), Contents(stored + "/part-00000"));
  EXPECT_EQ(sc().ObjectFile<Stored>(stored).Collect(), rows);
}

TEST(ObjectFileTest, AnotherTypeOrFormatFailsByName) {
  const TempDir dir;
  Keyed(3, 3, 1).SaveAsObjectFile(dir / "out");
  EXPECT_THAT(ErrorOfReading(dir / "out"), HasSubstr("part-00000 holds rows of type"));
  EXPECT_THAT(ErrorOfReading(dir.Write("text", "1\n2\n")), HasSubstr("is not an object file"));
  EXPECT_THAT(ErrorOfReading(dir.Write("new", "minispark objects 2\n")), HasSubstr("newer"));
}

TEST(ObjectFileTest, EveryFlippedByteAndEveryCutIsNoticed) {
  const TempDir dir;
  Numbers(2, 1).SaveAsObjectFile(dir / "out");
  const std::string bytes = Contents(dir / "out/part-00000");
  for (size_t at = 0; at < bytes.size(); ++at) {
    std::string flipped = bytes;
    flipped[at] ^= 0x40;
    EXPECT_THAT(ErrorOfReading(dir.Write("flipped", flipped)), HasSubstr(dir / "flipped")) << at;
    EXPECT_THAT(ErrorOfReading(dir.Write("cut", bytes.substr(0, at))), HasSubstr(dir / "cut"))
        << at;
  }
  EXPECT_THAT(ErrorOfReading(dir.Write("longer", bytes + "x")), HasSubstr("damaged"));
}

TEST(ObjectFileTest, AMissingPartIsNoticed) {
  const TempDir dir;
  Numbers(3, 3).SaveAsObjectFile(dir / "out");
  std::filesystem::remove(dir / "out/part-00002");
  EXPECT_THAT(ErrorOfReading(dir / "out"), HasSubstr("holds 2 files, but 3 were saved"));
  EXPECT_THAT(sc().ObjectFile<int64_t>(dir / "out/part-00001").Collect(), ElementsAre(1));
}

}  // namespace
}  // namespace minispark::test
