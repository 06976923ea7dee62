// What goes into the scheduler and what comes out.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace minispark::scheduling {

using JobId = int;
using StageId = int;
using ExecutorId = int;
using WorkerId = uint64_t;
using TaskId = int64_t;

// One partition of a persisted RDD.
struct CacheKey {
  auto operator<=>(const CacheKey&) const = default;

  int cache = 0;
  int partition = 0;
};

struct StageSpec {
  StageId id = 0;
  // One task for each. A task's index is its place here.
  std::vector<int> partitions;
  // The map stages whose output the tasks read.
  std::vector<StageId> parents;
  // A map stage's output stays until the stage is released. Any other stage ends with its job.
  bool is_map = false;
  // Empty, or for each task the cached partitions that it could use, the most useful first.
  std::vector<std::vector<CacheKey>> cache_keys;
  // All caches that its tasks may fill.
  std::vector<int> caches;
  // Empty, or for each task the hosts that store its input.
  std::vector<std::vector<std::string>> hosts;
};

// `new_stages` are those that the scheduler has not been told of yet.
struct JobSubmitted {
  JobId job = 0;
  std::vector<StageSpec> new_stages;
  StageId final_stage = 0;
};
struct JobCancelled {
  JobId job = 0;
  std::string reason;
};
// No job will need the map stage again.
struct StageReleased {
  StageId stage = 0;
};
struct ExecutorAdded {
  ExecutorId executor = 0;
  WorkerId worker = 0;
  int slots = 0;
  std::string host;
};
struct ExecutorLost {
  ExecutorId executor = 0;
  std::string reason;
  // Whether one of its tasks may have brought it down.
  bool suspicious = true;
};
// With its executors and its map outputs.
struct WorkerLost {
  WorkerId worker = 0;
};
// It wants to leave, once it has no task and no map output that is needed.
struct WorkerDraining {
  WorkerId worker = 0;
};
struct OutputMoved {
  TaskId map_task = 0;
  ExecutorId executor = 0;
  bool succeeded = false;
};
struct TaskSucceeded {
  TaskId task = 0;
  int64_t run_micros = 0;
  // Of a map task's output.
  uint64_t digest = 0;
};
struct TaskFailed {
  TaskId task = 0;
  std::string error;
  bool permanent = false;
};
struct FetchFailed {
  TaskId task = 0;
  StageId map_stage = 0;
  std::optional<TaskId> map_task;
  std::string error;
};
// It was killed, or handed back without having started.
struct TaskStopped {
  TaskId task = 0;
};
struct PartitionCached {
  CacheKey key;
  ExecutorId executor = 0;
  bool held = true;
};
struct CacheReleased {
  int cache = 0;
};
// Time has passed: see `Scheduler::wants_ticks`.
struct Tick {};

using Event = std::variant<JobSubmitted, JobCancelled, StageReleased, ExecutorAdded, ExecutorLost,
                           WorkerLost, WorkerDraining, OutputMoved, TaskSucceeded, TaskFailed,
                           FetchFailed, TaskStopped, PartitionCached, CacheReleased, Tick>;

struct LaunchTask {
  TaskId task = 0;
  StageId stage = 0;
  int partition = 0;
  int attempt = 0;
  ExecutorId executor = 0;
};
struct KillTask {
  TaskId task = 0;
  ExecutorId executor = 0;
};
// The success just reported is the one that counts.
struct CommitTask {
  StageId stage = 0;
  int index = 0;
  JobId job = 0;
  // False if the task only made lost output again.
  bool first_time = true;
};
// It will never report, because its executor is gone.
struct AbandonTask {
  TaskId task = 0;
  std::string reason;
};
// Map output came out differently when it was made again. What these stages and caches had made of
// the old output is void.
struct RollBack {
  std::vector<StageId> stages;
  std::vector<int> caches;
  // The stage whose output it was.
  StageId changed = 0;
};
struct StartStage {
  StageId stage = 0;
  JobId job = 0;
};
struct EndStage {
  StageId stage = 0;
  bool complete = false;
};
struct EndJob {
  JobId job = 0;
  // Nothing on success.
  std::optional<std::string> error;
};

// The executor is to copy a map output to its own worker.
struct MoveOutput {
  StageId stage = 0;
  int index = 0;
  TaskId map_task = 0;
  ExecutorId executor = 0;
};
// That copy is the one to read from now on.
struct CommitMove {
  MoveOutput move;
};
// It keeps failing, and has no task left. The scheduler has forgotten it.
struct ReplaceExecutor {
  ExecutorId executor = 0;
};
// No more executors are wanted there.
struct ExcludeWorker {
  WorkerId worker = 0;
  std::string reason;
};
// It has drained. The scheduler has forgotten it and its executors.
struct ReleaseWorker {
  WorkerId worker = 0;
};

using Action =
    std::variant<LaunchTask, KillTask, CommitTask, AbandonTask, RollBack, StartStage, EndStage,
                 EndJob, MoveOutput, CommitMove, ReplaceExecutor, ExcludeWorker, ReleaseWorker>;

struct Load {
  int executors = 0;
  int slots = 0;
  // Those that could run now, and have no slot.
  int waiting_tasks = 0;
  // Without a task or a cached partition.
  std::vector<ExecutorId> idle_executors;
};

}  // namespace minispark::scheduling
