// Files that vanish, are damaged or change, and disks that fill up.

#include <fcntl.h>

#include <csignal>
#include <fstream>

#include "tests/faults/probing_test.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

using Damage = void (*)(const std::string& path);

void Delete(const std::string& path) { ASSERT_TRUE(fs::remove(path)); }

void FlipAt(const std::string& path, int64_t offset) {
  std::fstream file(path, std::ios::in | std::ios::out | std::ios::binary);
  const int byte = file.seekg(offset).get();
  ASSERT_TRUE(file.seekp(offset).put(static_cast<char>(byte ^ 1)).flush());
}
void FlipARow(const std::string& path) { FlipAt(path, 1000); }
// A map task's last frame lists others.
void FlipTheIndex(const std::string& path) { FlipAt(path, fs::file_size(path) - 1); }

void CutAfterTheFirstFrame(const std::string& path) {
  struct [[gnu::packed]] {
    uint64_t checksum;
    uint32_t stored_size;
    uint64_t rest;
  } header = {};
  std::ifstream(path).read(reinterpret_cast<char*>(&header), sizeof header);
  ASSERT_LT(sizeof header + header.stored_size, fs::file_size(path));
  fs::resize_file(path, sizeof header + header.stored_size);
}

class DamageTest : public ProbingTest {
 protected:
  // Damages one shuffle file, or every cache file. One charged failure would fail the job.
  void ExpectToRemake(const std::string& kind, Damage damage, const std::string& cause,
                      bool remote = false) const {
    SCOPED_TRACE(kind + ", " + cause);
    const TempDir gates;
    const Gate gate(gates.path());
    Process job =
        Submit({"read_back", gates.path(), kind},
               {"spark.task.maxFailures=1",
                absl::StrFormat("spark.shuffle.readHostLocalDisk=%s", remote ? "false" : "true")});
    gate.AwaitArrival();
    const std::string app = cluster_.Query({"apps"}).back().at("id");
    Lines files = ScratchFiles(kind == "cache" ? "cache" : "shuffle-");
    std::erase_if(files, [&](const std::string& path) { return path.find(app) == path.npos; });
    ASSERT_THAT(files, SizeIs(4));
    if (kind != "cache") files.resize(1);
    std::ranges::for_each(files, damage);
    gate.Open();
    EXPECT_THAT(job.Wait(), Prints("160000 160000\n"));
    EXPECT_THAT(Column<std::string>(TasksThat("fetch_failed"), "error"),
                Contains(HasSubstr(cause)));
    EXPECT_EQ(Sum(AllTasks(), "shuffle_remote_bytes") > 0, remote);
  }

  // Damages the nameless file that a task is writing.
  void ExpectToRedo(const std::string& kind, Damage damage) const {
    const TempDir gates;
    const Gate first(gates / "0");
    Gate(gates / "1").Open();
    Process job =
        Submit({"write_scratch", gates.path(), kind, gates / "out"}, {"spark.executor.memory=16m"});
    const int executor = first.AwaitArrival();
    for (const auto& [link, target] : OpenFilesOf(cluster_.PidsOf(executor).executor)) {
      if (target.starts_with(cluster_.work_dir()) && target.ends_with("(deleted)")) damage(link);
    }
    first.Open();
    EXPECT_THAT(job.Wait(), Prints(""));
    ExpectNumbers(gates / "out", 32'768);
    EXPECT_THAT(Column<std::string>(TasksThat("failed"), "error"),
                ElementsAre(AllOf(HasSubstr("is damaged"), HasSubstr(cluster_.work_dir()))));
  }
};

// There is no index file to delete: the driver holds the index.
using S1 = DamageTest;

TEST_F(S1, ALocalReaderRemakesADeletedFile) {
  cluster_.Start();
  for (const char* kind : {"shuffle", "sort"}) ExpectToRemake(kind, Delete, "No such file");
}

TEST_F(S1, ARemoteReaderRemakesADeletedFile) {
  cluster_.Start();
  for (const char* kind : {"shuffle", "sort"}) {
    ExpectToRemake(kind, Delete, "No such file", /*remote=*/true);
  }
}

using S2 = DamageTest;

TEST_F(S2, AFlippedByteInAShuffle) {
  cluster_.Start();
  ExpectToRemake("shuffle", FlipARow, "checksum");
  ExpectToRemake("sort", FlipARow, "checksum", /*remote=*/true);
}

TEST_F(S2, AFlippedByteInAShufflesListOfFrames) {
  cluster_.Start();
  ExpectToRemake("shuffle", FlipTheIndex, "checksum", /*remote=*/true);
  ExpectToRemake("sort", FlipTheIndex, "checksum");
}

TEST_F(S2, AShuffleCutAtAFrameBoundary) {
  cluster_.Start();
  for (const bool remote : {false, true}) {
    ExpectToRemake("shuffle", CutAfterTheFirstFrame, "ends before", remote);
  }
}

TEST_F(S2, OneTaskOutlastsManyDamagedCacheFiles) {
  cluster_.Start(/*workers=*/1);
  ExpectToRemake("cache", FlipARow, "is damaged");
  ExpectToRemake("cache", CutAfterTheFirstFrame, "ends before");
  ExpectToRemake("cache", Delete, "No such file");
}

TEST_F(S2, AFlippedByteInASpill) {
  cluster_.Start();
  for (const char* kind : {"spill", "overflow"}) ExpectToRedo(kind, FlipARow);
}

TEST_F(S2, ASpillCutAtAFrameBoundary) {
  cluster_.Start();
  ExpectToRedo("spill", CutAfterTheFirstFrame);
}

using S3 = DamageTest;

TEST_F(S3, CatchingEverythingDoesNotHideAFetchFailure) {
  cluster_.Start();
  for (const bool remote : {false, true}) {
    ExpectToRemake("swallow", Delete, "No such file", remote);
    EXPECT_THAT(Logs(), HasSubstr("swallowed an error"));
  }
}

// Each worker has a small file system of its own, which only it and its executors see.
class SmallDiskTest : public ProbingTest {
 protected:
  static inline const Command kOwnMounts = {"unshare", "--user", "--map-root-user", "--mount"};

  void SetUp() override {
    fs::create_directories(cluster_.work_dir());
    const Outcome started =
        OnASmallDisk({"cluster", "start", "--workers", "1", "--port", "0"}).Wait();
    if (started.err.starts_with("unshare:") || started.err.starts_with("mount:")) {
      cluster_.Start();
      GTEST_SKIP() << "This account may not mount a tmpfs in a namespace: " << started.err;
    }
    ASSERT_EQ(started.code, 0) << started;
  }

  Process OnASmallDisk(Command daemon) const {
    daemon.insert(daemon.end(), {"--cores", "1", "--memory", "512m"});
    const uintmax_t size = fs::file_size(kScenarios) + (128 << 20);
    return LaunchAfter(
        absl::StrFormat("mount -t tmpfs -o size=%d small '%s'", size, cluster_.work_dir()), daemon,
        kOwnMounts);
  }

  // Fills the disk under a task that is writing. `retried` is called while the next attempt is
  // under way, if that gets as far, with the full disk's folder.
  Outcome FillDuring(const std::string& kind,
                     const std::function<void(const fs::path&)>& retried = nullptr) const {
    const TempDir gates;
    const Gate first(gates / "0");
    const Gate second(gates / "1");
    Process job = Submit({"write_scratch", gates.path(), kind, dir_ / kind},
                         {"spark.executor.memory=16m", "spark.shuffle.readHostLocalDisk=false"});
    const int executor = first.AwaitArrival();
    const fs::path disk =
        absl::StrFormat("/proc/%d/root%s", cluster_.PidsOf(executor).worker, cluster_.work_dir());
    const File filler = ValueOrThrow(File::Open(disk, O_TMPFILE | O_RDWR));
    EXPECT_EQ(posix_fallocate(filler.fd(), 0, fs::space(disk).available), 0);
    first.Open();
    if (retried) {
      EXPECT_NE(second.AwaitArrival(), executor);
      retried(disk);
    }
    second.Open();
    return job.Wait();
  }

  auto NamesTheFullDisk() const {
    return AllOf(HasSubstr("No space left on device"), HasSubstr(cluster_.work_dir()),
                 HasSubstr("Make room"));
  }

  void ExpectToFinishElsewhere(const std::string& kind) const {
    Process other = OnASmallDisk({"worker", MasterAddress().ToMasterUrl()});
    WaitUntil("the second worker has joined",
              [this] { return cluster_.Status().at("workers").size() == 2; });
    const auto expect_room = [](const fs::path& disk) {
      EXPECT_GT(fs::space(disk).available, 16 << 20) << "The partial file is still there.";
    };
    EXPECT_THAT(FillDuring(kind, expect_room), Prints(""));
    ExpectNumbers(dir_ / kind, 32'768);
    EXPECT_THAT(Column<std::string>(TasksThat("failed"), "error"), ElementsAre(NamesTheFullDisk()));
    other.Signal(SIGTERM);
    other.Wait();
  }

  void ExpectToFail(const std::string& kind) const {
    const Outcome outcome = FillDuring(kind);
    EXPECT_THAT(outcome, Refuses(1, "failed 4 times"));
    EXPECT_THAT(outcome.err, NamesTheFullDisk());
    EXPECT_THAT(NamesIn(dir_.path()), IsEmpty());
  }
};

using S6 = SmallDiskTest;

TEST_F(S6, AShuffleWriteFinishesOnAnotherExecutor) { ExpectToFinishElsewhere("shuffle"); }
TEST_F(S6, ASpillFinishesOnAnotherExecutor) { ExpectToFinishElsewhere("spill"); }
TEST_F(S6, ACacheWriteFinishesOnAnotherExecutor) { ExpectToFinishElsewhere("cache"); }
TEST_F(S6, AShuffleWriteWithNowhereToGoNamesTheFolder) { ExpectToFail("shuffle"); }
TEST_F(S6, ASpillWithNowhereToGoNamesTheFolder) { ExpectToFail("spill"); }
TEST_F(S6, AnOverflowWithNowhereToGoNamesTheFolder) { ExpectToFail("overflow"); }

// As NFS does. The file is emptied, so one that was used all the same would lose rows.
TEST_F(S6, AFileThatFailsAtCloseIsWrittenAgain) {
  for (const char* file : {"/shuffle-", "/cache/", "/task-"}) {
    const TempDir dir;
    EXPECT_THAT(Submit({"fail_at_close", file, "1", dir / "out"}).Wait(), Prints(""));
    ExpectNumbers(dir / "out", 1000);
    EXPECT_THAT(Column<std::string>(TasksThat("failed"), "error"),
                ElementsAre(AllOf(HasSubstr("No space left"), HasSubstr(file))));
    EXPECT_THAT(TasksThat("fetch_failed"), IsEmpty());
  }
}

TEST_F(S6, AFileThatAlwaysFailsAtCloseNamesTheFolder) {
  EXPECT_THAT(Submit({"fail_at_close", "/shuffle-", "9", dir_ / "out"}).Wait().err,
              NamesTheFullDisk());
  EXPECT_THAT(Submit({"fail_at_close", "/task-", "9", dir_ / "out"}).Wait(),
              AllOf(Refuses(1, "No space left"), Refuses(1, dir_.path())));
  EXPECT_THAT(NamesIn(dir_.path()), IsEmpty());
}

// Each test begins with a task held after the first of several reads of its input.
class InputTest : public ProbingTest {
 protected:
  static std::string Text(char letter) { return "first\n" + std::string(1 << 20, letter); }

  Process StartJob() const {
    cluster_.Start(/*workers=*/1);
    return Submit({"count_lines", gates_.path(), input_});
  }

  void ExpectTheNextAttemptToFail(const std::string& cause) {
    cluster_.KillExecutor(executor_);
    EXPECT_THAT(job_.Wait(), AllOf(Refuses(1, input_), Refuses(1, cause)));
    EXPECT_EQ(Attempts(0).at(0).at(0), "lost");
  }

  const std::string input_ = dir_.Write("in", Text('a'));
  Process job_ = StartJob();
  const int executor_ = gate_.AwaitArrival();
};

using S12 = InputTest;

TEST_F(S12, ADeletedFile) {
  Delete(input_);
  ExpectTheNextAttemptToFail("No such file");
}

TEST_F(S12, AFileReplacedByOneOfTheSameSize) {
  dir_.Write("in", Text('\n'));
  ExpectTheNextAttemptToFail("has changed");
}

TEST_F(S12, AFileOverwrittenWithItsSizeAndTimeKept) {
  const auto time = fs::last_write_time(input_);
  std::ofstream(input_) << Text('\n');
  fs::last_write_time(input_, time);
  ExpectTheNextAttemptToFail("has changed");
}

TEST_F(S12, AFileOverwrittenWhileItIsRead) {
  std::ofstream(input_) << Text('\n');
  gate_.Open();
  EXPECT_THAT(job_.Wait(), Refuses(1, input_ + " has changed"));
}

TEST_F(S12, AnAttemptUnderWayFinishesWithTheFileThatItOpened) {
  dir_.Write("in", Text('\n'));
  gate_.Open();
  EXPECT_THAT(job_.Wait(), Prints("2\n"));
}

}  // namespace
}  // namespace minispark::test
