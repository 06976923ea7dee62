// Writers and drivers that are struck while they commit.

#include <csignal>

#include "tests/faults/probing_test.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::SizeIs;

class WriterTest : public ProbingTest {
 protected:
  WriterTest() { cluster_.Start(); }

  void ExpectOneCopy() const {
    EXPECT_THAT(NamesIn(dir_.path()), ElementsAre("out"));
    EXPECT_THAT(NamesIn(out_), ElementsAre("_SUCCESS", "part-00000", "part-00001"));
    ExpectNumbers(out_, 120'000);
  }

  const std::string out_ = dir_ / "out";
  const Gate writer_{gates_ / "writer"};
  const Gate retry_{gates_ / "retry"};
  const Gate publishing_{gates_ / "publishing"};
  const Gate saved_{gates_ / "saved"};
};

// Each test begins with a writer stopped before the last write to its file, and the driver about to
// publish the file of another attempt. The writer's worker is stopped too, or it would kill it.
class ZombieTest : public WriterTest {
 protected:
  ZombieTest() {
    for (const pid_t process : {zombie_.worker, zombie_.executor}) {
      kill(process, SIGSTOP);
      WaitUntil("it has stopped", [&] { return StatusOf(process, "State") == "T"; });
    }
    writer_.Open();
    retry_.Open();
    publishing_.AwaitArrival();
  }

  void TearDown() override {
    kill(zombie_.executor, SIGCONT);
    kill(zombie_.worker, SIGCONT);
    WriterTest::TearDown();
  }

  bool IsWriting() const {
    return std::ranges::any_of(OpenFilesOf(zombie_.executor), [this](const auto& file) {
      return file.second.starts_with(dir_.path());
    });
  }

  void Wake() const {
    ASSERT_TRUE(IsWriting());
    kill(zombie_.executor, SIGCONT);
    WaitUntil("the zombie has finished", [this] { return !IsWriting(); });
  }

  Process job_ = Submit({"held_writer", gates_.path(), "write", out_}, {"spark.speculation=true"});
  const Cluster::Pids zombie_ = cluster_.PidsOf(writer_.AwaitArrival());
};

using O1 = ZombieTest;

TEST_F(O1, AZombieWakesBeforeTheDriverPublishes) {
  Wake();
  EXPECT_FALSE(fs::exists(out_));
  publishing_.Open();
  saved_.Open();
  EXPECT_THAT(job_.Wait(), Prints(""));
  ExpectOneCopy();
}

TEST_F(O1, AZombieWakesAfterTheAction) {
  publishing_.Open();
  saved_.AwaitArrival();
  Wake();
  saved_.Open();
  EXPECT_THAT(job_.Wait(), Prints(""));
  ExpectOneCopy();
}

TEST_F(O1, AZombieWakesAfterTheApplication) {
  publishing_.Open();
  saved_.Open();
  EXPECT_THAT(job_.Wait(), Prints(""));
  Wake();
  ExpectOneCopy();
}

using O2 = WriterTest;

TEST_F(O2, AWriterDiesBetweenItsCommitAndItsReport) {
  Process job = Submit({"held_writer", gates_.path(), "close", out_});
  cluster_.KillExecutor(writer_.AwaitArrival());
  retry_.Open();
  publishing_.AwaitArrival();
  std::multiset<std::string> staged;
  for (const auto& entry : fs::recursive_directory_iterator(dir_.path())) {
    if (entry.is_regular_file()) staged.insert(Contents(entry.path()));
  }
  publishing_.Open();
  saved_.Open();
  EXPECT_THAT(job.Wait(), Prints(""));
  ExpectOneCopy();
  EXPECT_EQ(staged.count(Contents(out_ + "/part-00000")), 2) << "Both attempts had committed.";
  EXPECT_THAT(Attempts(1).at(0), ElementsAre("lost", "succeeded"));
}

using O5 = WriterTest;

// The dead job has three parts from 0 on, and the rerun two from 1000 on.
TEST_F(O5, TheDriverDiesAfterEachStepOfTheCommit) {
  std::vector<bool> published;
  for (int step = 1;; ++step) {
    SCOPED_TRACE(step);
    const TempDir dir;
    const std::string out = dir / "out";
    const Outcome struck = Submit({"save_numbers", out, "0", "3", std::to_string(step)}).Wait();
    if (struck.code == 0) break;
    ASSERT_EQ(struck.code, -SIGKILL) << struck;
    published.push_back(fs::exists(out));
    const Outcome rerun = Submit({"save_numbers", out, "1000", "2"}).Wait();
    EXPECT_THAT(NamesIn(dir.path()), ElementsAre("out"));
    EXPECT_TRUE(fs::exists(out + "/_SUCCESS"));
    if (published.back()) {
      EXPECT_THAT(rerun, Refuses(1, "already exists"));
      ExpectNumbers(out, 100, 0);
    } else {
      EXPECT_THAT(rerun, Prints(""));
      EXPECT_THAT(NamesIn(out), SizeIs(3));
      ExpectNumbers(out, 100, 1000);
    }
  }
  // Two folders, three parts and `_SUCCESS`; then the rename into place, and tidying up.
  EXPECT_THAT(published, ElementsAre(false, false, false, false, false, false, true, true));
}

TEST_F(O5, ARerunSparesTheFilesOfALiveJob) {
  writer_.Open();
  Process live = Submit({"held_writer", gates_.path(), "close", out_});
  publishing_.AwaitArrival();
  EXPECT_THAT(Submit({"save_numbers", dir_ / "other", "0", "2"},
                     {"spark.master=local", "spark.minispark.syncOutput=true"})
                  .Wait(),
              Prints(""));
  ExpectNumbers(dir_ / "other", 100);
  publishing_.Open();
  saved_.Open();
  EXPECT_THAT(live.Wait(), Prints(""));
  ExpectNumbers(out_, 120'000);
}

}  // namespace
}  // namespace minispark::test
