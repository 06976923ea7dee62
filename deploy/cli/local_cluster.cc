// `minispark cluster start` and `stop`: daemons in the background, known by their locked pid files.

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <absl/strings/strip.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/wait.h>

#include <csignal>

#include "cluster_manager/submissions.h"
#include "common/daemon_file.h"
#include "common/host.h"
#include "common/process.h"
#include "common/rpc/methods.h"
#include "common/scratch_dir.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"
#include "deploy/cli/commands.h"
#include "deploy/cli/remote.h"

namespace minispark::cli {
namespace {

namespace fs = std::filesystem;

constexpr absl::Duration kPatience = absl::Seconds(20);
constexpr absl::Duration kPollInterval = absl::Microseconds(500);

struct Daemon {
  fs::path pid_file() const { return LocalClusterDir() / (name + ".pid"); }
  fs::path log() const { return LocalClusterDir() / (name + ".log"); }

  std::string name;
  pid_t pid = 0;
};

// Holds the workers' folder, so that `stop` can clear what killed workers left there.
fs::path WorkDirNote() { return LocalClusterDir() / "work-dir"; }

// Keeps two of these commands from running at once.
absl::StatusOr<File> LockClusterDir() {
  MS_RETURN_IF_ERROR(MakePrivateDirs(LocalClusterDir()));
  MS_ASSIGN_OR_RETURN(File dir, File::OpenForRead(LocalClusterDir()));
  if (flock(dir.fd(), LOCK_EX) != 0) return ErrnoError("lock", dir.path());
  return dir;
}

// The master comes first.
std::vector<Daemon> RunningDaemons() {
  std::vector<Daemon> daemons;
  for (const auto& entry : fs::directory_iterator(LocalClusterDir())) {
    if (entry.path().extension() != ".pid") continue;
    if (const auto info = ReadDaemonFile(entry.path()))
      daemons.push_back({entry.path().stem(), info->pid});
  }
  std::ranges::sort(daemons, {}, &Daemon::name);
  return daemons;
}

absl::Status Launch(const std::string& name, std::vector<std::string> arguments,
                    std::vector<Daemon>& started) {
  Daemon daemon{name};
  MS_ASSIGN_OR_RETURN(const File log, File::Open(daemon.log(), O_WRONLY | O_CREAT | O_APPEND));
  const std::string self = fs::read_symlink("/proc/self/exe");
  arguments.insert(arguments.begin(), self);
  arguments.insert(arguments.end(), {"--pid-file", daemon.pid_file()});
  MS_ASSIGN_OR_RETURN(daemon.pid, Spawn({.program = self,
                                         .argv = arguments,
                                         .environment = {{"MINISPARK_STATE_DIR", StateDir()}},
                                         .working_dir = "/",
                                         .output = log.fd(),
                                         .error = log.fd()}));
  started.push_back(daemon);
  return absl::OkStatus();
}

// Leaves a child that has ended unreaped, so its id stays ours.
bool HasEnded(pid_t child) {
  siginfo_t info = {};
  return waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

absl::StatusOr<DaemonInfo> AwaitStart(const Daemon& daemon) {
  const absl::Time deadline = absl::Now() + kPatience;
  for (; !HasEnded(daemon.pid) && absl::Now() < deadline; absl::SleepFor(kPollInterval)) {
    if (const auto info = ReadDaemonFile(daemon.pid_file())) return *info;
  }
  const std::string log = ReadFile(daemon.log()).value_or("");
  return absl::UnavailableError(
      absl::StrFormat("The %s did not start: %s", daemon.name,
                      absl::StripPrefix(absl::StripAsciiWhitespace(log), "minispark: ")));
}

absl::Status LaunchAll(const ClusterFlags& flags, std::vector<Daemon>& started) {
  const int workers = flags.workers > 0 ? flags.workers : 2;
  const WorkerFlags& worker = flags.worker;
  const int cores = worker.cores > 0 ? worker.cores : std::max(1, HostCores() / workers);
  const int64_t memory = worker.memory > 0 ? worker.memory : HostMemory() / 4 * 3 / workers;
  const std::string work_dir =
      worker.work_dir.empty() ? DefaultWorkDir() : fs::absolute(worker.work_dir);
  MS_RETURN_IF_ERROR(WriteFileAtomically(WorkDirNote(), work_dir));

  for (const auto& entry : fs::directory_iterator(LocalClusterDir())) {
    if (entry.path().extension() == ".log") RemoveTree(entry.path());
  }
  MS_RETURN_IF_ERROR(Launch("master", {"master", "--port", std::to_string(flags.port)}, started));
  MS_ASSIGN_OR_RETURN(const DaemonInfo master, AwaitStart(started.front()));
  for (int i = 0; i < workers; ++i) {
    MS_RETURN_IF_ERROR(Launch(absl::StrFormat("worker-%d", i),
                              {"worker", master.address, "--cores", std::to_string(cores),
                               "--memory", absl::StrFormat("%db", memory), "--work-dir", work_dir,
                               "--timeout", std::to_string(worker.timeout_seconds)},
                              started));
  }
  for (const Daemon& daemon : started) MS_RETURN_IF_ERROR(AwaitStart(daemon).status());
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
  MS_ASSIGN_OR_RETURN(const DaemonInfo master, AwaitStart(started.front()));
  proto::ClusterStatus status;
  for (const absl::Time deadline = absl::Now() + kWorkerReturnPatience;
       status.workers_size() < workers && absl::Now() < deadline;
       absl::SleepFor(absl::Milliseconds(20))) {
    MS_ASSIGN_OR_RETURN(const std::string reply,
                        CallMaster(master.address, rpc::kGetStatus, proto::Empty()));
    status.ParseFromString(reply);
  }
  absl::PrintF("Found %s without a master. Ignored the flags, and started only a master, at\n%s\n",
               Plural(workers, "worker"), master.address);
  return absl::OkStatus();
}

void Signal(const Daemon& daemon, int signal) {
  if (IsLocked(daemon.pid_file())) kill(daemon.pid, signal);
}

void AwaitEnd(const Daemon& daemon) {
  const absl::Time deadline = absl::Now() + kPatience;
  while (IsLocked(daemon.pid_file())) {
    if (absl::Now() > deadline) Signal(daemon, SIGKILL);
    absl::SleepFor(kPollInterval);
  }
}

}  // namespace

absl::Status StartCluster(const ClusterFlags& flags) {
  MS_ASSIGN_OR_RETURN(const File lock, LockClusterDir());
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
  MS_ASSIGN_OR_RETURN(const File lock, LockClusterDir());
  const std::vector<Daemon> daemons = RunningDaemons();
  for (const Daemon& daemon : daemons) {
    Signal(daemon, SIGINT);
    Signal(daemon, SIGCONT);
    // Drivers then learn that the cluster is gone, rather than wait for other workers.
    if (daemon.name == "master") AwaitEnd(daemon);
  }
  for (const Daemon& daemon : daemons) AwaitEnd(daemon);
  ScratchDir::Sweep(ReadFile(WorkDirNote()).value_or(""), kWorkDirPrefix);
  // A master that had died could not, and the next one would start those jobs again.
  if (!daemons.empty()) RemoveTree(SubmissionsDir(LastMasterPort()));
  absl::PrintF("%s\n", daemons.empty() ? "No cluster is running." : "Stopped the cluster.");
  return absl::OkStatus();
}

}  // namespace minispark::cli
