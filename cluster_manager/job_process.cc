#include "cluster_manager/job_process.h"

#include <absl/strings/str_join.h>
#include <fcntl.h>
#include <sys/wait.h>

#include <fstream>

#include "common/config.h"
#include "common/executor_launch.h"
#include "common/file.h"
#include "common/installation.h"
#include "common/log_file.h"
#include "common/shipping.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"

namespace minispark {
namespace {

constexpr absl::Duration kMemoryCheckInterval = absl::Milliseconds(50);
constexpr int64_t kLeastDefaultOverhead = 384 * kMiB;
constexpr int kCannotStartCode = 126;

// Room for a crash report.
constexpr uint64_t kTailBytes = 32 << 10;

proto::ProcessExit NotStarted(const absl::Status& why) {
  proto::ProcessExit exit;
  exit.set_reason("could not be started: " + MessageOf(why));
  exit.set_code(kCannotStartCode);
  return exit;
}

proto::ProcessExit Ended(int wait_status, const std::string& log) {
  proto::ProcessExit exit;
  exit.set_reason(DescribeExit(wait_status));
  exit.set_code(WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status));
  exit.set_log_tail(LogTail(log, kTailBytes));
  return exit;
}

// Without the pages of files, which the kernel can drop.
int64_t MemoryOf(pid_t pid) {
  int64_t mapped = 0;
  int64_t resident = 0;
  int64_t of_files = 0;
  std::ifstream(absl::StrFormat("/proc/%d/statm", pid)) >> mapped >> resident >> of_files;
  return (resident - of_files) * getpagesize();
}

}  // namespace

proto::ProcessExit JobProcess::RunExecutor(const proto::LaunchExecutor& launch, AppFiles& files,
                                           const std::function<void(pid_t)>& on_started) {
  if (const absl::Status status = StartExecutor(launch, files); !status.ok()) {
    return NotStarted(status);
  }
  const pid_t pid = process_->pid();
  // If the whole host runs short, the kernel is to pick an executor, not the worker.
  std::ofstream(absl::StrFormat("/proc/%d/oom_score_adj", pid)) << 500;
  on_started(pid);

  const proto::ExecutorGrant& grant = launch.grant();
  const int64_t overhead = launch.app().has_memory_overhead()
                               ? launch.app().memory_overhead()
                               : std::max(grant.memory() / 10, kLeastDefaultOverhead);
  bool too_large = false;
  std::optional<int> status;
  while (!(status = process_->Wait(kMemoryCheckInterval))) {
    too_large = too_large || MemoryOf(pid) > grant.memory() + overhead;
    if (too_large) process_->Kill();
  }
  proto::ProcessExit exit = Ended(*status, ExecutorLogPath(grant.app(), grant.id()));
  if (too_large) {
    exit.set_reason(absl::StrFormat(
        "ran out of memory: it took more than its %s and an overhead of %s. Raise "
        "spark.executor.memory, or spark.executor.memoryOverhead for what your own code allocates",
        FormatBytes(grant.memory()), FormatBytes(overhead)));
  }
  return exit;
}

proto::ProcessExit JobProcess::RunDriver(const proto::LaunchDriver& launch, AppFiles& files,
                                         const std::string& master_url) {
  if (const absl::Status status = StartDriver(launch, files, master_url); !status.ok()) {
    return NotStarted(status);
  }
  std::optional<int> status;
  while (!status) status = process_->Wait(absl::Hours(1));
  return Ended(*status, DriverOutputPath(launch.app().id(), /*standard_error=*/true));
}

absl::Status JobProcess::StartExecutor(const proto::LaunchExecutor& launch, AppFiles& files) {
  const proto::ExecutorGrant& grant = launch.grant();
  MS_ASSIGN_OR_RETURN(const std::string binary, files.Fetch());
  const std::string launch_path = files.dir() / absl::StrFormat("launch-%d", grant.id());
  MS_RETURN_IF_ERROR(WriteFileAtomically(launch_path, launch.SerializeAsString()));
  const std::string log = ExecutorLogPath(grant.app(), grant.id());
  return Start({.program = binary,
                .argv = {launch.app().argv().begin(), launch.app().argv().end()},
                .environment = {{kExecutorLaunchVariable, launch_path}},
                .working_dir = ShippedFilesDir(files.dir())},
               log, log);
}

absl::Status JobProcess::StartDriver(const proto::LaunchDriver& launch, AppFiles& files,
                                     const std::string& master_url) {
  const proto::AppDescription& app = launch.app();
  MS_ASSIGN_OR_RETURN(const std::string binary, files.Fetch());
  const std::filesystem::path shipped = ShippedFilesDir(files.dir());
  MS_ASSIGN_OR_RETURN(Config config, SettingsOf(app));
  std::vector<std::string> copies;
  for (const proto::ShippedFile& file : app.files()) copies.push_back(shipped / file.name());
  MS_RETURN_IF_ERROR(config.Set(settings::kFiles, absl::StrJoin(copies, ",")));
  MS_RETURN_IF_ERROR(config.Set(settings::kMaster, master_url));
  // Relative paths mean what they meant to the submitter. Where its folder does not exist they
  // must fail, not lead into scratch space that is about to be removed.
  std::error_code ignored;
  const bool has_folder = std::filesystem::is_directory(launch.working_dir(), ignored);
  return Start({.program = binary,
                .argv = {app.argv().begin(), app.argv().end()},
                .environment = {config.AsVariable(), {kAppIdVariable, FormatAppId(app.id())}},
                .working_dir = has_folder ? launch.working_dir() : "/proc"},
               DriverOutputPath(app.id(), /*standard_error=*/false),
               DriverOutputPath(app.id(), /*standard_error=*/true));
}

absl::Status JobProcess::Start(SpawnOptions options, const std::string& output,
                               const std::string& error) {
  MS_RETURN_IF_ERROR(MakePrivateDirs(std::filesystem::path(output).parent_path()));
  MS_ASSIGN_OR_RETURN(const File out, File::Open(output, O_WRONLY | O_CREAT | O_APPEND));
  MS_ASSIGN_OR_RETURN(const File err, File::Open(error, O_WRONLY | O_CREAT | O_APPEND));
  options.output = out.fd();
  options.error = err.fd();
  options.environment[kStateDirVariable] = StateDir();
  options.environment.merge(VariablesForCopiedJob());
  const std::lock_guard lock(mutex_);
  if (killed_) return absl::CancelledError("it was no longer wanted");
  MS_ASSIGN_OR_RETURN(process_, GuardedProcess::Start(options));
  return absl::OkStatus();
}

void JobProcess::Kill() {
  const std::lock_guard lock(mutex_);
  killed_ = true;
  if (process_ != nullptr) process_->Kill();
}

}  // namespace minispark
