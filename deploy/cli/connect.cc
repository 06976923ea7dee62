// `minispark connect start`, `run`, `url` and `stop`.

#include <csignal>

#include "common/config.h"
#include "common/rpc/credentials.h"
#include "common/rpc/proof.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "deploy/cli/background.h"
#include "deploy/cli/commands.h"

namespace minispark::cli {
namespace {

// It may have to wait for a cluster's cores.
constexpr absl::Duration kStartPatience = absl::Minutes(1);

Daemon ServerDaemon() { return {StateDir() / "connect", "server"}; }

// The server as a job to submit. `mode` is "start" or "run".
absl::StatusOr<SubmitFlags> ServerJob(const char* mode, const ConnectFlags& flags,
                                      SubmitFlags job) {
  const std::string pid_file = ServerDaemon().pid_file();
  if (const auto running = ReadDaemonFile(pid_file)) {
    return absl::AlreadyExistsError(absl::StrFormat(
        "A Spark Connect server is already running at %s. 'minispark connect url' prints its URL.",
        running->address));
  }
  MS_ASSIGN_OR_RETURN(const Config config, ConfigOf(job));
  if (config.Text(settings::kAppName).empty())
    job.settings.push_back(std::string(settings::kAppName.name) + "=Spark Connect");
  MS_ASSIGN_OR_RETURN(const std::string program, JobBesideThisBinary("minispark-connect"));
  job.command = {program, mode, pid_file, std::to_string(flags.port)};
  if (!flags.host.empty()) {
    job.command.insert(job.command.end(), {flags.host, flags.bind.empty() ? flags.host : flags.bind,
                                           flags.certificate, flags.key});
  }
  return job;
}

}  // namespace

absl::Status RunConnect(const ConnectFlags& flags, const SubmitFlags& application) {
  MS_RETURN_IF_ERROR(MakePrivateDirs(ServerDaemon().folder));
  MS_ASSIGN_OR_RETURN(const SubmitFlags job, ServerJob("run", flags, application));
  return Submit(job);
}

absl::Status StartConnect(const ConnectFlags& flags, const SubmitFlags& application) {
  Daemon server = ServerDaemon();
  MS_ASSIGN_OR_RETURN(const File lock, LockDaemonFolder(server.folder));
  MS_ASSIGN_OR_RETURN(const SubmitFlags job, ServerJob("start", flags, application));
  MS_ASSIGN_OR_RETURN(const Config config, ConfigOf(job));
  RemoveTree(server.log());
  MS_RETURN_IF_ERROR(server.Launch({job.command[0], job.command, {config.AsVariable()}}));
  if (const auto started = server.AwaitStart(kStartPatience); !started.ok()) {
    kill(server.pid, SIGKILL);
    WaitForExit(server.pid);
    return started.status();
  }
  absl::PrintF("Started a Spark Connect server at\n");
  return PrintConnectUrl();
}

absl::Status PrintConnectUrl() {
  const auto running = ReadDaemonFile(ServerDaemon().pid_file());
  if (!running) {
    return absl::NotFoundError(
        "No Spark Connect server is running. Start one with 'minispark connect start'.");
  }
  MS_ASSIGN_OR_RETURN(const rpc::Credentials credentials, rpc::Credentials::Load());
  absl::PrintF("%s;token=%s\n", running->address, rpc::ConnectToken(credentials.token));
  return absl::OkStatus();
}

absl::Status StopConnect() {
  Daemon server = ServerDaemon();
  MS_ASSIGN_OR_RETURN(const File lock, LockDaemonFolder(server.folder));
  const auto running = ReadDaemonFile(server.pid_file());
  if (running) {
    server.pid = running->pid;
    server.Signal(SIGTERM);
    server.Signal(SIGCONT);
    server.AwaitEnd();
  }
  absl::PrintF("%s\n", running ? "Stopped the Spark Connect server."
                               : "No Spark Connect server is running.");
  return absl::OkStatus();
}

}  // namespace minispark::cli
