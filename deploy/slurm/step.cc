#include "deploy/slurm/step.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <absl/time/clock.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <filesystem>

#include "common/host.h"
#include "common/process.h"
#include "common/rpc/address.h"
#include "common/state_dir.h"
#include "common/status.h"
#include "common/units.h"
#include "deploy/slurm/protocol.h"

namespace minispark::slurm {
namespace {

constexpr absl::Duration kStartPatience = absl::Minutes(5);
constexpr absl::Duration kStopPatience = absl::Minutes(1);

// These would shape the step after the user's own tasks, or change its output.
constexpr std::array kUnwantedVariables = {
    "SLURM_CPUS_PER_TASK", "SRUN_CPUS_PER_TASK", "SLURM_TRES_PER_TASK", "SLURM_DISTRIBUTION",
    "SLURM_EXACT",         "SLURM_EXCLUSIVE",    "SLURM_LABELIO",       "SLURM_STDOUTMODE"};

// Fails with OutOfRange at the end.
absl::StatusOr<std::string> ReadLine(int fd, absl::Time deadline) {
  std::string line;
  while (true) {
    const auto millis = std::max<int64_t>(0, absl::ToInt64Milliseconds(deadline - absl::Now()));
    pollfd watched = {fd, POLLIN};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, static_cast<int>(millis))) == 0) {
      return absl::DeadlineExceededError("a node did not answer in time");
    }
    char next = 0;
    if (read(fd, &next, 1) != 1) return absl::OutOfRangeError("srun has ended");
    if (next == '\n') return line;
    line += next;
  }
}

// Unlike sbatch, salloc sets no variable for memory that came from the site's default.
void ExportDefaultMemory() {
  if (GetEnv("SLURM_MEM_PER_CPU") || GetEnv("SLURM_MEM_PER_NODE")) return;
  std::array<int, 2> output = {};
  if (pipe2(output.data(), O_CLOEXEC) != 0) return;
  const absl::StatusOr<pid_t> pid =
      Spawn({.program = "scontrol",
             .argv = {"scontrol", "show", "job", GetEnv("SLURM_JOB_ID").value_or("")},
             .output = output[1]});
  close(output[1]);
  const absl::Time deadline = absl::Now() + kStartPatience;
  for (absl::StatusOr<std::string> line; (line = ReadLine(output[0], deadline)).ok();) {
    for (const absl::string_view word : absl::StrSplit(*line, ' ')) {
      const std::pair<std::string, std::string> field = absl::StrSplit(word, '=');
      const std::optional<int64_t> bytes = ParseBytes(field.second, kMiB);
      if (!field.first.starts_with("MinMemory") || bytes.value_or(0) == 0) continue;
      setenv(field.first == "MinMemoryCPU" ? "SLURM_MEM_PER_CPU" : "SLURM_MEM_PER_NODE",
             std::to_string(bytes.value_or(0) / kMiB).c_str(), /*replace=*/1);
    }
  }
  close(output[0]);
  if (pid.ok()) WaitForExit(*pid);
}

std::vector<std::string> SrunCommand() {
  const std::string nodes = GetEnv("SLURM_JOB_NUM_NODES").value_or("1");
  // The shell also tells of a node where this binary is missing or cannot be loaded. It outlasts
  // SIGTERM, since Slurm kills what a task leaves behind.
  const std::string script =
      absl::StrFormat(R"(trap : TERM; "$0" %s || { echo %s "$SLURMD_NODENAME"; exit 1; })",
                      kWorkerCommand, kFailed);
  return {"srun", "--job-name=minispark", "--nodes=" + nodes, "--ntasks=" + nodes,
          "--ntasks-per-node=1",
          // All that the allocation has on a node, even if this process runs in a step there.
          "--whole", "--overlap", "--cpu-bind=none",
          // The other workers go on if one is lost.
          "--no-kill", "--kill-on-bad-exit=0", "--wait=0",
          // Whatever the site's defaults are.
          "--mpi=none", "--export=ALL", "--input=all", "--quiet", "/bin/sh", "-c", script,
          std::filesystem::read_symlink("/proc/self/exe")};
}

}  // namespace

absl::StatusOr<std::unique_ptr<WorkerStep>> WorkerStep::Launch() {
  for (const char* name : kUnwantedVariables) unsetenv(name);
  ExportDefaultMemory();
  std::array<int, 2> input = {};
  std::array<int, 2> output = {};
  if (pipe2(input.data(), O_CLOEXEC) != 0 || pipe2(output.data(), O_CLOEXEC) != 0) {
    return ErrnoError("start", "srun");
  }
  std::unique_ptr<WorkerStep> step(new WorkerStep);
  step->input_ = input[1];
  step->output_ = output[0];
  const absl::StatusOr<pid_t> pid = Spawn({.program = "srun",
                                           .argv = SrunCommand(),
                                           .environment = {{kStateDirVariable, StateDir()}},
                                           .input = input[0],
                                           .output = output[1],
                                           .error = STDERR_FILENO});
  close(input[0]);
  close(output[1]);
  MS_ASSIGN_OR_RETURN(step->pid_, pid);
  return step;
}

WorkerStep::~WorkerStep() {
  close(input_);
  if (pid_ > 0) {
    const absl::Time deadline = absl::Now() + kStopPatience;
    absl::Status status;
    while (status.ok()) status = ReadLine(output_, deadline).status();
    if (!absl::IsOutOfRange(status)) kill(pid_, SIGKILL);
    WaitForExit(pid_);
  }
  close(output_);
}

absl::StatusOr<std::string> WorkerStep::AwaitNodes() {
  rpc::Address chosen;
  int heard = 0;
  do {
    MS_ASSIGN_OR_RETURN(const std::vector<std::string> words, Await(kHello));
    if (words.size() != 3 || !absl::SimpleAtoi(words[1], &workers_)) {
      return absl::DataLossError("A node runs another version of minispark.");
    }
    // If this host is one of the nodes, it may know itself by loopback.
    if (chosen.ip.empty() || chosen.IsLoopback()) chosen.ip = words[2];
  } while (++heard < workers_);
  return chosen.ip;
}

absl::Status WorkerStep::Join(const std::string& master_url) {
  if (dprintf(input_, "%s\n", master_url.c_str()) < 0) return ErrnoError("write to", "srun");
  for (int i = 0; i < workers_; ++i) MS_RETURN_IF_ERROR(Await(kJoined).status());
  return absl::OkStatus();
}

absl::StatusOr<std::vector<std::string>> WorkerStep::Await(const char* kind) {
  const absl::Time deadline = absl::Now() + kStartPatience;
  while (true) {
    MS_ASSIGN_OR_RETURN(const std::string line, ReadLine(output_, deadline));
    std::vector<std::string> words = absl::StrSplit(line, ' ');
    if (words.front() == kind) return words;
    if (words.front() == kFailed) return absl::UnavailableError("it failed on " + words.back());
  }
}

}  // namespace minispark::slurm
