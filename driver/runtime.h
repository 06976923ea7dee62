#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>

#include "common/config.h"
#include "driver/coordinator.h"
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

  JobOutcome RunJob(const std::function<PlannedJob(Planner&)>& plan, int64_t result_allowance);
  void ReleaseStage(int stage);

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
  File text_log_;
  std::optional<EventLogWriter> event_log_;
  BlobStore blobs_;
  SharedVariables shared_variables_{blobs_};
  std::unique_ptr<Backend> backend_;
  std::unique_ptr<Coordinator> coordinator_;
  int default_parallelism_ = 1;
  std::atomic<int> next_node_id_ = 0;

  // Held from planning a job to posting it, so the coordinator learns of stages in order.
  std::mutex planning_;
  Planner planner_;

  std::mutex stopping_;
  std::optional<bool> stopped_cleanly_;
};

}  // namespace minispark::internal
