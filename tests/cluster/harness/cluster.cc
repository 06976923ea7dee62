#include "tests/cluster/harness/cluster.h"

#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "common/status.h"

namespace minispark::test {
namespace {

// True once there is no child at all.
bool ReapChildren() {
  pid_t reaped = 0;
  while ((reaped = waitpid(-1, nullptr, WNOHANG)) > 0) {
  }
  return reaped < 0;
}

void KillChildren() {
  std::ifstream children(absl::StrFormat("/proc/self/task/%d/children", getpid()));
  for (pid_t child = 0; children >> child;) kill(child, SIGKILL);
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

void Cluster::Start(int workers, int cores) const {
  Output({"cluster", "start", "--workers", std::to_string(workers), "--cores",
          std::to_string(cores), "--memory", "512m", "--port", "0"});
}

void Cluster::Stop() const { Output({"cluster", "stop"}); }

Process Cluster::Launch(Command arguments) const {
  arguments.insert(arguments.begin(), MINISPARK_BINARY_DIR "/bin/minispark");
  return {arguments, {{"MINISPARK_STATE_DIR", state_.path()}}};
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
    const Json status = Query({"cluster", "status"});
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
