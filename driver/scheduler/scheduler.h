#pragma once

#include <deque>
#include <map>
#include <set>
#include <vector>

#include "driver/scheduler/messages.h"

namespace minispark::scheduling {

// The time that one Tick stands for.
inline constexpr int64_t kTickMicros = 100'000;

struct Limits {
  // Of one partition, after which its jobs fail.
  int max_failures = 4;
  int max_output_losses = 4;
  // Ticks for which a slot stays idle rather than take a task whose input is cached elsewhere.
  int locality_ticks = 6;
  // Whether a task that takes far longer than the rest of its stage is also run elsewhere.
  bool speculate = false;
  // Whether executors and workers that keep failing are done without.
  bool exclude = true;
};

// Decides which task runs where, and what to run again after a failure.
//
// It touches no thread, lock, clock or socket: one loop feeds in events and carries out the
// actions. A replay gives the same actions, so all state lives in ordered containers. Every attempt
// has its own task id, and a report for one that is no longer wanted changes nothing.
class Scheduler {
 public:
  explicit Scheduler(Limits limits = {}) : limits_(limits) {}

  std::vector<Action> Step(const Event& event);

  // Whether every task of the stage has output that is not known to be lost.
  bool IsComplete(StageId stage) const;
  bool IsOutstanding(TaskId task) const { return tasks_.contains(task); }
  // Whether anything may happen just because time passes.
  bool wants_ticks() const;
  Load CurrentLoad() const;

 private:
  static constexpr TaskId kNoTask = -1;

  struct Partition {
    bool IsOn(WorkerId id) const { return output != kNoTask && worker == id; }
    TaskId running = kNoTask;
    // A second attempt, only while the first is running.
    TaskId speculative = kNoTask;
    // The attempt whose result counts, and for a map stage the worker that has it.
    TaskId output = kNoTask;
    WorkerId worker = 0;
    // Of the last output that counted, even if that is lost.
    std::optional<uint64_t> digest;
    int attempts = 0;
    int failures = 0;
    // Times that an executor died while holding it.
    int crashes = 0;
    int output_losses = 0;
  };

  struct Place {
    ExecutorId executor = 0;
    WorkerId worker = 0;
  };

  struct Stage {
    StageSpec spec;
    std::vector<Partition> partitions;
    int missing = 0;
    // Those that stages after it fill.
    std::set<int> reader_caches;
    // From StartStage to EndStage.
    bool open = false;
    // The oldest job that needs it.
    JobId job = 0;
    // Indexes of tasks to launch. Kept only while the stage is runnable.
    std::deque<int> pending;
    std::map<ExecutorId, std::deque<int>> pending_on;
    int pending_count = 0;
    int idle_ticks = 0;
    // A moving average. Negative while unknown.
    int64_t typical_micros = -1;
    // Of its successes, if stragglers are looked for.
    std::vector<int64_t> run_micros;
    // Where the attempts were that each task has been charged for.
    std::map<int, std::vector<Place>> failed_at;
    // Times that its output on each worker proved unreadable.
    std::map<WorkerId, int> losses;
  };

  struct Job {
    StageId final_stage = 0;
    std::set<StageId> needs;
    int outstanding = 0;
    TaskId last_task = kNoTask;
  };

  struct Task {
    StageId stage = 0;
    int index = 0;
    JobId job = 0;
    ExecutorId executor = 0;
    int crashes = 0;
    int64_t launch_tick = 0;
    bool killed = false;
  };

  struct Executor {
    int backlog() const { return static_cast<int>(tasks.size()) - slots; }

    WorkerId worker = 0;
    int slots = 0;
    std::string host;
    std::set<TaskId> tasks;
    // Of those tasks, the ones that have seen one crash, and several.
    int suspects = 0;
    int isolated = 0;
    // Since its last success, tasks that failed here and succeeded elsewhere.
    int strikes = 0;
    // It is to go, and gets tasks only if all others are too.
    bool leaving = false;
  };

  // Failures and recovery, in scheduler.cc.
  void Apply(const JobSubmitted& event);
  void Apply(const JobCancelled& event);
  void Apply(const StageReleased& event);
  void Apply(const ExecutorAdded& event);
  void Apply(const ExecutorLost& event);
  void Apply(const WorkerLost& event);
  void Apply(const TaskSucceeded& event);
  void Apply(const TaskFailed& event);
  void Apply(const FetchFailed& event);
  void Apply(const TaskStopped& event);
  void Apply(const PartitionCached& event);
  void Apply(const CacheReleased& event);
  void Apply(const Tick& event);

  // Forgets the task. Gives it unless it is unknown or was killed.
  std::optional<Task> Retire(TaskId id);
  // Also puts the task back in line.
  void ChargeFailure(const Task& task, const std::string& error, bool permanent);
  void DropOutput(Stage& stage, Partition& partition);
  void RollBackAfter(StageId changed);
  void FailJobsNeeding(StageId stage, const std::string& error);
  void FinishJob(JobId job, std::optional<std::string> error);
  void KillAttempts(Partition& partition);
  void CloseStage(Stage& stage);
  // Has the next `Replan` put all tasks in line anew.
  void Requeue();
  // Works out anew which stages the jobs need, and which of those can run.
  void Replan();
  // The same, where all that has changed is that this stage is complete.
  void AdvancePast(Stage& done);
  void MakeRunnable(Stage& stage);

  // Doing without executors and workers that fail or drain, in departure.cc.
  void Apply(const WorkerDraining& event);
  void Apply(const OutputMoved& event);
  void BlameFailures(Stage& stage, const Task& success);
  void BlameLoss(Stage& maps, WorkerId worker);
  void BlameWorker(WorkerId worker);
  void Exclude(WorkerId worker, std::string reason);
  void MarkLeaving(Executor& executor);
  void AdvanceDepartures();
  // True if the worker holds none.
  bool MoveOutputsOff(WorkerId worker);
  bool IsInUse(WorkerId worker) const;
  bool HasStayers() const { return leaving_ < std::ssize(executors_); }
  bool TakesTasks(const Executor& executor) const { return !executor.leaving || !HasStayers(); }

  // Choosing tasks for slots, in placement.cc.
  void Enqueue(Stage& stage, int index);
  std::optional<ExecutorId> PreferredExecutor(const Stage& stage, int index) const;
  std::optional<ExecutorId> ExecutorOn(const std::vector<std::string>& hosts, int index) const;
  ExecutorId LeastTried(const std::vector<Place>& tried, int index) const;
  void RebuildQueues(Stage& stage);
  void FillSlots();
  bool LaunchOn(ExecutorId id);
  TaskId Launch(Stage& stage, int index, ExecutorId executor);
  bool WaitsForLocality() const;
  void Speculate();
  std::deque<int>* QueueFor(Stage& stage, ExecutorId id) const;
  bool HasRoom(const Executor& executor, const Stage& stage, const Partition& partition) const;
  void Account(TaskId id, const Task& task, int change);

  const Limits limits_;
  std::map<JobId, Job> jobs_;
  std::map<StageId, Stage> stages_;
  std::map<TaskId, Task> tasks_;
  std::map<ExecutorId, Executor> executors_;
  std::set<std::pair<int, ExecutorId>> executors_by_backlog_;
  std::map<CacheKey, ExecutorId> cached_;
  std::set<StageId> needed_;
  std::set<StageId> runnable_;
  // As of the last replan, the needed stages that read each incomplete one.
  std::map<StageId, std::set<StageId>> waiting_for_;
  // For each draining worker, the first task that cannot have been told to read from it.
  std::map<WorkerId, TaskId> draining_;
  std::map<TaskId, MoveOutput> moves_;
  // Since each worker's last success, its executors that were found at fault.
  std::map<WorkerId, int> bad_executors_;
  int leaving_ = 0;
  int total_slots_ = 0;
  TaskId next_task_ = 0;
  int64_t ticks_ = 0;
  bool replan_ = false;
  std::vector<Action> actions_;
};

}  // namespace minispark::scheduling
