#pragma once

#include <future>
#include <map>
#include <set>

#include "driver/accumulator_ledger.h"
#include "driver/backend.h"
#include "driver/broadcast_tracker.h"
#include "driver/event_log.h"
#include "driver/map_outputs.h"
#include "driver/planner.h"
#include "driver/scheduler/scheduler.h"
#include "driver/vacated_workers.h"

namespace minispark {

inline constexpr const char* kJobCancelled = "The job was cancelled.";

struct JobOutcome {
  // Nothing on success.
  std::optional<std::string> error;
  bool cancelled = false;
  // Two readings of a clock that ticks whenever lost map output comes out differently: when that
  // last happened to the job's input, and when the job ended.
  int input_changed_at = 0;
  int ended_at = 0;
  // Of a result stage, one for each task.
  std::vector<SharedBytes> results;
  // Of a map stage that ran alone.
  MapStageResult map_stage;
  // From the attempts that counted, also if the job failed.
  std::vector<proto::AccumulatorUpdate> accumulator_updates;
  int job = 0;
};

// The scheduler's hands. It turns reports into the scheduler's events, carries out its actions,
// keeps what tasks produce, and writes the event log. Only for the backend's loop.
class Coordinator final : public BackendListener {
 public:
  Coordinator(Backend& backend, const Config& config, EventLogWriter& log, BlobStore& blobs);

  // Results may take `result_allowance` bytes.
  void Submit(PlannedJob job, int64_t result_allowance, std::promise<JobOutcome> done);
  void ReleaseStage(int stage);
  void ReleaseCache(int cache);
  void ReleaseBroadcast(int64_t blob);
  // Logs what happened outside the coordinator.
  void Record(proto::Event& event);
  // Those of one group, or all.
  void CancelJobs(const std::optional<std::string>& group);
  const std::optional<std::string>& abort_reason() const { return abort_reason_; }

  void OnExecutorAdded(const proto::ExecutorGrant& grant) override;
  void OnExecutorLost(int executor, const std::string& reason, bool suspicious) override;
  void OnWorkerLost(uint64_t worker) override;
  void OnWorkerDraining(uint64_t worker) override;
  void OnReport(int executor, proto::ExecutorReport& report, SharedBytes results) override;
  // Fails the running jobs and all later ones.
  void Abort(const std::string& reason) override;
  absl::StatusOr<proto::BlockLocations> LocateBlocks(
      const proto::LocateBlocksRequest& request) override;

  absl::StatusOr<proto::PieceSource> LocatePiece(const proto::LocatePieceRequest& request) override;
  scheduling::Load CurrentLoad() const override { return scheduler_.CurrentLoad(); }

 private:
  struct Stage {
    PlannedStage planned;
    MapOutputs outputs;
    // See `JobOutcome::input_changed_at`.
    int changed_at = 0;
  };
  struct Job {
    int final_stage = 0;
    int64_t result_allowance = 0;
    JobOutcome outcome;
    std::promise<JobOutcome> done;
    std::string group;
    AccumulatorLedger accumulators;
  };
  struct Executor {
    const proto::WorkerLocation* worker = nullptr;
    // The stages whose plans it has.
    std::set<int> plans;
    proto::ExecutorCommand outbox;
  };
  // The report that the scheduler is being told of.
  struct Reported {
    const Executor* executor = nullptr;
    proto::TaskReport* task = nullptr;
    SharedBytes result;
  };

  void Feed(const scheduling::Event& event);
  void Do(const scheduling::LaunchTask& action);
  void Do(const scheduling::KillTask& action);
  void Do(const scheduling::CommitTask& action);
  void Do(const scheduling::AbandonTask& action);
  void Do(const scheduling::RollBack& action);
  void Do(const scheduling::StartStage& action);
  void Do(const scheduling::EndStage& action);
  void Do(const scheduling::EndJob& action);
  void Do(const scheduling::MoveOutput& action);
  void Do(const scheduling::CommitMove& action);
  void Do(const scheduling::ReplaceExecutor& action);
  void Do(const scheduling::ExcludeWorker& action);
  void Do(const scheduling::ReleaseWorker& action);

  void RefuseOversized(scheduling::TaskId task);
  proto::ExecutorCommand& Outbox(int executor);
  void ForgetStage(int stage);
  void ForgetExecutor(int executor, const std::string& reason);
  // Ends each entry point: sends the commands that it gave rise to, one for each executor.
  void Dispatch();

  Backend& backend_;
  EventLogWriter& log_;
  const int64_t max_result_bytes_;
  const absl::Duration kill_timeout_;
  scheduling::Scheduler scheduler_;
  BroadcastTracker broadcasts_;
  VacatedWorkers vacated_workers_;
  std::map<int, Stage> stages_;
  std::map<int, Job> jobs_;
  std::map<int, Executor> executors_;
  std::map<uint64_t, proto::WorkerLocation> workers_;
  std::set<int> unsent_;
  Reported reported_;
  int rollbacks_ = 0;
  std::vector<int> oversized_jobs_;
  std::optional<std::string> abort_reason_;
  bool stage_started_ = false;
  bool flush_scheduled_ = false;
  bool tick_scheduled_ = false;
};

}  // namespace minispark
