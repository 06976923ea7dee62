#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "common/app_folder.h"
#include "common/config.h"
#include "driver/coordinator.h"
#include "driver/progress/progress_bar.h"
#include "driver/shared_variables.h"

namespace minispark::internal {

// One application's driver, as the user's threads see it. Thread-safe. Errors are thrown.
class Runtime {
 public:
  // Only one may be running in a process. `on_killed` is called, on any thread, when the master
  // says to end the application.
  static std::shared_ptr<Runtime> Create(Config config, std::function<void()> on_killed);
  // The one that is running.
  static std::shared_ptr<Runtime> Active();

  // Blocks until there are executors.
  void Start();
  // Fails the running jobs and all later ones.
  void Abort(const std::string& reason);
  // Records the end and lets go of the executors. Only the first call counts. False if user code
  // still runs in this process, which must then end without destructors.
  bool Stop(proto::Event::AppEnded::State state, const std::string& error);

  // An action's claim to run jobs. It lapses when its group, or all jobs, are cancelled.
  struct Ticket {
    std::string group;
    int64_t number = 0;
  };
  // For the calling thread's job group.
  Ticket NewTicket();
  static void SetJobGroup(std::string group);
  // Those of one group, or all.
  void CancelJobs(const std::optional<std::string>& group);

  JobOutcome RunJob(const Ticket& ticket, const std::function<PlannedJob(Planner&)>& plan,
                    int64_t result_allowance);
  // Runs `use` on the coordinator's loop, after all that was submitted before.
  void Tell(std::function<void(Coordinator&)> use);

  // Hold it to read or change what links nodes, and how they are persisted.
  std::mutex& lineage_mutex() { return lineage_mutex_; }

  std::string checkpoint_dir();
  void set_checkpoint_dir(std::string dir);

  AppId id() const { return id_; }
  const Config& config() const { return config_; }
  int default_parallelism() const { return default_parallelism_; }
  int NextNodeId() { return next_node_id_++; }
  BlobStore& blobs() { return blobs_; }
  SharedVariables& shared_variables() { return shared_variables_; }

 private:
  Runtime(Config config, std::function<void()> on_killed);

  const Config config_;
  AppId id_ = 0;
  std::optional<AppFolder> folder_;
  std::optional<ProgressBar> progress_bar_;
  std::optional<EventLogWriter> event_log_;
  BlobStore blobs_;
  SharedVariables shared_variables_{blobs_};
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Coordinator> coordinator_;
  int default_parallelism_ = 1;
  std::atomic<int> next_node_id_ = 0;

  // Also held from planning a job to posting it, so that the coordinator learns of stages in order.
  // It guards the members down to the next lock.
  std::mutex lineage_mutex_;
  Planner planner_;
  std::string checkpoint_dir_;
  int64_t tickets_ = 0;
  // The last ticket that is void, for a group or for all.
  std::map<std::optional<std::string>, int64_t> cancelled_through_;

  std::mutex stopping_;
  std::optional<bool> stopped_cleanly_;
};

}  // namespace minispark::internal
