// Job binaries that cannot start, or that change.

#include <absl/strings/str_replace.h>
#include <dlfcn.h>

#include "tests/faults/fault_test.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

class BinaryTest : public FaultTest {
 protected:
  // As a linker does: the old file stays whole for those who have it open.
  std::string Install(const std::string& content) const {
    const std::string draft = dir_.Write("draft", content);
    fs::permissions(draft, fs::perms::owner_all);
    fs::rename(draft, dir_ / "job");
    return dir_ / "job";
  }

  // The job needs a library that only processes with the given LD_LIBRARY_PATH find.
  std::string InstallWithPrivateLibrary() const {
    Dl_info library = {};
    if (dladdr(dlsym(RTLD_DEFAULT, "zlibVersion"), &library) == 0)
      throw Error("No zlib is loaded.");
    fs::create_symlink(library.dli_fname, dir_ / "libq.so.1");
    return Install(absl::StrReplaceAll(Contents(kScenarios), {{"libz.so.1", "libq.so.1"}}));
  }
};

using P10 = BinaryTest;

TEST_F(P10, AMissingLibraryIsNamedAfterFewLaunches) {
  cluster_.Start();
  cluster_.SetVariable("LD_LIBRARY_PATH", dir_.path());
  EXPECT_THAT(cluster_.Run({"submit", InstallWithPrivateLibrary(), "share"}),
              AllOf(Refuses(1, "Executors do not start"),
                    Refuses(1, "libq.so.1: cannot open shared object file")));
  const std::string app = cluster_.Query({"apps"}).at(0).at("id");
  EXPECT_LT(NamesIn(cluster_.state_dir() + "/apps/" + app).size(), 20);
}

TEST_F(P10, AHostThatLacksTheLibraryIsDoneWithout) {
  cluster_.Start(/*workers=*/1);
  cluster_.SetVariable("LD_LIBRARY_PATH", dir_.path());
  cluster_.AddWorker();
  EXPECT_THAT(cluster_.Run({"submit", InstallWithPrivateLibrary(), "share"}), Prints("48\n"));
  EXPECT_THAT(Logs(), HasSubstr("before it was ready"));
}

TEST_F(P10, ATruncatedBinaryFailsOnItsWorker) {
  cluster_.Start();
  const std::string job = Install(Contents(kScenarios).substr(0, 100));
  const Outcome outcome = cluster_.Run({"submit", "--deploy-mode", "cluster", "--supervise",
                                        "--conf", "spark.minispark.maxRestarts=1", job});
  EXPECT_EQ(outcome.code, 126);
  EXPECT_THAT(outcome.err, HasSubstr("Exec format error"));
}

TEST_F(P10, ATruncatedCopyInAWorkersCacheIsFetchedAgain) {
  cluster_.Start(/*workers=*/1);
  EXPECT_THAT(Submit({"share"}).Wait(), Prints("48\n"));
  cluster_.AwaitIdle();
  const fs::path cache = fs::directory_iterator(cluster_.work_dir())->path() / "binaries";
  fs::resize_file(fs::directory_iterator(cache)->path(), 100'000);
  EXPECT_THAT(Submit({"share"}).Wait(), Prints("48\n"));
}

using P11 = BinaryTest;

TEST_F(P11, EachJobRunsOnlyItsOwnBuild) {
  cluster_.Start(/*workers=*/1);
  const std::string path = Install(Contents(kScenarios) + "a");
  Process first = cluster_.Launch({"submit", path, "build", gates_.path()});
  const int executor = gate_.AwaitArrival();
  Install(Contents(kScenarios) + "b");
  // A worker that has never seen the job must get the old build too.
  cluster_.KillWorkerOf(executor);
  cluster_.AddWorker();
  EXPECT_THAT(first.Wait(), Prints("aa"));
  gate_.Open();
  EXPECT_THAT(cluster_.Run({"submit", path, "build", gates_.path()}), Prints("bb"));
}

}  // namespace
}  // namespace minispark::test
