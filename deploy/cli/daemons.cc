// `minispark master` and `minispark worker`.

#include <csignal>

#include "cluster_manager/master.h"
#include "cluster_manager/worker.h"
#include "common/daemon_file.h"
#include "common/host.h"
#include "common/logging.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "deploy/cli/commands.h"

namespace minispark::cli {
namespace {

// Make one before any thread starts, so that only `Wait` sees the signals.
class StopSignals {
 public:
  StopSignals() {
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGCHLD, SIG_DFL);
    sigemptyset(&signals_);
    sigaddset(&signals_, SIGTERM);
    sigaddset(&signals_, SIGINT);
    pthread_sigmask(SIG_BLOCK, &signals_, nullptr);
  }

  // Says that the daemon is up, until this object is destroyed.
  absl::Status Announce(const std::string& pid_file, const std::string& address) {
    if (pid_file.empty()) return absl::OkStatus();
    MS_ASSIGN_OR_RETURN(pid_file_, WriteDaemonFile(pid_file, address));
    return absl::OkStatus();
  }

  // Gives the signal, or -1 if none came in time.
  int Wait(absl::Duration patience = absl::InfiniteDuration()) const {
    const timespec limit = absl::ToTimespec(patience);
    return TEMP_FAILURE_RETRY(sigtimedwait(&signals_, nullptr, &limit));
  }

 private:
  sigset_t signals_ = {};
  File pid_file_;
};

}  // namespace

absl::Status RunMaster(const MasterFlags& flags) {
  StopSignals signals;
  MS_ASSIGN_OR_RETURN(const rpc::Credentials credentials, rpc::Credentials::Load());
  MS_ASSIGN_OR_RETURN(const rpc::Address address, rpc::Address::Resolve(flags.host, flags.port));
  MS_ASSIGN_OR_RETURN(auto server, rpc::Server::Listen(address, credentials));
  const auto submissions = SubmissionsDir(server->address().port);
  Master master(std::move(server), submissions);
  LogInfo("The master is at %s", master.address().ToMasterUrl());
  MS_RETURN_IF_ERROR(signals.Announce(flags.pid_file, master.address().ToMasterUrl()));
  if (signals.Wait() == SIGINT) master.EndApplications();
  LogInfo("Stopping");
  return absl::OkStatus();
}

absl::Status RunWorker(const WorkerFlags& flags) {
  StopSignals signals;
  MS_ASSIGN_OR_RETURN(const rpc::Address master, rpc::Address::FromMasterUrl(flags.master));
  MS_ASSIGN_OR_RETURN(
      const auto worker,
      Worker::Start({.master = master,
                     .host = flags.host,
                     .port = flags.port,
                     .cores = flags.cores > 0 ? flags.cores : HostCores(),
                     .memory = flags.memory > 0 ? flags.memory : WorkerShareOf(HostMemory()),
                     .work_dir = flags.work_dir.empty() ? DefaultWorkDir()
                                                        : std::filesystem::absolute(flags.work_dir),
                     .timeout = absl::Seconds(flags.timeout_seconds)}));
  MS_RETURN_IF_ERROR(signals.Announce(flags.pid_file, worker->address().ToString()));
  if (flags.on_joined) flags.on_joined();
  if (signals.Wait() == SIGTERM) {
    LogInfo("Draining");
    worker->Drain([] { kill(getpid(), SIGINT); });
    if (signals.Wait(absl::Seconds(flags.drain_seconds)) < 0) {
      LogWarning("Applications have not moved away within %d s", flags.drain_seconds);
    }
  }
  LogInfo("Stopping");
  return absl::OkStatus();
}

}  // namespace minispark::cli
