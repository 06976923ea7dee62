// Runs the real scheduler against a made-up cluster whose every choice comes from one seed.
// Executors and workers die or drain, files vanish, tasks fail or give random output, and reports
// come late, twice or never.

#include <absl/strings/str_format.h>
#include <gtest/gtest.h>
#include <malloc.h>

#include <algorithm>
#include <chrono>
#include <numeric>
#include <random>
#include <stdexcept>

#include "driver/scheduler/scheduler.h"

namespace minispark::scheduling {
namespace {

void Require(bool holds, const char* invariant) {
  if (!holds) throw std::logic_error(invariant);
}

struct Shape {
  int executors = 0;
  int most_tasks = 0;
  int faulty_steps = 0;
  bool speculate = false;
};

// What the scheduler alone took.
struct Cost {
  size_t attempts = 0;
  std::chrono::duration<double> time;
  size_t bytes = 0;
};

size_t BytesInUse() { return mallinfo2().uordblks + mallinfo2().hblkhd; }

class Simulation {
 public:
  Simulation(uint64_t seed, Shape shape) : random_(seed), shape_(shape) {}

  // Gives a digest of every launch.
  uint64_t Run() {
    for (int i = 0; i < shape_.executors; ++i) AddExecutor();
    for (int step = 0; step < shape_.faulty_steps; ++step) {
      Chance(0.12) ? Disturb() : Progress(/*faulty=*/true);
    }
    for (int steps = 0; !jobs_.empty() || !draining_.empty(); ++steps) {
      Require(steps < 2'000'000, "once faults stop, every job and every drain ends");
      Progress(/*faulty=*/false);
    }
    return digest_;
  }

  // One map stage and one reduce stage, of half the tasks each. Ten executors or workers die.
  Cost RunOneJob(int tasks) {
    for (int i = 0; i < shape_.executors; ++i) AddExecutor();
    // No stage is random but the first.
    stages_.emplace_back();
    JobSubmitted job{.final_stage = 2};
    for (const StageId id : {1, 2}) {
      StageSpec spec{.id = id, .partitions = std::vector<int>(tasks / 2), .is_map = id == 1};
      std::iota(spec.partitions.begin(), spec.partitions.end(), 0);
      if (id == 2) spec.parents = {1};
      stages_.push_back({job.new_stages.emplace_back(spec)});
    }
    jobs_[job.job] = {job.final_stage};
    Feed(job);
    size_t most_bytes = 0;
    for (int losses = 0; !jobs_.empty(); Progress(/*faulty=*/false)) {
      if (tasks_.size() < (losses + 1) * (tasks / 11) || losses == 10) continue;
      const size_t before = BytesInUse();
      const Scheduler copy = scheduler_;  // NOLINT(performance-unnecessary-copy-initialization)
      most_bytes = std::max(most_bytes, BytesInUse() - before);
      Lose(AnyKey(executors_), /*with_worker=*/++losses % 2 == 0);
    }
    return {tasks_.size(), scheduling_time_, most_bytes};
  }

  int moved_outputs() const { return moved_outputs_; }
  int replaced_executors() const { return replaced_executors_; }
  int finished_jobs() const { return finished_jobs_; }
  int repeated_commits() const { return repeated_commits_; }
  int speculative_launches() const { return speculative_launches_; }

 private:
  struct Stage {
    StageSpec spec;
    // The attempt that counts, for each task.
    std::map<int, TaskId> outputs;
    std::multiset<int> live;
    std::set<int> ever_committed;
    // Of the outputs that count: those whose file is gone, and a digest of them all.
    std::set<TaskId> unreadable;
    uint64_t version = 0;
  };
  struct Task {
    LaunchTask launch;
    WorkerId worker = 0;
    bool wanted = true;
    uint64_t input_version = 0;
    uint64_t digest = 0;
  };
  struct Job {
    StageId final_stage = 0;
    bool cancelled = false;
  };

  bool Chance(double probability) { return Below(10'000) < probability * 10'000; }
  int Below(size_t limit) { return static_cast<int>(random_() % limit); }
  template <class Map>
  Map::key_type AnyKey(const Map& map) {
    return std::next(map.begin(), Below(map.size()))->first;
  }
  template <class T>
  T TakeAny(std::vector<T>& items) {
    std::swap(items[Below(items.size())], items.back());
    T item = std::move(items.back());
    items.pop_back();
    return item;
  }

  void AddExecutor() {
    WorkerId worker =
        executors_.empty() || Chance(0.7) ? next_worker_++ : executors_[AnyKey(executors_)];
    if (draining_.contains(worker)) worker = next_worker_++;
    executors_[next_executor_] = worker;
    Feed(ExecutorAdded{next_executor_++, worker, 1 + Below(3)});
  }

  void SubmitJob() {
    JobSubmitted job{.job = next_job_++};
    for (int left = Below(4); left >= 0; --left) {
      StageSpec spec{.id = static_cast<StageId>(stages_.size()),
                     .partitions = std::vector<int>(1 + Below(shape_.most_tasks)),
                     .is_map = left > 0 || Chance(0.2)};
      std::iota(spec.partitions.begin(), spec.partitions.end(), 0);
      for (const StageId parent : map_stages_) {
        if (Chance(2.0 / (map_stages_.size() + 2))) spec.parents.push_back(parent);
      }
      if (Chance(0.3)) {
        for (const int partition : spec.partitions) spec.cache_keys.push_back({{0, partition}});
      }
      if (spec.is_map) map_stages_.push_back(spec.id);
      job.final_stage = spec.id;
      stages_.push_back({job.new_stages.emplace_back(spec)});
    }
    jobs_[job.job] = {job.final_stage};
    Feed(job);
  }

  void Disturb() {
    const int kind = Below(9);
    if (kind < 3) return SubmitJob();
    if (kind == 3 && !jobs_.empty()) {
      const JobId job = AnyKey(jobs_);
      jobs_[job].cancelled = true;
      return Feed(JobCancelled{job, "cancelled"});
    }
    if (kind == 4 && !files_.empty()) {
      return DeleteFile(AnyKey(files_));
    }
    const ExecutorId executor = AnyKey(executors_);
    if (kind == 5)
      return Feed(PartitionCached{{0, Below(shape_.most_tasks)}, executor, Chance(0.8)});
    if (kind != 8) return Lose(executor, /*with_worker=*/kind != 6);
    draining_.insert(executors_[executor]);
    Feed(WorkerDraining{executors_[executor]});
    AddExecutor();
  }

  void Lose(ExecutorId executor, bool with_worker) {
    const WorkerId worker = executors_[executor];
    if (with_worker) {
      RemoveWorker(worker);
      Feed(WorkerLost{worker});
    } else {
      executors_.erase(executor);
      Feed(ExecutorLost{executor, "crashed", Chance(0.5)});
    }
    AddExecutor();
  }

  void RemoveWorker(WorkerId worker) {
    draining_.erase(worker);
    std::erase_if(executors_, [&](const auto& entry) { return entry.second == worker; });
    for (auto next = files_.begin(); next != files_.end();) {
      if (const auto [task, holder] = *next++; holder == worker) DeleteFile(task);
    }
  }

  void DeleteFile(TaskId id) {
    files_.erase(id);
    const LaunchTask& launch = tasks_.at(id).launch;
    Stage& stage = stages_[launch.stage];
    const auto output = stage.outputs.find(launch.partition);
    if (output != stage.outputs.end() && output->second == id) stage.unreadable.insert(id);
  }

  void Progress(bool faulty) {
    if (Chance(shape_.speculate ? 0.5 : 0.05) && scheduler_.wants_ticks()) Feed(Tick{});
    if (!reports_.empty() && (unrun_.empty() || Chance(0.5))) {
      const Event report = TakeAny(reports_);
      if (faulty && Chance(0.1)) reports_.push_back(report);
      Feed(report);
    } else if (!unrun_.empty()) {
      RunTask(TakeAny(unrun_), faulty);
    } else if (!jobs_.empty() || !draining_.empty()) {
      Require(scheduler_.wants_ticks(), "a job with no task under way is waiting for a tick");
      Feed(Tick{});
    }
  }

  // A task of a dead executor reports nothing. What it sent before may still arrive.
  void RunTask(TaskId id, bool faulty) {
    Task& task = tasks_.at(id);
    if (!executors_.contains(task.launch.executor)) return;
    // Some executors are broken for as long as the faults last.
    if (faulty && Chance(task.launch.executor % 4 == 3 ? 0.9 : 0.1)) {
      reports_.push_back(Chance(0.5) ? Event(TaskFailed{id, "threw"}) : TaskStopped{id});
      return;
    }
    for (const StageId parent : stages_[task.launch.stage].spec.parents) {
      if (!scheduler_.IsComplete(parent)) {
        reports_.emplace_back(FetchFailed{id, parent});
        return;
      }
      if (stages_[parent].unreadable.empty()) continue;
      reports_.emplace_back(FetchFailed{id, parent, *stages_[parent].unreadable.begin()});
      return;
    }
    if (stages_[task.launch.stage].spec.is_map) files_[id] = task.worker;
    // A random stage's output differs each time, and so does all that is made of it.
    task.input_version = InputVersionOf(task.launch.stage);
    task.digest = task.input_version + (task.launch.stage % 5 == 0 ? random_() : 0);
    reports_.emplace_back(TaskSucceeded{id, Chance(0.8) ? 10 : 1'000'000, task.digest});
  }

  uint64_t InputVersionOf(StageId stage) const {
    uint64_t version = 0;
    for (const StageId parent : stages_[stage].spec.parents)
      version = version * 31 + stages_[parent].version;
    return version;
  }

  void Feed(const Event& event) {
    std::optional<TaskId> reported;
    std::visit(
        [&](const auto& each) {
          if constexpr (requires { each.task; }) reported = each.task;
        },
        event);
    const bool counts =
        reported && Retire(*reported) && std::holds_alternative<TaskSucceeded>(event);
    int commits = 0;
    const auto start = std::chrono::steady_clock::now();
    const std::vector<Action> actions = scheduler_.Step(event);
    scheduling_time_ += std::chrono::steady_clock::now() - start;
    int replacements = 0;
    for (const Action& action : actions) {
      if (const auto* move = std::get_if<MoveOutput>(&action)) OnMove(*move);
      if (const auto* moved = std::get_if<CommitMove>(&action)) OnMoved(moved->move);
      if (const auto* release = std::get_if<ReleaseWorker>(&action)) OnRelease(release->worker);
      if (const auto* replace = std::get_if<ReplaceExecutor>(&action)) {
        Require(executors_.erase(replace->executor) == 1, "only a living executor is replaced");
        ++replacements;
      }
      Require(!std::holds_alternative<AbandonTask>(action) || !std::holds_alternative<Tick>(event),
              "draining and exclusion cost no task");
      if (const auto* launch = std::get_if<LaunchTask>(&action)) OnLaunch(*launch);
      if (const auto* kill = std::get_if<KillTask>(&action))
        Require(Retire(kill->task), "only a live task is killed");
      if (const auto* abandon = std::get_if<AbandonTask>(&action)) Retire(abandon->task);
      if (const auto* end = std::get_if<EndJob>(&action)) OnEnd(*end);
      if (const auto* roll_back = std::get_if<RollBack>(&action)) {
        for (const StageId id : roll_back->stages) {
          stages_[id].outputs.clear();
          stages_[id].unreadable.clear();
          stages_[id].version = 0;
        }
      }
      if (const auto* commit = std::get_if<CommitTask>(&action)) {
        ++commits;
        OnCommit(*commit, reported.value());
      }
    }
    Require(commits == counts, "a success counts exactly if its attempt is still wanted");
    for (; replacements > 0; --replacements, ++replaced_executors_) AddExecutor();
  }

  void OnMove(const MoveOutput& move) {
    Require(!draining_.contains(executors_.at(move.executor)),
            "output moves to a worker that stays");
    reports_.emplace_back(
        OutputMoved{move.map_task, move.executor, files_.contains(move.map_task) && Chance(0.9)});
  }

  void OnMoved(const MoveOutput& move) {
    Stage& stage = stages_[move.stage];
    Require(stage.outputs.at(move.index) == move.map_task, "only output that counts is moved");
    files_[move.map_task] = executors_.at(move.executor);
    stage.unreadable.erase(move.map_task);
    ++moved_outputs_;
  }

  void OnRelease(WorkerId worker) {
    Require(draining_.contains(worker), "only a draining worker is released");
    for (const auto& [id, holder] : files_) {
      const LaunchTask& launch = tasks_.at(id).launch;
      const auto& outputs = stages_[launch.stage].outputs;
      Require(holder != worker || !scheduler_.IsComplete(launch.stage) ||
                  outputs.at(launch.partition) != id,
              "a released worker holds no output that counts");
    }
    RemoveWorker(worker);
  }

  // False if it was no longer wanted.
  bool Retire(TaskId id) {
    Task& task = tasks_.at(id);
    if (!std::exchange(task.wanted, false)) return false;
    stages_[task.launch.stage].live.extract(task.launch.partition);
    return true;
  }

  void OnLaunch(const LaunchTask& launch) {
    Stage& stage = stages_[launch.stage];
    Require(executors_.contains(launch.executor), "tasks go to living executors");
    const size_t others = stage.live.count(launch.partition);
    Require(others <= shape_.speculate,
            "a partition has one wanted attempt, and perhaps a speculative one");
    speculative_launches_ += static_cast<int>(others);
    stage.live.insert(launch.partition);
    Require(stage.spec.is_map || !stage.outputs.contains(launch.partition),
            "a result is made once");
    for (const StageId parent : stage.spec.parents) {
      Require(scheduler_.IsComplete(parent) &&
                  stages_[parent].outputs.size() == stages_[parent].spec.partitions.size(),
              "a task starts only when its input is whole");
    }
    Require(tasks_.emplace(launch.task, Task{launch, executors_[launch.executor]}).second,
            "task ids are unique");
    unrun_.push_back(launch.task);
    digest_ = digest_ * 31 + launch.stage * 7919 + launch.partition * 101 + launch.executor;
  }

  void OnCommit(const CommitTask& commit, TaskId task) {
    const LaunchTask& launch = tasks_.at(task).launch;
    Require(commit.stage == launch.stage && commit.index == launch.partition,
            "a commit names its task");
    Require(jobs_.contains(commit.job), "a commit belongs to a running job");
    Stage& stage = stages_[commit.stage];
    const auto [output, added] = stage.outputs.try_emplace(commit.index, task);
    if (!added) {
      stage.version -= tasks_.at(output->second).digest;
      stage.unreadable.erase(std::exchange(output->second, task));
    }
    stage.version += tasks_.at(task).digest;
    if (stage.spec.is_map && !files_.contains(task)) stage.unreadable.insert(task);
    const bool first = stages_[commit.stage].ever_committed.insert(commit.index).second;
    Require(commit.first_time == first, "accumulators count once");
    repeated_commits_ += !first;
  }

  void OnEnd(const EndJob& end) {
    const auto job = jobs_.extract(end.job);
    Require(!job.empty(), "a job ends once");
    Require(end.error.has_value() == job.mapped().cancelled,
            "below the limits, only cancelling fails a job");
    if (end.error) return;
    const Stage& stage = stages_[job.mapped().final_stage];
    Require(stage.outputs.size() == stage.spec.partitions.size(),
            "a job ends with all its results");
    for (const auto& [index, task] : stage.outputs) {
      Require(tasks_.at(task).input_version == InputVersionOf(stage.spec.id),
              "results never mix versions of their input");
    }
    ++finished_jobs_;
  }

  std::mt19937_64 random_;
  const Shape shape_;
  Scheduler scheduler_{{.max_failures = 1000,
                        .max_output_losses = 1000,
                        .locality_ticks = 2,
                        .speculate = shape_.speculate}};
  std::map<ExecutorId, WorkerId> executors_;
  std::set<WorkerId> draining_;
  std::vector<Stage> stages_;
  std::vector<StageId> map_stages_;
  std::map<JobId, Job> jobs_;
  std::map<TaskId, Task> tasks_;
  // The map outputs that can be read, and where.
  std::map<TaskId, WorkerId> files_;
  std::vector<TaskId> unrun_;
  std::vector<Event> reports_;
  ExecutorId next_executor_ = 0;
  WorkerId next_worker_ = 0;
  JobId next_job_ = 0;
  uint64_t digest_ = 0;
  int finished_jobs_ = 0;
  int repeated_commits_ = 0;
  int speculative_launches_ = 0;
  int moved_outputs_ = 0;
  int replaced_executors_ = 0;
  std::chrono::duration<double> scheduling_time_ = {};
};

TEST(SchedulerSimulationTest, KeepsItsInvariantsUnderFaults) {
  int finished_jobs = 0;
  int repeated_commits = 0;
  int speculative_launches = 0;
  int moved_outputs = 0;
  int replaced_executors = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    Simulation simulation(seed, {.executors = 1 + seed % 5,
                                 .most_tasks = 1 + seed % 13,
                                 .faulty_steps = 200,
                                 .speculate = seed % 2 == 1});
    ASSERT_NO_THROW(simulation.Run()) << "seed " << seed;
    finished_jobs += simulation.finished_jobs();
    repeated_commits += simulation.repeated_commits();
    speculative_launches += simulation.speculative_launches();
    moved_outputs += simulation.moved_outputs();
    replaced_executors += simulation.replaced_executors();
  }
  EXPECT_GT(finished_jobs, 2000);
  EXPECT_GT(repeated_commits, 2000);
  EXPECT_GT(speculative_launches, 1000);
  EXPECT_GT(moved_outputs, 1000);
  EXPECT_GT(replaced_executors, 20);
}

TEST(SchedulerSimulationTest, KeepsThemWithTwoThousandExecutors) {
  Simulation simulation(1, {.executors = 2000, .most_tasks = 300, .faulty_steps = 400});
  ASSERT_NO_THROW(simulation.Run());
  EXPECT_GT(simulation.finished_jobs(), 0);
}

// Prints the table of docs/reliability.md. It takes a minute, so it runs only when asked for.
TEST(SchedulerSimulationTest, DISABLED_GrowsToAMillionTasks) {
  absl::PrintF("| Tasks | Attempts | Seconds | Microseconds each | MiB |\n");
  for (int tasks = 1000; tasks <= 1'000'000; tasks *= 10) {
    Simulation simulation(1, {.executors = 2000});
    const Cost cost = simulation.RunOneJob(tasks);
    EXPECT_EQ(simulation.finished_jobs(), 1);
    absl::PrintF("| %d | %d | %.3f | %.1f | %.1f |\n", tasks, cost.attempts, cost.time.count(),
                 cost.time.count() * 1e6 / cost.attempts, cost.bytes / 1048576.0);
  }
}

TEST(SchedulerSimulationTest, ASeedReplaysTheSameLaunches) {
  const Shape shape{.executors = 4, .most_tasks = 10, .faulty_steps = 500};
  EXPECT_EQ(Simulation(7, shape).Run(), Simulation(7, shape).Run());
  EXPECT_NE(Simulation(7, shape).Run(), Simulation(8, shape).Run());
}

}  // namespace
}  // namespace minispark::scheduling
