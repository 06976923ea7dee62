#pragma once

#include <absl/status/statusor.h>
#include <sys/types.h>

#include <memory>
#include <string>
#include <vector>

namespace minispark::slurm {

// The job step that has a worker on each node of the allocation. See protocol.h.
class WorkerStep {
 public:
  static absl::StatusOr<std::unique_ptr<WorkerStep>> Launch();
  WorkerStep(const WorkerStep&) = delete;
  WorkerStep& operator=(const WorkerStep&) = delete;
  // Stops the workers, and waits for them.
  ~WorkerStep();

  // Waits for every node, and gives the address at which they reach this host.
  absl::StatusOr<std::string> AwaitNodes();
  // Then this returns once all have joined that master.
  absl::Status Join(const std::string& master_url);

  // That of srun. Only this object may reap it.
  pid_t pid() const { return pid_; }

 private:
  WorkerStep() = default;

  // The words of the next line that starts with `kind`.
  absl::StatusOr<std::vector<std::string>> Await(const char* kind);

  pid_t pid_ = 0;
  int input_ = -1;
  int output_ = -1;
  int workers_ = 0;
};

}  // namespace minispark::slurm
