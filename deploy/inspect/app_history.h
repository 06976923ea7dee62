// The one model of an application, behind the commands, the web UI, metrics and traces.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/status/statusor.h>

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "common/ids.h"
#include "deploy/inspect/task.h"
#include "proto/events.pb.h"

namespace minispark::proto {
class EventRecap;
}  // namespace minispark::proto

namespace minispark::inspect {

struct Stage {
  // Logs of early versions lack the operations.
  proto::StageOutline outline;
  // The first job that ran it or, until one has, planned it.
  int job = 0;
  std::optional<int64_t> start_time;
  // Of its runs that have ended. A stage runs again when its output is lost.
  int64_t run_time = 0;
  // When the run that is under way began.
  std::optional<int64_t> running_since;
  bool complete = false;
  // The cores that the application had when it started.
  int slots = 0;
  // Whether another stage ran at the same time.
  bool shared_slots = false;
  // Those of its caches that held all their partitions when it started.
  std::set<int> full_caches;
  // Places in `AppHistory::tasks`.
  std::vector<size_t> tasks;
  std::optional<size_t> last_failure;
  absl::flat_hash_set<int> succeeded_partitions;
  int64_t failed_attempts = 0;
  // Of the attempts that count.
  MetricTotals totals;
};

struct Job {
  std::string name;
  std::string group;
  int64_t start_time = 0;
  std::optional<int64_t> end_time;
  std::string error;
  std::optional<int> final_stage;
  // Those that it planned or ran.
  std::set<int> stages;
};

struct Executor {
  proto::ExecutorGrant grant;
  int64_t added_time = 0;
  std::optional<int64_t> removed_time;
  std::string removal_reason;
  // Attempts that were sent to it and have not ended.
  int64_t active = 0;
  Tally tally;
};

// A persisted RDD. Once it is released, it stays as it was last.
struct Cache {
  struct Block {
    int64_t memory_bytes = 0;
    int64_t disk_bytes = 0;
  };

  // Those that some executor holds.
  int HeldPartitions() const;

  proto::Operation rdd;
  // By partition and executor.
  std::map<std::pair<int, int>, Block> blocks;
  int64_t evictions = 0;
  bool released = false;
};

struct Accumulator {
  std::string name;
  std::string where;
  // The total after each job that added to it.
  std::vector<std::pair<int, std::string>> values;
};

struct Plan {
  proto::PlanRun run;
  int64_t end_time = 0;
};

// What an application's event log says so far, without the jobs that a long log has dropped. Times
// are in microseconds since 1970.
struct AppHistory {
  // Reads the events that are new. `observe` sees each, once it has been applied.
  absl::Status Update(const std::function<void(const proto::Event&)>& observe = nullptr);
  void Apply(const proto::Event& event);
  // Starts over from it after a gap, and else forgets what the log has dropped.
  void Apply(const proto::EventRecap& recap, bool after_gap);

  // A sentence on what was dropped. Empty if nothing was.
  std::string DroppedNotice() const;

  // Fails, saying where to look, if there is no such stage, task or executor.
  absl::Status CheckExists(std::optional<int> stage, std::optional<int> task,
                           std::optional<int> executor) const;

  // Null if it is unknown, or was handed back without having started.
  const Task* FindTask(int64_t task_id) const;
  // Those of one stage or of all, by stage and partition, and then in the order of their launch.
  std::vector<const Task*> SortedTasks(std::optional<int> stage) const;
  // The attempt that made a job fail. Null if none did.
  const Task* CulpritOf(const Job& job) const;
  // The stages whose output a job used without having to run them.
  std::set<int> SkippedStages(const Job& job) const;

  // "running", "succeeded", "failed", "killed", or "lost" if the driver died without a word.
  std::string State() const;
  std::string StateOf(const Job& job) const;
  // Also "pending", or "cancelled" if its job ended before it could start.
  std::string StateOf(const Stage& stage) const;
  std::string StateOf(const Task& task) const;

  // Now, or when the application ended.
  int64_t Horizon() const;
  int64_t TimeOf(const Stage& stage) const;
  int64_t TimeOf(const Task& task) const;

  AppId id = 0;
  // Leaves all that follows the counts empty, to save time and memory.
  bool summary_only = false;
  bool running = false;
  uint64_t log_position = 0;
  // The time up to which jobs and tasks may be missing, and that from which every event was read.
  // Both are 0 for a whole log.
  int64_t dropped_until = 0;
  int64_t read_from = 0;
  proto::Event::AppStarted started;
  int64_t start_time = 0;
  std::optional<proto::Event::AppEnded> ended;
  int64_t last_time = 0;
  int job_count = 0;
  int failed_job_count = 0;
  int plan_count = 0;

  std::map<int, Job> jobs;
  std::map<int, Stage> stages;
  std::set<int> running_stages;
  // By rising id. Those that were handed back are here, but in no stage's list.
  std::deque<Task> tasks;
  std::map<int, Executor> executors;
  // Of the executors that it has now.
  int cores = 0;
  std::map<int, Cache> caches;
  std::map<int64_t, Accumulator> accumulators;
  // Numbered from 0 as they end.
  std::map<int, Plan> plans;
};

// Those with a log on this host, the oldest first.
std::vector<AppId> ListApps();
// From an id, or "last".
absl::StatusOr<AppId> FindApp(const std::string& name);
absl::StatusOr<AppHistory> LoadApp(const std::string& name);

}  // namespace minispark::inspect
