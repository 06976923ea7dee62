#pragma once

#include <set>

#include "tests/faults/fault_test.h"

namespace minispark::test {

// A fixture that also looks into the cluster's files and processes.
class ProbingTest : public FaultTest {
 protected:
  // Runs `minispark` from a shell, once that has done `setup`. `wrapper` starts the shell.
  Process LaunchAfter(const std::string& setup, const Command& arguments,
                      Command wrapper = {}) const;

  // Of the running application.
  std::vector<Cluster::Pids> Executors() const;
  pid_t Driver() const { return cluster_.Query({"apps"}).back().at("pid"); }

  // The workers' files in folders whose names begin so.
  Lines ScratchFiles(const std::string& folder_prefix) const;

  // The attempts of the last application: all, or those that ended in this state.
  Json AllTasks() const { return cluster_.Query({"tasks", "last"}); }
  Json TasksThat(const std::string& state) const;
  // The executors that have succeeded with a task of the stage.
  std::set<int> ExecutorsOf(int stage) const;

  // Lets a job that ends at the gate come there, and calls `inspect` before it may go on.
  Outcome InspectAtTheEnd(Process&& job, const std::function<void()>& inspect) const;
};

// A field of /proc/PID/status, such as "Threads" or "VmRSS".
std::string StatusOf(pid_t process, const std::string& field);
int64_t PeakMebibytes(pid_t process);
// Matches a smaller amount of memory. Under a sanitizer, whose own memory counts, it matches any.
testing::Matcher<int64_t> MemoryBelow(int64_t limit);
// Where each of its links under /proc/PID/fd leads.
std::map<std::string, std::string> OpenFilesOf(pid_t process);

// The part files must hold each number from `first` on once, and nothing else.
void ExpectNumbers(const std::string& folder, int64_t count, int64_t first = 0);

}  // namespace minispark::test
