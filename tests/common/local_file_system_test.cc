#include "common/storage/local_file_system.h"

#include "common/status.h"
#include "tests/support/files.h"
#include "tests/support/matchers.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;

class LocalFileSystemTest : public testing::Test {
 protected:
  LocalFileSystemTest() {
    for (const char* name : {"in/b.txt", "in/a.txt", "in/c.log", "in/_SUCCESS", "in/.a.crc"}) {
      dir_.Write(name, "text");
    }
  }

  // Relative to the folder.
  std::vector<std::string> List(const std::string& pattern) const {
    std::vector<std::string> names;
    for (const FileInfo& file : ValueOrThrow(ListInputs(dir_ / pattern))) {
      names.push_back(file.path.substr(dir_.path().size() + 1));
    }
    return names;
  }

  void Stage(const StagedFolder& folder, const std::string& name) const {
    const auto file = files_.Create(folder.staging_path() + "/" + name).value();
    ThrowIfError(file->Write(name));
    ThrowIfError(file->Close());
  }

  const TempDir dir_;
  FileSystem& files_ = LocalFileSystem();
};

TEST_F(LocalFileSystemTest, HiddenFilesCountOnlyWhenSpelledOut) {
  EXPECT_THAT(List("in"), ElementsAre("in/a.txt", "in/b.txt", "in/c.log"));
  EXPECT_EQ(List("in/*"), List("in"));
  EXPECT_THAT(List("in/_SUCCESS"), ElementsAre("in/_SUCCESS"));
}

TEST_F(LocalFileSystemTest, ExpandsGlobsAndCommas) {
  EXPECT_THAT(List("*/?.txt"), ElementsAre("in/a.txt", "in/b.txt"));
  EXPECT_THAT(List("in/{a,c}.*"), ElementsAre("in/a.txt", "in/c.log"));
  EXPECT_THAT(List("in/c.log," + dir_ / "in/a.txt"), ElementsAre("in/c.log", "in/a.txt"));
  dir_.Write("odd[1],name", "");
  EXPECT_THAT(List("odd[1],name"), ElementsAre("odd[1],name"));
}

TEST_F(LocalFileSystemTest, SaysWhatIsWrongWithAnInput) {
  EXPECT_THAT(ListInputs(dir_ / "absent").status(), FailsWith(dir_ / "absent"));
  EXPECT_THAT(ListInputs(dir_ / "*.csv").status(), FailsWith("matches no file"));
  EXPECT_THAT(ListInputs(dir_.path()).status(), FailsWith("holds the folder in"));
  EXPECT_THAT(FileSystem::For("unknown://path").status(), FailsWith("'unknown' is not supported"));
}

TEST_F(LocalFileSystemTest, RefusesAFileThatChangedSinceItWasListed) {
  const FileInfo file = ListInputs(dir_ / "in/a.txt").value().at(0);
  EXPECT_TRUE(files_.Open(file).ok());
  dir_.Write("in/a.txt", "TEXT");
  EXPECT_THAT(files_.Open(file).status(), FailsWith("has changed"));
}

TEST_F(LocalFileSystemTest, OnlyTheFirstPutIfAbsentWrites) {
  const std::string path = dir_ / "table/_log/0";
  ThrowIfError(files_.PutIfAbsent(path, "first"));
  EXPECT_TRUE(absl::IsAlreadyExists(files_.PutIfAbsent(path, "second")));
  EXPECT_EQ(ReadWhole(path).value(), "first");
  ThrowIfError(files_.Put(path, "third"));
  EXPECT_EQ(ReadWhole(path).value(), "third");
  EXPECT_THAT(NamesIn(dir_ / "table/_log"), ElementsAre("0"));
}

TEST_F(LocalFileSystemTest, ListsAFolderWithItsHiddenEntries) {
  ThrowIfError(files_.Put(dir_ / "table/_log/.hidden", "12345"));
  EXPECT_EQ(files_.ListFolder(dir_ / "table", Depth::kChildren).value().size(), 1);
  const auto entries = files_.ListFolder(dir_ / "table", Depth::kAllBelow).value();
  ASSERT_EQ(entries.size(), 2);
  EXPECT_TRUE(entries[0].is_folder);
  EXPECT_EQ(entries[1].file.path, dir_ / "table/_log/.hidden");
  EXPECT_EQ(entries[1].file.size, 5);
  EXPECT_TRUE(absl::IsNotFound(files_.ListFolder(dir_ / "absent", Depth::kChildren).status()));
}

TEST_F(LocalFileSystemTest, PublishesOnlyTheNamedFiles) {
  auto folder = files_.StageFolder(dir_ / "out").value();
  Stage(*folder, "winner");
  Stage(*folder, "loser");
  EXPECT_THAT(NamesIn(dir_.path()), testing::Not(testing::Contains("out")));
  ThrowIfError(folder->Publish({{"winner", "part-0"}}));
  folder.reset();
  EXPECT_THAT(NamesIn(dir_.path()), ElementsAre("in", "out"));
  EXPECT_THAT(NamesIn(dir_ / "out"), ElementsAre("_SUCCESS", "part-0"));
  EXPECT_EQ(Contents(dir_ / "out/part-0"), "winner");
}

TEST_F(LocalFileSystemTest, UnpublishedOutputLeavesNothing) {
  Stage(*files_.StageFolder(dir_ / "out").value(), "file");
  EXPECT_THAT(NamesIn(dir_.path()), ElementsAre("in"));
}

TEST_F(LocalFileSystemTest, OfTwoWritersOnlyTheFirstPublishes) {
  const auto first = files_.StageFolder(dir_ / "out").value();
  const auto second = files_.StageFolder(dir_ / "out").value();
  Stage(*first, "first");
  Stage(*second, "second");
  ThrowIfError(first->Publish({{"first", "part-0"}}));
  EXPECT_THAT(second->Publish({{"second", "part-0"}}), FailsWith("already exists"));
  EXPECT_THAT(files_.StageFolder(dir_ / "out").status(), FailsWith("already exists"));
  EXPECT_EQ(Contents(dir_ / "out/part-0"), "first");
}

}  // namespace
}  // namespace minispark::test
