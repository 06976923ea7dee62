#pragma once

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "tests/cluster/harness/process.h"

namespace minispark::test {

using Json = nlohmann::json;

inline constexpr const char* kMinispark = MINISPARK_BINARY_DIR "/bin/minispark";
inline constexpr const char* kScenarios = MINISPARK_BINARY_DIR "/tests/scenarios";
std::string Example(const std::string& name);

// The `minispark` command with a state folder of its own, and the cluster that it may start there.
// The destructor stops that, and fails the test if a process or a scratch file is left. Only one
// may exist at a time, and it must outlive what it launched.
class Cluster {
 public:
  Cluster();
  ~Cluster();

  // On a free port.
  void Start(int workers = 2, int cores = 1, const Command& flags = {}) const;
  void Stop() const;
  // These two join the daemons that `Stop` ends, and give the process's id once it is up.
  pid_t AddWorker(const Command& flags = {"--cores", "1"}) const;
  pid_t StartMasterAt(const std::string& url) const;

  // For all that is launched from now on.
  void SetVariable(const std::string& name, const std::string& value) const {
    variables_[name] = value;
  }

  // Each runs `minispark` with the arguments. `Output` and `Query` throw unless it succeeds.
  Process Launch(Command arguments) const;
  Outcome Run(const Command& arguments) const { return Launch(arguments).Wait(); }
  std::string Output(const Command& arguments) const;
  // Adds --json.
  Json Query(Command arguments) const;

  // The attempts at a stage of the last application, by partition and then in order.
  Json Tasks(int stage) const;

  Json Status() const { return Query({"cluster", "status"}); }
  const std::string& state_dir() const { return state_.path(); }
  // Holds the workers' scratch folders.
  std::string work_dir() const { return state_ / "work"; }
  // Waits until no application holds a core, or a file on a living worker.
  void AwaitIdle() const;

  struct Pids {
    pid_t worker;
    pid_t executor;
  };

  // The executor is one of the running application's. Both kill with SIGKILL.
  Pids PidsOf(int executor) const;
  void KillExecutor(int executor) const;
  void KillWorkerOf(int executor) const;

 private:
  pid_t StartDaemon(const std::string& name, Command arguments) const;

  const TempDir state_;
  mutable Variables variables_ = {{"MINISPARK_STATE_DIR", state_.path()}};
};

// One field of each record.
template <class T>
std::vector<T> Column(const Json& records, const char* field) {
  std::vector<T> values;
  for (const Json& record : records) values.push_back(record.at(field).get<T>());
  return values;
}

int64_t Sum(const Json& records, const char* field);

// For an Outcome: that exit code, no standard output, and just one message, which has the text.
MATCHER_P2(Refuses, code, text, "") {
  return arg.code == code && arg.out.empty() && arg.err.rfind("minispark: ") == 0 &&
         arg.err.find(text) != std::string::npos;
}

// For an Outcome: success, with just that standard output.
MATCHER_P(Prints, text, "") { return arg.code == 0 && arg.out == text; }

}  // namespace minispark::test
