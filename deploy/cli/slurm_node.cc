// What srun runs on each node under `--master slurm`. See deploy/slurm/protocol.h.

#include <absl/strings/numbers.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <iostream>
#include <thread>

#include "common/host.h"
#include "common/logging.h"
#include "common/rpc/credentials.h"
#include "common/scratch_dir.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"
#include "deploy/cli/commands.h"
#include "deploy/slurm/protocol.h"

namespace minispark::cli {
namespace {

// Zero if it is not set.
int64_t Variable(const char* name) {
  int64_t number = 0;
  return absl::SimpleAtoi(GetEnv(name).value_or(""), &number) ? number : 0;
}

// Slurm grants without enforcing at some sites, and says 0 for "all".
int64_t Within(int64_t granted, int64_t present) {
  return granted > 0 ? std::min(granted, present) : present;
}

void AnnounceAndStopAtEndOfInput() {
  std::cout << slurm::kJoined << '\n' << std::flush;
  std::thread([] {
    for (char ignored = 0; TEMP_FAILURE_RETRY(read(STDIN_FILENO, &ignored, 1)) > 0;) {
    }
    kill(getpid(), SIGINT);
  }).detach();
}

}  // namespace

absl::Status RunSlurmNode() {
  const std::optional<std::string> submitter = GetEnv("SLURM_LAUNCH_NODE_IPADDR");
  if (!submitter) return absl::FailedPreconditionError("This command is only for srun to start.");
  if (std::error_code ignored; !std::filesystem::exists(rpc::CredentialsDir(), ignored)) {
    return absl::FailedPreconditionError(absl::StrFormat(
        "The node %s does not see the state folder %s. Set MINISPARK_STATE_DIR to a folder that "
        "all nodes share.",
        HostName(), StateDir().string()));
  }
  std::cout << slurm::kHello << ' ' << Variable("SLURM_STEP_NUM_TASKS") << ' ' << *submitter << '\n'
            << std::flush;
  WorkerFlags flags{.drain_seconds = 0, .on_joined = AnnounceAndStopAtEndOfInput};
  // The submitting side has given up, and says why.
  if (!std::getline(std::cin, flags.master)) return absl::OkStatus();

  const int64_t cpus = Variable("SLURM_CPUS_ON_NODE");
  const int64_t per_cpu = Variable("SLURM_MEM_PER_CPU");
  const int64_t mebibytes = per_cpu > 0 ? per_cpu * cpus : Variable("SLURM_MEM_PER_NODE");
  flags.cores = static_cast<int>(Within(cpus, HostCores()));
  flags.memory = WorkerShareOf(Within(mebibytes * kMiB, HostMemory()));
  // The state folder is on a network, which is no place for shuffle files.
  const std::string local = GetEnv("SLURM_TMPDIR").value_or(GetEnv("TMPDIR").value_or("/tmp"));
  MS_ASSIGN_OR_RETURN(const ScratchDir scratch, ScratchDir::Create(local, "minispark-slurm-"));
  flags.work_dir = scratch.path();
  // Standard error is the job's. The driver logs what becomes of workers and executors.
  StopLogging();
  return RunWorker(flags);
}

}  // namespace minispark::cli
