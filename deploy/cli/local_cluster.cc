// `minispark cluster start` and `stop`.

#include <absl/strings/numbers.h>
#include <absl/time/clock.h>

#include <csignal>

#include "cluster_manager/submissions.h"
#include "common/host.h"
#include "common/rpc/daemon_call.h"
#include "common/scratch_dir.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"
#include "deploy/cli/background.h"
#include "deploy/cli/commands.h"

namespace minispark::cli {
namespace {

namespace fs = std::filesystem;

// Holds the workers' folder, so that `stop` can clear what killed workers left there.
fs::path WorkDirNote() { return LocalClusterDir() / "work-dir"; }

// The master comes first.
std::vector<Daemon> RunningDaemons() {
  std::vector<Daemon> daemons;
  for (const auto& entry : fs::directory_iterator(LocalClusterDir())) {
    if (entry.path().extension() != ".pid") continue;
    if (const auto info = ReadDaemonFile(entry.path()))
      daemons.push_back({LocalClusterDir(), entry.path().stem(), info->pid});
  }
  std::ranges::sort(daemons, {}, &Daemon::name);
  return daemons;
}

absl::Status Launch(const std::string& name, std::vector<std::string> arguments,
                    std::vector<Daemon>& started) {
  Daemon daemon{LocalClusterDir(), name};
  const std::string self = fs::read_symlink("/proc/self/exe");
  arguments.insert(arguments.begin(), self);
  arguments.insert(arguments.end(), {"--pid-file", daemon.pid_file()});
  MS_RETURN_IF_ERROR(daemon.Launch({.program = self, .argv = arguments, .working_dir = "/"}));
  started.push_back(daemon);
  return absl::OkStatus();
}

absl::Status LaunchAll(const ClusterFlags& flags, std::vector<Daemon>& started) {
  const int workers = flags.workers > 0 ? flags.workers : 2;
  const WorkerFlags& worker = flags.worker;
  const int cores = worker.cores > 0 ? worker.cores : std::max(1, HostCores() / workers);
  const int64_t memory = worker.memory > 0 ? worker.memory : WorkerShareOf(HostMemory()) / workers;
  const std::string work_dir =
      worker.work_dir.empty() ? DefaultWorkDir() : fs::absolute(worker.work_dir);
  MS_RETURN_IF_ERROR(WriteFileAtomically(WorkDirNote(), work_dir));

  for (const auto& entry : fs::directory_iterator(LocalClusterDir())) {
    if (entry.path().extension() == ".log") RemoveTree(entry.path());
  }
  MS_RETURN_IF_ERROR(Launch("master", {"master", "--port", std::to_string(flags.port)}, started));
  MS_ASSIGN_OR_RETURN(const DaemonInfo master, started.front().AwaitStart());
  for (int i = 0; i < workers; ++i) {
    MS_RETURN_IF_ERROR(Launch(absl::StrFormat("worker-%d", i),
                              {"worker", master.address, "--cores", std::to_string(cores),
                               "--memory", absl::StrFormat("%db", memory), "--work-dir", work_dir,
                               "--timeout", std::to_string(worker.timeout_seconds)},
                              started));
  }
  for (const Daemon& daemon : started) MS_RETURN_IF_ERROR(daemon.AwaitStart().status());
  absl::PrintF("Started %s, each with %s and %s, and a master at\n%s\n", Plural(workers, "worker"),
               Plural(cores, "core"), FormatBytes(memory), master.address);
  return absl::OkStatus();
}

// The last master's, which its file still has. 0 if there has been none.
int LastMasterPort() {
  const std::string last = ReadFile(LocalMasterFile()).value_or("");
  int port = 0;
  return absl::SimpleAtoi(last.substr(last.rfind(':') + 1), &port) ? port : 0;
}

// At the address that the workers are waiting for.
absl::Status RestartMaster(int workers) {
  std::vector<Daemon> started;
  MS_RETURN_IF_ERROR(
      Launch("master", {"master", "--port", std::to_string(LastMasterPort())}, started));
  MS_ASSIGN_OR_RETURN(const DaemonInfo master, started.front().AwaitStart());
  proto::ClusterStatus status;
  for (const absl::Time deadline = absl::Now() + kWorkerReturnPatience;
       status.workers_size() < workers && absl::Now() < deadline;
       absl::SleepFor(absl::Milliseconds(20))) {
    MS_ASSIGN_OR_RETURN(status, rpc::StatusOfCluster(master.address));
  }
  absl::PrintF("Found %s without a master. Ignored the flags, and started only a master, at\n%s\n",
               Plural(workers, "worker"), master.address);
  return absl::OkStatus();
}

}  // namespace

absl::Status StartCluster(const ClusterFlags& flags) {
  MS_ASSIGN_OR_RETURN(const File lock, LockDaemonFolder(LocalClusterDir()));
  if (const std::optional<std::string> url = LocalClusterUrl()) {
    return absl::AlreadyExistsError(absl::StrFormat(
        "A cluster is already running at %s. Stop it with 'minispark cluster stop'.", *url));
  }
  if (const int workers = static_cast<int>(RunningDaemons().size()); workers > 0)
    return RestartMaster(workers);
  std::vector<Daemon> started;
  absl::Status status = LaunchAll(flags, started);
  if (status.ok()) return status;
  for (const Daemon& daemon : started) {
    kill(daemon.pid, SIGKILL);
    WaitForExit(daemon.pid);
  }
  ScratchDir::Sweep(ReadFile(WorkDirNote()).value_or(""), kWorkDirPrefix);
  return status;
}

absl::Status StopCluster() {
  MS_ASSIGN_OR_RETURN(const File lock, LockDaemonFolder(LocalClusterDir()));
  const std::vector<Daemon> daemons = RunningDaemons();
  for (const Daemon& daemon : daemons) {
    daemon.Signal(SIGINT);
    daemon.Signal(SIGCONT);
    // Drivers then learn that the cluster is gone, rather than wait for other workers.
    if (daemon.name == "master") daemon.AwaitEnd();
  }
  for (const Daemon& daemon : daemons) daemon.AwaitEnd();
  ScratchDir::Sweep(ReadFile(WorkDirNote()).value_or(""), kWorkDirPrefix);
  // A master that had died could not, and the next one would start those jobs again.
  if (!daemons.empty()) RemoveTree(SubmissionsDir(LastMasterPort()));
  absl::PrintF("%s\n", daemons.empty() ? "No cluster is running." : "Stopped the cluster.");
  return absl::OkStatus();
}

}  // namespace minispark::cli
