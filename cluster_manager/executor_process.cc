#include "cluster_manager/executor_process.h"

#include <fcntl.h>
#include <sys/wait.h>

#include <csignal>

#include "common/executor_launch.h"
#include "common/file.h"
#include "common/log_file.h"
#include "common/process.h"
#include "common/state_dir.h"
#include "common/status.h"

namespace minispark {
namespace {

// Room for a crash report.
constexpr uint64_t kTailBytes = 32 << 10;

}  // namespace

absl::StatusOr<pid_t> ExecutorProcess::Start(AppFiles& files, const rpc::Credentials& credentials) {
  const proto::ExecutorGrant& grant = launch_.grant();
  MS_ASSIGN_OR_RETURN(const std::string binary, files.Fetch(credentials));
  const std::string launch_path = files.dir() / absl::StrFormat("launch-%d", grant.id());
  MS_RETURN_IF_ERROR(WriteFileAtomically(launch_path, launch_.SerializeAsString()));
  MS_ASSIGN_OR_RETURN(const File log, File::Open(ExecutorLogPath(grant.app(), grant.id()),
                                                 O_WRONLY | O_CREAT | O_APPEND));
  const std::lock_guard lock(mutex_);
  if (killed_) return absl::CancelledError("it was no longer wanted");
  MS_ASSIGN_OR_RETURN(pid_,
                      Spawn({.program = binary,
                             .argv = {launch_.app().argv().begin(), launch_.app().argv().end()},
                             .environment = {{kExecutorLaunchVariable, launch_path},
                                             {"MINISPARK_STATE_DIR", StateDir()}},
                             .working_dir = ShippedFilesDir(files.dir()),
                             .output = log.fd(),
                             .error = log.fd()}));
  return pid_;
}

proto::ExecutorExit ExecutorProcess::Run(
    AppFiles& files, const rpc::Credentials& credentials,
    const std::function<void(const proto::ExecutorStarted&)>& on_started) {
  proto::ExecutorExit exit;
  exit.mutable_executor()->set_app(launch_.grant().app());
  exit.mutable_executor()->set_id(launch_.grant().id());
  const absl::StatusOr<pid_t> pid = Start(files, credentials);
  if (!pid.ok()) {
    exit.set_reason("could not be started: " + MessageOf(pid.status()));
    return exit;
  }
  proto::ExecutorStarted started;
  *started.mutable_executor() = exit.executor();
  started.set_pid(*pid);
  on_started(started);

  // Until it is reaped, its id still names its group, and what its tasks started can be killed.
  siginfo_t ended = {};
  TEMP_FAILURE_RETRY(waitid(P_PID, *pid, &ended, WEXITED | WNOWAIT));
  {
    const std::lock_guard lock(mutex_);
    kill(-std::exchange(pid_, 0), SIGKILL);
  }
  exit.set_reason(DescribeExit(WaitForExit(*pid)));
  exit.set_log_tail(
      LogTail(ExecutorLogPath(launch_.grant().app(), launch_.grant().id()), kTailBytes));
  return exit;
}

void ExecutorProcess::Kill() {
  const std::lock_guard lock(mutex_);
  killed_ = true;
  if (pid_ > 0) kill(-pid_, SIGKILL);
}

}  // namespace minispark
