#include "deploy/slurm/cluster.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>

#include "cluster_manager/master.h"
#include "common/file.h"
#include "common/host.h"
#include "common/logging.h"
#include "common/process.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "deploy/slurm/step.h"

namespace minispark::slurm {
namespace {

std::atomic<pid_t> running_driver = 0;

// Jobs of an array start at once, and must end up with the same certificate.
absl::StatusOr<rpc::Credentials> CredentialsWithCertificate() {
  MS_ASSIGN_OR_RETURN(rpc::Credentials credentials, rpc::Credentials::Load());
  if (!credentials.certificate.empty()) return credentials;
  // NFS locks only files that are open for writing.
  MS_ASSIGN_OR_RETURN(const File lock, File::Open(StateDir() / "certs.lock", O_RDWR | O_CREAT));
  if (flock(lock.fd(), LOCK_EX) != 0) return ErrnoError("lock", lock.path());
  const absl::Status created = rpc::CreateCertificate();
  if (!absl::IsAlreadyExists(created)) MS_RETURN_IF_ERROR(created);
  return rpc::Credentials::Load();
}

absl::StatusOr<std::unique_ptr<Master>> StartMaster(const Config& config,
                                                    const rpc::Credentials& credentials,
                                                    WorkerStep& step) {
  MS_ASSIGN_OR_RETURN(const std::string seen_as, step.AwaitNodes());
  const std::string named = config.Text(settings::kDriverHost);
  MS_ASSIGN_OR_RETURN(const rpc::Address address,
                      rpc::Address::Resolve(named.empty() ? seen_as : named, 0));
  MS_ASSIGN_OR_RETURN(auto server, rpc::Server::Listen(address, credentials));
  // Not by port, since masters on other hosts share the state folder.
  auto master = std::make_unique<Master>(
      std::move(server), StateDir() / "submissions" / absl::StrFormat("slurm-%x", RandomId()));
  MS_RETURN_IF_ERROR(step.Join(master->address().ToMasterUrl()));
  return master;
}

void PassSignalsOn(pid_t driver) {
  running_driver = driver;
  struct sigaction action = {};
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  action.sa_sigaction = [](int signal, siginfo_t* info, void* /*context*/) {
    // What is typed at a terminal has reached the driver already.
    if (info->si_code == SI_KERNEL && signal != SIGHUP) return;
    if (const pid_t pid = running_driver) kill(pid, signal);
  };
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    sigaction(signal, &action, nullptr);
  }
}

// Leaves the one that has ended unreaped.
pid_t FirstToEnd(pid_t one, pid_t other) {
  while (true) {
    siginfo_t info = {};
    if (TEMP_FAILURE_RETRY(waitid(P_ALL, 0, &info, WEXITED | WNOWAIT)) != 0) return one;
    if (info.si_pid == one || info.si_pid == other) return info.si_pid;
    WaitForExit(info.si_pid);
  }
}

// Gives the driver's exit code. It is waiting to read the master's URL from `url_pipe`.
absl::StatusOr<int> Supervise(const Config& config, pid_t driver, int url_pipe) {
  std::signal(SIGPIPE, SIG_IGN);
  // Standard error is the job's.
  StopLogging();
  MS_ASSIGN_OR_RETURN(const rpc::Credentials credentials, CredentialsWithCertificate());
  MS_ASSIGN_OR_RETURN(const auto step, WorkerStep::Launch());
  const auto master = StartMaster(config, credentials, *step);
  if (!master.ok()) return WithContext("Cannot start a worker on each node", master.status());
  PassSignalsOn(driver);
  dprintf(url_pipe, "%s", (*master)->address().ToMasterUrl().c_str());
  close(url_pipe);
  if (FirstToEnd(driver, step->pid()) != driver) {
    absl::FPrintF(stderr, "minispark: Slurm has ended the workers.\n");
    kill(driver, SIGTERM);
    siginfo_t ended = {};
    TEMP_FAILURE_RETRY(waitid(P_PID, driver, &ended, WEXITED | WNOWAIT));
  }
  running_driver = 0;
  const int status = WaitForExit(driver);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

std::string AwaitUrl(pid_t parent, int url_pipe) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::array<char, 256> url = {};
  const bool told = TEMP_FAILURE_RETRY(read(url_pipe, url.data(), url.size() - 1)) > 0;
  if (!told || getppid() != parent) _exit(1);
  close(url_pipe);
  return url.data();
}

}  // namespace

absl::StatusOr<std::string> ForkDriverWithCluster(const Config& config) {
  if (!GetEnv("SLURM_JOB_ID")) {
    return absl::FailedPreconditionError(
        "--master slurm works only inside a Slurm allocation, and SLURM_JOB_ID is not set. Run "
        "this command under sbatch or salloc.");
  }
  std::signal(SIGCHLD, SIG_DFL);
  std::array<int, 2> url_pipe = {};
  const pid_t parent = getpid();
  // gRPC would not survive a later fork.
  const pid_t driver = pipe2(url_pipe.data(), O_CLOEXEC) == 0 ? fork() : -1;
  if (driver < 0) return ErrnoError("start", "the driver");
  close(url_pipe[driver == 0 ? 1 : 0]);
  if (driver == 0) return AwaitUrl(parent, url_pipe[0]);
  const absl::StatusOr<int> code = Supervise(config, driver, url_pipe[1]);
  if (code.ok()) _exit(*code);
  close(url_pipe[1]);
  WaitForExit(driver);
  return code.status();
}

}  // namespace minispark::slurm
