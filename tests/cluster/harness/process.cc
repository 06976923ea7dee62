#include "tests/cluster/harness/process.h"

#include <absl/time/clock.h>
#include <gtest/gtest.h>
#include <sys/wait.h>

#include <csignal>

#include "common/file.h"
#include "common/process.h"
#include "common/status.h"
#include "tests/support/sanitizer.h"

namespace minispark::test {

std::ostream& operator<<(std::ostream& stream, const Outcome& outcome) {
  return stream << "exit code " << outcome.code << "\nstdout: " << outcome.out
                << "\nstderr: " << outcome.err;
}

void WaitUntil(const std::string& what, const std::function<bool()>& done) {
  const testing::TestInfo* test = testing::UnitTest::GetInstance()->current_test_info();
  const bool is_slow = test != nullptr && std::string_view(test->name()).starts_with("Slow");
  const absl::Time start = absl::Now();
  const absl::Duration patience = is_slow ? absl::Minutes(5) : absl::Seconds(30);
  const absl::Time deadline = start + patience * (kIsSanitized ? 4 : 1);
  while (!done()) {
    if (absl::Now() > deadline) throw Error("Waited in vain until " + what);
    // Asking often starts a process, so a long wait asks less often.
    absl::SleepFor(
        std::clamp((absl::Now() - start) / 8, absl::Milliseconds(2), absl::Milliseconds(100)));
  }
}

bool IsAlive(pid_t pid) {
  const std::string stat = ReadFile(absl::StrFormat("/proc/%d/stat", pid)).value_or("");
  return !stat.empty() && stat.find(") Z ") == std::string::npos;
}

Process::Process(const Command& command, const Variables& environment) {
  const File out = ValueOrThrow(File::Create(dir_ / "out"));
  const File err = ValueOrThrow(File::Create(dir_ / "err"));
  pid_ = ValueOrThrow(Spawn({.program = command.front(),
                             .argv = command,
                             .environment = environment,
                             .working_dir = dir_.path(),
                             .output = out.fd(),
                             .error = err.fd()}));
}

Process::~Process() {
  Signal(SIGKILL);
  if (pid_ > 0) WaitForExit(pid_);
}

void Process::Signal(int signal) const {
  if (pid_ > 0) kill(pid_, signal);
}

Outcome Process::Wait() {
  int status = 0;
  WaitUntil("a command ends", [&] { return waitpid(pid_, &status, WNOHANG) == pid_; });
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out(), err()};
}

}  // namespace minispark::test
