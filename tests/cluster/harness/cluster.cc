#include "tests/cluster/harness/cluster.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "common/daemon_file.h"
#include "common/ids.h"
#include "common/process.h"
#include "common/status.h"
#include "tests/support/sanitizer.h"

namespace minispark::test {
namespace {

// Of all threads. A sanitizer's symbolizer is not among them: it stays as long as this process.
std::vector<pid_t> Children() {
  std::vector<pid_t> children;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task")) {
    std::ifstream list(thread.path() / "children");
    for (pid_t child = 0; list >> child;) {
      const std::string name = ReadFile(absl::StrFormat("/proc/%d/comm", child)).value_or("");
      if (!name.starts_with("llvm-symbolizer")) children.push_back(child);
    }
  }
  return children;
}

// True once there is no child at all.
bool ReapChildren() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped < 0 || (kIsSanitized && Children().empty());
}

void KillChildren() {
  for (const pid_t child : Children()) kill(child, SIGKILL);
}

// The cache of job binaries is meant to stay.
Lines ScratchFilesIn(const std::string& work_dir) {
  if (!std::filesystem::exists(work_dir)) return {};
  Lines names = NamesIn(work_dir);
  std::erase(names, "binaries");
  return names;
}

}  // namespace

std::string Example(const std::string& name) { return MINISPARK_BINARY_DIR "/examples/" + name; }

int64_t Sum(const Json& records, const char* field) {
  int64_t sum = 0;
  for (const int64_t value : Column<int64_t>(records, field)) sum += value;
  return sum;
}

Cluster::Cluster() {
  unsetenv("MINISPARK_MASTER");
  unsetenv("MINISPARK_CONF");
  // Daemons and orphaned executors become our children, so none can be left behind unnoticed.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

Cluster::~Cluster() {
  try {
    Stop();
    WaitUntil("every process of the cluster has ended", ReapChildren);
    EXPECT_THAT(ScratchFilesIn(work_dir()), testing::IsEmpty());
  } catch (const std::exception& error) {
    ADD_FAILURE() << error.what();
    KillChildren();
  }
}

void Cluster::Start(int workers, int cores, const Command& flags) const {
  Command command = {"cluster",   "start",
                     "--workers", std::to_string(workers),
                     "--cores",   std::to_string(cores),
                     "--memory",  "512m",
                     "--port",    "0"};
  command.insert(command.end(), flags.begin(), flags.end());
  Output(command);
}

pid_t Cluster::AddWorker(const Command& flags) const {
  Command command = {"worker", Status().at("master"), "--memory", "512m"};
  command.insert(command.end(), flags.begin(), flags.end());
  return StartDaemon(absl::StrFormat("worker-%x", RandomId()), command);
}

pid_t Cluster::StartMasterAt(const std::string& url) const {
  WaitUntil("the old master is gone", [this] { return !IsLocked(state_ / "cluster/master.pid"); });
  return StartDaemon("master", {"master", "--port", url.substr(url.rfind(':') + 1)});
}

pid_t Cluster::StartDaemon(const std::string& name, Command arguments) const {
  const std::string stem = state_ / ("cluster/" + name);
  const File log = ValueOrThrow(File::Open(stem + ".log", O_WRONLY | O_CREAT | O_APPEND));
  arguments.insert(arguments.begin(), kMinispark);
  arguments.insert(arguments.end(), {"--pid-file", stem + ".pid"});
  const pid_t pid = ValueOrThrow(Spawn({.program = kMinispark,
                                        .argv = arguments,
                                        .environment = variables_,
                                        .output = log.fd(),
                                        .error = log.fd()}));
  WaitUntil(name + " is up", [&] {
    if (!IsAlive(pid)) throw Error(name + " did not start: " + Contents(stem + ".log"));
    return ReadDaemonFile(stem + ".pid").has_value();
  });
  return pid;
}

void Cluster::AwaitIdle() const {
  WaitUntil("all cores are free", [this] {
    const Json workers = Status().at("workers");
    return Sum(workers, "free_cores") == Sum(workers, "cores");
  });
  WaitUntil("the workers hold no application's files", [this] {
    std::error_code ignored;
    return std::ranges::all_of(
        std::filesystem::directory_iterator(work_dir(), ignored), [](const auto& scratch) {
          return !IsLocked(scratch.path()) || ScratchFilesIn(scratch.path()).empty();
        });
  });
}

void Cluster::Stop() const { Output({"cluster", "stop"}); }

Process Cluster::Launch(Command arguments) const {
  arguments.insert(arguments.begin(), kMinispark);
  return {arguments, variables_};
}

std::string Cluster::Output(const Command& arguments) const {
  const Outcome outcome = Run(arguments);
  if (outcome.code == 0) return outcome.out;
  throw Error(testing::PrintToString(arguments) + " gave " + testing::PrintToString(outcome));
}

Json Cluster::Query(Command arguments) const {
  arguments.emplace_back("--json");
  return Json::parse(Output(arguments));
}

Json Cluster::Tasks(int stage) const {
  return Query({"tasks", "last", "--stage", std::to_string(stage)});
}

void Cluster::KillExecutor(int executor) const { kill(PidsOf(executor).executor, SIGKILL); }

void Cluster::KillWorkerOf(int executor) const { kill(PidsOf(executor).worker, SIGKILL); }

Cluster::Pids Cluster::PidsOf(int executor) const {
  Pids pids = {};
  WaitUntil("the master knows the executor's process", [&] {
    const Json status = Status();
    for (const Json& worker : status.at("workers")) {
      for (const Json& each : worker.at("executors")) {
        if (each.at("id") == executor) pids = {worker.at("pid"), each.at("pid")};
      }
    }
    return pids.worker > 0 && pids.executor > 0;
  });
  return pids;
}

}  // namespace minispark::test
