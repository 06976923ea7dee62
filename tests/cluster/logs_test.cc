#include "common/daemon_file.h"
#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::SizeIs;

// The texts, in a log, that begin with `start`.
Lines Said(const std::string& log, const std::string& start) {
  Lines said;
  for (const std::string& line : PlainLines(log)) {
    const std::string text = line.substr(line.find("] ") + 2);
    if (text.starts_with(start)) said.push_back(text);
  }
  return said;
}

Lines Numbers(int begin, int end) {
  Lines lines;
  for (int i = begin; i < end; ++i) lines.push_back("number " + std::to_string(i));
  return lines;
}

// A master, and a worker that shares only the secrets with it and the driver, as on another host.
class DistantWorker {
 public:
  explicit DistantWorker(const Cluster& cluster)
      : master_(cluster.Launch({"master", "--port", "0", "--pid-file", state_ / "master.pid"})),
        url_(AwaitDaemon("master.pid")) {
    fs::copy(cluster.state_dir() + "/secrets", state_ / "secrets");
    worker_.emplace(Command{kMinispark, "worker", url_, "--cores", "2", "--memory", "512m",
                            "--pid-file", state_ / "worker.pid"},
                    Variables{{"MINISPARK_STATE_DIR", state_.path()}});
    AwaitDaemon("worker.pid");
  }

  const std::string& master() const { return url_; }
  std::string apps_dir() const { return state_ / "apps"; }

 private:
  std::string AwaitDaemon(const std::string& pid_file) const {
    std::optional<DaemonInfo> daemon;
    WaitUntil("there is a " + pid_file,
              [&] { return (daemon = ReadDaemonFile(state_ / pid_file)).has_value(); });
    return daemon->address;
  }

  const TempDir state_;
  const Process master_;
  const std::string url_;
  std::optional<Process> worker_;
};

class LogsTest : public testing::Test {
 protected:
  void ExpectEachVoiceInItsOwnLog() const {
    for (const std::string task : {"0", "1", "2", "3"}) {
      Lines expected;
      for (int round = 0; round < 200; ++round) {
        for (const char* way : {"stdio", "cout", "cerr", "fmt", "spdlog", "logger"}) {
          expected.push_back("voice " + task + " " + way);
        }
      }
      EXPECT_EQ(Said(cluster_.Output({"logs", "last", "--task", task}), "voice"), expected);
    }
  }

  // With logs of at most three files of 4 KiB.
  Process SubmitRotating(const Command& arguments) const {
    Command command = {"submit", "-c", "spark.executor.logs.rolling.maxSize=4k", "-c",
                       "spark.executor.logs.rolling.maxRetainedFiles=2"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return cluster_.Launch(command);
  }

  fs::path apps_dir() const { return cluster_.state_dir() + "/apps"; }

  const TempDir dir_;
  const Cluster cluster_;
};

TEST_F(LogsTest, TasksThatShareAnExecutorKeepTheirLinesApart) {
  cluster_.Start(/*workers=*/1, /*cores=*/4);
  EXPECT_THAT(cluster_.Run({"submit", kScenarios, "chorus"}), Prints(""));
  ExpectEachVoiceInItsOwnLog();
  EXPECT_THAT(Said(cluster_.Output({"logs", "last", "--executor", "0"}), "a thread of "),
              SizeIs(4));
}

TEST_F(LogsTest, EmbeddedTasksKeepTheirLinesApartAndStillPrintThem) {
  const std::string out = cluster_.Output({"submit", "--master", "local[4]", kScenarios, "chorus"});
  ExpectEachVoiceInItsOwnLog();
  EXPECT_THAT(out, HasSubstr("voice 3 stdio\n"));
}

class RotationTest : public LogsTest {
 protected:
  // Has a task print 2,000 lines, and checks what is kept of them in the folder `apps`.
  void ExpectBoundedLog(const std::string& master, const std::string& apps) const {
    const Gate gate(dir_ / "0");
    gate.Open();
    EXPECT_EQ(SubmitRotating({"--master", master, kScenarios, "count_aloud", dir_.path(), "2000"})
                  .Wait()
                  .code,
              0);
    uint64_t bytes = 0;
    for (const auto& file : fs::recursive_directory_iterator(apps)) {
      if (file.path().filename().string().find(".log") != std::string::npos) {
        bytes += file.file_size();
      }
    }
    EXPECT_LT(bytes, 3 * (4096 + 100));

    const std::string log = cluster_.Output({"logs", "last", "--stage", "0", "--task", "0"});
    const size_t gap = log.find("Lines were rotated away here");
    ASSERT_NE(gap, std::string::npos) << log;
    const Lines first = Said(log.substr(0, log.rfind('\n', gap)), "number");
    const Lines last = Said(log.substr(log.find('\n', gap) + 1), "number");
    EXPECT_THAT(first, SizeIs(testing::Gt(50)));
    EXPECT_THAT(last, SizeIs(testing::Gt(50)));
    EXPECT_EQ(first, Numbers(0, first.size()));
    EXPECT_EQ(last, Numbers(2000 - last.size(), 2000));
  }
};

TEST_F(RotationTest, BoundsAnEmbeddedTasksLog) { ExpectBoundedLog("local", apps_dir()); }

TEST_F(RotationTest, BoundsALogThatIsReadFromAnotherHost) {
  const DistantWorker worker(cluster_);
  ExpectBoundedLog(worker.master(), worker.apps_dir());
}

TEST_F(RotationTest, FollowingLosesNoLine) {
  const DistantWorker worker(cluster_);
  // Each round fills less than a file.
  Command job = {"--master", worker.master(), kScenarios, "count_aloud", dir_.path()};
  job.insert(job.end(), 8, "50");
  Process driver = SubmitRotating(job);
  Gate(dir_ / "0").AwaitArrival();
  Process follower = cluster_.Launch({"logs", "last", "--task", "0", "--follow"});
  for (int round = 0; round < 8; ++round) {
    const std::string last = "number " + std::to_string(50 * round + 49) + "\n";
    WaitUntil("the follower shows " + last,
              [&] { return follower.out().find(last) != std::string::npos; });
    Gate(dir_ / std::to_string(round)).Open();
  }
  EXPECT_EQ(driver.Wait().code, 0);
  EXPECT_EQ(Said(follower.Wait().out, "number"), Numbers(0, 400));
  EXPECT_THAT(cluster_.Output({"logs", "last"}), HasSubstr("rotated away"));
}

TEST_F(RotationTest, TakesAlongWhatBypassesTheStreams) {
  cluster_.Start(/*workers=*/1);
  const Gate gate(dir_.path());
  Process driver = SubmitRotating({kScenarios, "write_raw", dir_.path()});
  gate.AwaitArrival();
  const fs::path apps = apps_dir();
  const std::string second = apps / NamesIn(apps).at(0) / "executor-0.log.1";
  // The executor's own descriptors follow just after the file appears.
  const std::string error = absl::StrFormat("/proc/%d/fd/2", cluster_.PidsOf(0).executor);
  WaitUntil("the log rotates", [&] { return fs::read_symlink(error) == second; });
  gate.Open();
  EXPECT_EQ(driver.Wait().code, 0);
  EXPECT_THAT(Contents(second), HasSubstr("the last raw line\n"));
  EXPECT_THAT(Said(cluster_.Output({"logs", "last"}), "the last"), SizeIs(1));
}

TEST_F(LogsTest, EndedApplicationsExpireOnEveryHostAndRunningOnesStay) {
  const DistantWorker worker(cluster_);
  const auto submit = [&](const Command& scenario) {
    Command command = {"submit",
                       "--master",
                       worker.master(),
                       "--executor-cores",
                       "1",
                       "--num-executors",
                       "1",
                       "-c",
                       "spark.history.fs.cleaner.maxAge=1ms",
                       kScenarios};
    command.insert(command.end(), scenario.begin(), scenario.end());
    return cluster_.Launch(command);
  };
  const Gate gate(dir_ / "0");
  Process running = submit({"count_aloud", dir_.path(), "1"});
  gate.AwaitArrival();
  const std::string running_id = NamesIn(worker.apps_dir()).at(0);
  EXPECT_EQ(submit({"exit", "0"}).Wait().code, 0);
  const std::string ended_id = NamesIn(worker.apps_dir()).back();
  ASSERT_NE(ended_id, running_id);

  // A worker lets go of an application a moment after its driver has.
  WaitUntil("a later application removes the one that ended", [&] {
    submit({"exit", "0"}).Wait();
    return !fs::exists(worker.apps_dir() + "/" + ended_id) && !fs::exists(apps_dir() / ended_id);
  });
  EXPECT_THAT(Said(cluster_.Output({"logs", running_id}), "number"), ElementsAre("number 0"));
  gate.Open();
  EXPECT_EQ(running.Wait().code, 0);
}

}  // namespace
}  // namespace minispark::test
