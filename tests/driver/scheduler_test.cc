#include "driver/scheduler/scheduler.h"

#include <absl/strings/str_format.h>
#include <gmock/gmock.h>

#include <numeric>

namespace minispark::scheduling {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

constexpr int64_t kLongMicros = 1'000'000;

StageSpec Stage(StageId id, int tasks, bool is_map, std::vector<StageId> parents = {}) {
  StageSpec spec{id, std::vector<int>(tasks), std::move(parents), is_map};
  std::iota(spec.partitions.begin(), spec.partitions.end(), 0);
  return spec;
}

JobSubmitted OneStageJob(int tasks) { return {0, {Stage(0, tasks, false)}, 0}; }

JobSubmitted MapReduceJob(int maps, int reduces) {
  return {0, {Stage(0, maps, true), Stage(1, reduces, false, {0})}, 1};
}

// Actions are told in words. "1.2#3" is attempt 3 at partition 2 of stage 1.
class SchedulerTest : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  // Each on the worker of its own number.
  void AddExecutors(int count, int slots = 1) {
    for (int id = 0; id < count; ++id) Step(ExecutorAdded{id, static_cast<WorkerId>(id), slots});
  }

  Words Step(const Event& event) {
    Words words;
    for (const Action& action : scheduler_.Step(event)) {
      if (const auto* launch = std::get_if<LaunchTask>(&action)) {
        const std::string name =
            absl::StrFormat("%d.%d#%d", launch->stage, launch->partition, launch->attempt);
        ids_[name] = launch->task;
        names_[launch->task] = name;
        words.push_back(absl::StrFormat("run %s on %d", name, launch->executor));
      } else if (const auto* kill = std::get_if<KillTask>(&action)) {
        words.push_back("kill " + names_.at(kill->task));
      } else if (const auto* commit = std::get_if<CommitTask>(&action)) {
        words.push_back(absl::StrFormat("%s %d.%d", commit->first_time ? "commit" : "recommit",
                                        commit->stage, commit->index));
      } else if (const auto* abandon = std::get_if<AbandonTask>(&action)) {
        words.push_back("abandon " + names_.at(abandon->task));
      } else if (const auto* end = std::get_if<EndJob>(&action)) {
        words.push_back(absl::StrFormat("job %d: %s", end->job, end->error.value_or("done")));
      }
    }
    return words;
  }

  TaskId Id(const std::string& name) const { return ids_.at(name); }
  Words Succeed(const std::string& name, int64_t micros = kLongMicros) {
    return Step(TaskSucceeded{Id(name), micros});
  }
  Words Fail(const std::string& name) { return Step(TaskFailed{Id(name), "boom"}); }

  // Map 0 ends on executor 0 and map 1 on executor 1. The reduce is running on executor 0.
  void ReachTheReduce() {
    AddExecutors(2);
    Step(MapReduceJob(2, 1));
    Succeed("0.0#0");
    Succeed("0.1#0");
  }

  Scheduler scheduler_{{.max_failures = 3, .max_output_losses = 2}};

 private:
  std::map<std::string, TaskId> ids_;
  std::map<TaskId, std::string> names_;
};

TEST_F(SchedulerTest, AStageWaitsForAllOfItsParent) {
  AddExecutors(2);
  EXPECT_THAT(Step(MapReduceJob(2, 1)), ElementsAre("run 0.0#0 on 0", "run 0.1#0 on 1"));
  EXPECT_THAT(Succeed("0.1#0"), ElementsAre("commit 0.1"));
  EXPECT_THAT(Succeed("0.0#0"), ElementsAre("commit 0.0", "run 1.0#0 on 0"));
  EXPECT_THAT(Succeed("1.0#0"), ElementsAre("commit 1.0", "job 0: done"));
}

TEST_F(SchedulerTest, AJobWaitsForAnExecutor) {
  EXPECT_THAT(Step(OneStageJob(3)), IsEmpty());
  EXPECT_THAT(Step(ExecutorAdded{0, 0, 2}), ElementsAre("run 0.0#0 on 0", "run 0.1#0 on 0"));
}

TEST_F(SchedulerTest, ALaterJobReusesAFinishedShuffle) {
  ReachTheReduce();
  Succeed("1.0#0");
  EXPECT_THAT(Step(JobSubmitted{1, {Stage(2, 1, false, {0})}, 2}), ElementsAre("run 2.0#0 on 0"));
}

TEST_F(SchedulerTest, AFailedTaskIsRetriedElsewhereUpToTheLimit) {
  AddExecutors(2);
  Step(OneStageJob(1));
  EXPECT_THAT(Fail("0.0#0"), ElementsAre("run 0.0#1 on 1"));
  EXPECT_THAT(Fail("0.0#1"), ElementsAre("run 0.0#2 on 0"));
  EXPECT_THAT(Fail("0.0#2"), ElementsAre("job 0: Task 0 of stage 0 failed 3 times: boom"));
}

TEST_F(SchedulerTest, ARetryGoesToAnotherWorkerAndTheLastIsNotStolenBack) {
  for (const ExecutorId id : {0, 1, 2}) Step(ExecutorAdded{id, /*worker=*/id == 1 ? 1U : 0U, 1});
  Step(OneStageJob(2));
  const auto wait_out_locality = [&] {
    Words words;
    for (int tick = 0; tick < 10 && words.empty(); ++tick) words = Step(Tick{});
    return words;
  };
  EXPECT_THAT(Fail("0.0#0"), IsEmpty());
  EXPECT_THAT(wait_out_locality(), ElementsAre("run 0.0#1 on 0"));
  EXPECT_THAT(Fail("0.0#1"), IsEmpty());
  EXPECT_THAT(wait_out_locality(), IsEmpty());
  EXPECT_THAT(Succeed("0.1#0"), ElementsAre("commit 0.1", "run 0.0#2 on 1"));
}

TEST_F(SchedulerTest, AnExecutorCountsAgainstItsWorkerOnlyOnce) {
  AddExecutors(2);
  Step(OneStageJob(9));
  for (const char* task : {"0.0#0", "0.2#0", "0.3#0", "0.4#0", "0.5#0", "0.6#0"}) Fail(task);
  Step(ExecutorLost{0, "gone", /*suspicious=*/false});
  Step(ExecutorAdded{2, /*worker=*/0, /*slots=*/0});
  std::vector<TaskId> running = {Id("0.1#0")};
  for (size_t done = 0; done < running.size(); ++done) {
    for (const Action& action : scheduler_.Step(TaskSucceeded{running[done], kLongMicros})) {
      EXPECT_FALSE(std::holds_alternative<ExcludeWorker>(action));
      if (const auto* launch = std::get_if<LaunchTask>(&action)) running.push_back(launch->task);
    }
  }
  EXPECT_EQ(running.size(), 9);
}

TEST_F(SchedulerTest, APermanentFailureEndsTheJobAndKillsItsOtherTasks) {
  AddExecutors(2);
  Step(OneStageJob(3));
  EXPECT_THAT(Step(TaskFailed{Id("0.1#0"), "bad", /*permanent=*/true}),
              ElementsAre("kill 0.0#0", "job 0: Task 1 of stage 0 failed: bad"));
}

TEST_F(SchedulerTest, MapOutputOutlivesItsExecutor) {
  ReachTheReduce();
  EXPECT_THAT(Step(ExecutorLost{0, "gone"}), ElementsAre("abandon 1.0#0", "run 1.0#1 on 1"));
}

TEST_F(SchedulerTest, ALostWorkerRerunsOnlyTheMapOutputItHeld) {
  ReachTheReduce();
  EXPECT_THAT(Step(WorkerLost{0}), ElementsAre("abandon 1.0#0", "run 0.0#1 on 1"));
  EXPECT_THAT(Succeed("0.0#1"), ElementsAre("recommit 0.0", "run 1.0#1 on 1"));
}

TEST_F(SchedulerTest, StaleReportsChangeNothing) {
  ReachTheReduce();
  Step(WorkerLost{0});
  EXPECT_THAT(Succeed("0.0#0"), IsEmpty());
  EXPECT_THAT(Succeed("1.0#0"), IsEmpty());
  EXPECT_THAT(Fail("0.1#0"), IsEmpty());
  EXPECT_THAT(Step(ExecutorLost{0, "again"}), IsEmpty());
  EXPECT_FALSE(scheduler_.IsComplete(0));
}

TEST_F(SchedulerTest, AFailedFetchRerunsTheMapUpToTheLimit) {
  ReachTheReduce();
  EXPECT_THAT(Step(FetchFailed{Id("1.0#0"), 0, Id("0.1#0"), "Damaged."}),
              ElementsAre("run 0.1#1 on 0"));
  Succeed("0.1#1");
  // This names output that has been replaced since.
  EXPECT_THAT(Step(FetchFailed{Id("1.0#1"), 0, Id("0.1#0"), "Damaged."}),
              ElementsAre("run 1.0#2 on 0"));
  EXPECT_THAT(Step(FetchFailed{Id("1.0#2"), 0, Id("0.1#1"), "Damaged."}),
              ElementsAre("job 0: Stage 1 lost its input 2 times. Damaged."));
}

TEST_F(SchedulerTest, APoisonTaskIsIsolatedAndItsNeighbourIsNotCharged) {
  AddExecutors(1, /*slots=*/2);
  Step(OneStageJob(2));
  const auto crash_and_replace = [&](ExecutorId id) {
    Step(ExecutorLost{id, "crashed"});
    return Step(ExecutorAdded{id + 1, 0, 2});
  };
  EXPECT_THAT(crash_and_replace(0), ElementsAre("run 0.0#1 on 1", "run 0.1#1 on 1"));
  EXPECT_THAT(crash_and_replace(1), ElementsAre("run 0.0#2 on 2"));
  EXPECT_THAT(Succeed("0.0#2"), ElementsAre("commit 0.0", "run 0.1#2 on 2"));
  EXPECT_THAT(crash_and_replace(2), ElementsAre("run 0.1#3 on 3"));
  EXPECT_THAT(crash_and_replace(3), ElementsAre("run 0.1#4 on 4"));
  EXPECT_THAT(Step(ExecutorLost{4, "crashed"}),
              Contains("job 0: Task 1 of stage 0 failed 3 times: crashed"));
}

TEST_F(SchedulerTest, LostWorkersAreNeverChargedToATask) {
  Step(OneStageJob(1));
  for (int id = 0; id < 6; ++id) {
    ASSERT_THAT(Step(ExecutorAdded{id, 0, 1}), SizeIs(1));
    ASSERT_THAT(Step(WorkerLost{0}), ElementsAre(absl::StrFormat("abandon 0.0#%d", id)));
  }
}

TEST_F(SchedulerTest, LongTasksAreNotQueuedAhead) {
  AddExecutors(1);
  EXPECT_THAT(Step(OneStageJob(100)), ElementsAre("run 0.0#0 on 0"));
  EXPECT_THAT(Succeed("0.0#0"), ElementsAre("commit 0.0", "run 0.1#0 on 0"));
}

TEST_F(SchedulerTest, ShortTasksAreQueuedAheadAndMayBeHandedBack) {
  AddExecutors(1);
  Step(OneStageJob(4));
  EXPECT_THAT(Succeed("0.0#0", /*micros=*/10),
              ElementsAre("commit 0.0", "run 0.1#0 on 0", "run 0.2#0 on 0"));
  EXPECT_THAT(Step(TaskStopped{Id("0.2#0")}), IsEmpty());
  EXPECT_THAT(Step(ExecutorAdded{1, 1, 2}), Contains("run 0.2#0 on 1"));
}

TEST_F(SchedulerTest, ACancelledTaskHoldsItsSlotUntilItReports) {
  AddExecutors(1);
  Step(OneStageJob(2));
  EXPECT_THAT(Step(JobCancelled{0, "enough"}), ElementsAre("kill 0.0#0", "job 0: enough"));
  EXPECT_THAT(Step(JobSubmitted{1, {Stage(1, 1, false)}, 1}), IsEmpty());
  EXPECT_THAT(Succeed("0.0#0"), ElementsAre("run 1.0#0 on 0"));
}

TEST_F(SchedulerTest, CancellingAJobSparesAStageThatAnotherNeeds) {
  AddExecutors(1);
  Step(MapReduceJob(1, 1));
  Step(JobSubmitted{1, {Stage(2, 1, false, {0})}, 2});
  EXPECT_THAT(Step(JobCancelled{0, "enough"}), ElementsAre("job 0: enough"));
  EXPECT_THAT(Succeed("0.0#0"), ElementsAre("commit 0.0", "run 2.0#0 on 0"));
}

TEST_F(SchedulerTest, AQueueOfShortTasksDrainsForAnotherJob) {
  AddExecutors(1);
  Step(OneStageJob(1000));
  ASSERT_THAT(Succeed("0.0#0", /*micros=*/1500), SizeIs(4));
  EXPECT_THAT(Step(JobSubmitted{1, {Stage(1, 1, false)}, 1}), IsEmpty());
  EXPECT_THAT(Succeed("0.1#0", 1500), ElementsAre("commit 0.1"));
  EXPECT_THAT(Succeed("0.2#0", 1500), ElementsAre("commit 0.2"));
  EXPECT_THAT(Succeed("0.3#0", 1500), Contains("run 1.0#0 on 0"));
}

}  // namespace
}  // namespace minispark::scheduling
