#include <fcntl.h>
#include <pty.h>
#include <sys/wait.h>

#include <csignal>

#include "common/process.h"
#include "tests/cluster/harness/cluster.h"
#include "tests/cluster/harness/gate.h"
#include "tests/cluster/screen.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

constexpr int kRows = 10;
constexpr int kColumns = 72;

// The scenario slow_stage under `local`, held at its gate, with a terminal for its output.
class JobOnTerminal {
 public:
  explicit JobOnTerminal(const std::string& setting = "spark.ui.showConsoleProgress=true",
                         const std::string& term = "xterm") {
    const winsize size = {.ws_row = kRows, .ws_col = kColumns};
    int device = -1;
    if (openpty(&terminal_, &device, nullptr, nullptr, &size) != 0) throw Error("no terminal");
    fcntl(terminal_, F_SETFL, O_NONBLOCK);
    pid_ =
        ValueOrThrow(Spawn({.program = kMinispark,
                            .argv = {"minispark", "submit", "--master", "local", "-c", setting,
                                     kScenarios, "slow_stage", dir_.path()},
                            .environment = {{"MINISPARK_STATE_DIR", dir_.path()}, {"TERM", term}},
                            .output = device,
                            .error = device}));
    close(device);
    gate_.AwaitArrival();
  }

  ~JobOnTerminal() {
    if (pid_ > 0 && kill(pid_, SIGKILL) == 0) WaitForExit(pid_);
    close(terminal_);
  }

  std::string AwaitBar() {
    WaitUntil("a bar shows", [this] {
      Read();
      return screen.row(kRows - 1).find("3/4") != std::string::npos;
    });
    return screen.row(kRows - 1);
  }

  // Lets it run to its end, or sends it the signal.
  void Finish(int signal = 0) {
    if (signal == 0) gate_.Open();
    kill(pid_, signal);
    WaitUntil("the job ends", [this] { return !Read(); });
    WaitForExit(std::exchange(pid_, 0));
  }

  Screen screen{kRows, kColumns};
  std::string bytes;

 private:
  // False once the job has closed the terminal.
  bool Read() {
    std::array<char, 4096> buffer = {};
    ssize_t count = 0;
    while ((count = read(terminal_, buffer.data(), buffer.size())) > 0) {
      bytes.append(buffer.data(), count);
      screen.Feed({buffer.data(), static_cast<size_t>(count)});
    }
    return count < 0 && errno == EAGAIN;
  }

  const TempDir dir_;
  const Gate gate_{dir_.path()};
  int terminal_ = -1;
  pid_t pid_ = 0;
};

Lines JobsOutput() {
  Lines lines;
  for (int i = 0; i < 30; ++i) lines.push_back((i == 0 ? "before, " : "") + std::to_string(i));
  lines.emplace_back("after");
  return lines;
}

TEST(ProgressTest, ShowsRateAndTimeLeftAndLeavesTheOutputWhole) {
  JobOnTerminal job;
  EXPECT_THAT(job.AwaitBar(), testing::ContainsRegex(
                                  R"(^Stage 0 \[=+ +\] 3/4, [0-9.]+ tasks/s, 0:[0-9]+ left  Par)"));
  job.Finish();
  EXPECT_EQ(job.screen.Text(), JobsOutput());
  EXPECT_TRUE(job.screen.all_rows_scroll());
}

TEST(ProgressTest, GivesTheTerminalBackWhenTheJobIsEnded) {
  for (const int signal : {SIGINT, SIGPIPE, SIGABRT}) {
    JobOnTerminal job;
    job.AwaitBar();
    job.Finish(signal);
    EXPECT_THAT(job.screen.Text(), testing::Each(testing::Not(testing::HasSubstr("3/4"))));
    EXPECT_TRUE(job.screen.all_rows_scroll()) << signal;
  }
}

TEST(ProgressTest, IsSilentOffATerminalAndWhenTurnedOff) {
  const TempDir dir;
  const Gate gate(dir.path());
  Process piped(
      {"/bin/sh", "-c", R"("$0" slow_stage "$1" 2>&1 | cat)", kScenarios, dir.path()},
      {{"MINISPARK_STATE_DIR", dir.path()}, {"MINISPARK_MASTER", "local"}, {"TERM", "xterm"}});
  gate.AwaitArrival();
  JobOnTerminal turned_off("spark.ui.showConsoleProgress=false");
  JobOnTerminal dumb("spark.ui.showConsoleProgress=true", "dumb");
  // The others' stages have lasted longer than this one's.
  JobOnTerminal().AwaitBar();

  gate.Open();
  EXPECT_EQ(PlainLines(piped.Wait().out), JobsOutput());
  for (JobOnTerminal* job : {&turned_off, &dumb}) {
    job->Finish();
    EXPECT_EQ(PlainLines(job->bytes), JobsOutput());
  }
}

}  // namespace
}  // namespace minispark::test
