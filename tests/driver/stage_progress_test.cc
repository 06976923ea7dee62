#include "driver/progress/stage_progress.h"

#include <gmock/gmock.h>

namespace minispark::test {
namespace {

using proto::TaskReport;
using testing::HasSubstr;

constexpr int64_t kSecond = 1'000'000;

class StageProgressTest : public testing::Test {
 protected:
  void StartStage(int stage, int partitions, int64_t time = 0) {
    proto::Event event;
    event.set_unix_micros(time);
    event.mutable_stage_started()->set_stage(stage);
    event.mutable_stage_started()->set_partitions(partitions);
    event.mutable_stage_started()->set_name("Map at job.cc:7");
    progress_.Apply(event);
  }

  void EndStage(int stage) {
    proto::Event event;
    event.mutable_stage_ended()->set_stage(stage);
    progress_.Apply(event);
  }

  // Of stage 0.
  int64_t StartTask(int partition) {
    proto::Event event;
    event.mutable_task_started()->mutable_launch()->set_task(++tasks_);
    event.mutable_task_started()->mutable_launch()->set_partition(partition);
    progress_.Apply(event);
    return tasks_;
  }

  void EndTask(int64_t task, TaskReport::Outcome outcome = TaskReport::SUCCEEDED,
               int64_t bytes = 0) {
    proto::Event event;
    event.mutable_task_ended()->set_task(task);
    event.mutable_task_ended()->set_outcome(outcome);
    event.mutable_task_ended()->mutable_metrics()->set_input_bytes(bytes);
    progress_.Apply(event);
  }

  StageProgress progress_;
  int64_t tasks_ = 0;
};

TEST_F(StageProgressTest, ShowsOnlyAStageThatLasts) {
  StartStage(0, 4);
  EXPECT_EQ(progress_.Describe(kSecond / 2 - 1), "");
  EXPECT_EQ(progress_.Describe(kSecond / 2), "Stage 0 [                ] 0/4  Map at job.cc:7");
  EndStage(0);
  EXPECT_EQ(progress_.Describe(kSecond), "");
}

TEST_F(StageProgressTest, GivesTheRateAndTheTimeLeft) {
  StartStage(0, 8);
  EndTask(StartTask(0));
  EXPECT_EQ(progress_.Describe(10 * kSecond),
            "Stage 0 [==              ] 1/8, 0.10 tasks/s, 1:10 left  Map at job.cc:7");
  EndTask(StartTask(1), TaskReport::SUCCEEDED, 2000 << 20);
  EXPECT_THAT(progress_.Describe(2000 * kSecond), HasSubstr("2/8, 1.0 MiB/s, 1:40:00 left"));
}

TEST_F(StageProgressTest, CountsAPartitionOnceWhateverItsAttempts) {
  StartStage(0, 4);
  EndTask(StartTask(0), TaskReport::FAILED);
  EndTask(StartTask(0), TaskReport::RETURNED);
  const int64_t slow = StartTask(0);
  EndTask(StartTask(0));
  EndTask(slow);
  EXPECT_THAT(progress_.Describe(kSecond), HasSubstr("1/4, 1 failed, 1.00 tasks/s, 0:03 left"));
}

TEST_F(StageProgressTest, AStageThatRunsAgainKeepsWhatWasNotLost) {
  StartStage(0, 4);
  for (const int partition : {0, 1, 2, 3}) EndTask(StartTask(partition));
  EndStage(0);
  StartStage(0, 4, 10 * kSecond);
  StartTask(2);
  EXPECT_THAT(progress_.Describe(11 * kSecond), HasSubstr("] 3/4  Map"));
}

TEST_F(StageProgressTest, MentionsOtherStages) {
  StartStage(0, 4);
  StartStage(1, 4);
  StartStage(2, 4, kSecond);
  EXPECT_THAT(progress_.Describe(kSecond), HasSubstr("0/4 (+1 stage)"));
}

}  // namespace
}  // namespace minispark::test
