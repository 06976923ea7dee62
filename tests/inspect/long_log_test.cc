// Applications whose event log outgrows its limit.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "common/numbered_files.h"
#include "common/state_dir.h"
#include "deploy/inspect/app_logs.h"
#include "deploy/inspect/records.h"
#include "deploy/inspect/trace.h"
#include "driver/event_log.h"
#include "tests/inspect/made_up_app.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

using inspect::AppHistory;
using testing::HasSubstr;

constexpr AppId kApp = 7;
constexpr EventLogLimits kLimits = {.file_bytes = 2000, .kept_files = 3};

class LongLogTest : public testing::Test {
 protected:
  // Job 0 persists a partition and ends. Job 1 finishes one stage and stays in the next.
  LongLogTest() {
    setenv("MINISPARK_STATE_DIR", state_.path().c_str(), 1);
    ThrowIfError(MakePrivateDirs(AppDir(kApp)));
    writer_ = ValueOrThrow(EventLogWriter::Create(EventLogPath(kApp), kLimits));
    for (const char* text :
         {"app_started { name: 'server' }", "executor_added { id: 0 cores: 2 }",
          "executor_added { id: 1 cores: 2 }",
          "job_started { new_stages { operations { cache: 4 storage_level: 'DISK_ONLY' } } }"}) {
      Append(text);
    }
    for (const int executor : {0, 1}) {
      proto::TaskReport report = Launch(0, executor);
      proto::CacheUpdate& update = *report.add_cache_updates();
      update.set_cache(4);
      update.set_held(true);
      update.set_disk_bytes(70);
      writer_->AppendTaskEnded(report, executor);
    }
    for (const char* text :
         {"executor_removed { id: 1 }", "job_ended { error: 'no' }",
          "job_started { job: 1 name: 'slow' new_stages { stage: 1 } new_stages { stage: 2 } }",
          "stage_started { job: 1 stage: 1 }", "stage_ended { stage: 1 complete: true }",
          "stage_started { job: 1 stage: 2 partitions: 1 }"}) {
      Append(text);
    }
  }
  ~LongLogTest() override { unsetenv("MINISPARK_STATE_DIR"); }

  void Append(const std::string& text) {
    proto::Event event = EventOf(text);
    writer_->Append(event);
    writer_->Flush();
  }

  proto::TaskReport Launch(int stage, int executor = 0) {
    proto::TaskLaunch launch;
    launch.set_task(++tasks_);
    launch.set_stage(stage);
    writer_->AppendTaskStarted(launch, executor);
    proto::TaskReport report;
    report.set_task(tasks_);
    return report;
  }

  // Query N is job N + 2, whose stage N + 3 succeeds at the second attempt.
  void RunQuery() {
    const int job = queries_++ + 2;
    const int stage = job + 1;
    Append(absl::StrFormat("job_started { job: %d new_stages { stage: %d } }", job, stage));
    Append(absl::StrFormat("stage_started { job: %d stage: %d partitions: 1 }", job, stage));
    proto::TaskReport failed = Launch(stage);
    failed.set_outcome(proto::TaskReport::FAILED);
    writer_->AppendTaskEnded(failed, 0);
    writer_->AppendTaskEnded(Launch(stage), 0);
    Append(absl::StrFormat("stage_ended { stage: %d complete: true }", stage));
    Append(absl::StrFormat("job_ended { job: %d }", job));
    Append(absl::StrFormat("accumulator_changed { id: %d job: %d }", job, job));
    Append(absl::StrFormat("plan_ended { jobs: %d }", job));
  }

  static AppHistory Load() { return ValueOrThrow(inspect::LoadApp("last")); }

  void ExpectOnlyTheRecentAndWhatStillHolds(const AppHistory& app) const {
    EXPECT_EQ(app.started.name(), "server");
    EXPECT_EQ(app.State(), "running");
    EXPECT_EQ(app.job_count, queries_ + 2);
    EXPECT_EQ(app.failed_job_count, 1);
    EXPECT_EQ(app.cores, 2);
    EXPECT_EQ(app.executors.size(), 1);
    EXPECT_EQ(app.caches.at(4).blocks.size(), 1);
    EXPECT_EQ(app.caches.at(4).blocks.at({0, 0}).disk_bytes, 70);
    EXPECT_EQ(app.jobs.begin()->second.name, "slow");
    EXPECT_EQ(app.StateOf(app.stages.at(1)), "succeeded");
    EXPECT_EQ(app.StateOf(app.stages.at(2)), "running");
    for (const size_t size : {app.jobs.size(), app.stages.size(), app.tasks.size() / 2,
                              app.plans.size(), app.accumulators.size()}) {
      EXPECT_THAT(size, testing::AllOf(testing::Gt(15), testing::Lt(50)));
    }
    for (const auto& [id, plan] : app.plans) EXPECT_EQ(plan.run.jobs(0), id + 2);
    EXPECT_EQ(app.plans.rbegin()->first, queries_ - 1);
    for (const auto& [id, stage] : app.stages) {
      for (const size_t place : stage.tasks) EXPECT_EQ(app.tasks.at(place).stage, id);
      EXPECT_TRUE(!stage.last_failure || app.tasks.at(*stage.last_failure).failed());
      StageRecord(app, id, FindProblems(app));
    }
    for (const auto& [id, job] : app.jobs) JobRecord(app, id);
    EXPECT_TRUE(nlohmann::json::accept(TraceOf(app)));
    EXPECT_THAT(JsonText(AppRecord(app)), HasSubstr("dropped_until"));
    EXPECT_THAT(MessageOf(app.CheckExists(0, {}, {})), HasSubstr("were dropped"));
  }

  const TempDir state_;
  std::optional<EventLogWriter> writer_;
  int tasks_ = 0;
  int queries_ = 0;
};

TEST_F(LongLogTest, IsWholeAcrossItsFilesUntilOneIsDropped) {
  while (FileNumbers(EventLogPath(kApp)).size() <= kLimits.kept_files) RunQuery();
  const AppHistory app = Load();
  EXPECT_EQ(app.jobs.size(), queries_ + 2);
  EXPECT_EQ(app.tasks.size(), tasks_);
  EXPECT_EQ(app.DroppedNotice(), "");
  EXPECT_THAT(JsonText(AppRecord(app)), testing::Not(HasSubstr("dropped")));
}

TEST_F(LongLogTest, FilesAndEveryKindOfReaderStayBounded) {
  AppHistory follower = Load();
  AppHistory left_behind = Load();
  int tasks_seen = 2;
  while (queries_ < 300) {
    RunQuery();
    ThrowIfError(follower.Update([&](const auto& event) { tasks_seen += event.has_task_ended(); }));
  }
  EXPECT_EQ(tasks_seen, tasks_);
  EXPECT_EQ(follower.executors.at(0).tally.failed, queries_);
  ThrowIfError(left_behind.Update());
  for (const AppHistory& app : {follower, left_behind, Load()}) {
    ExpectOnlyTheRecentAndWhatStillHolds(app);
    EXPECT_EQ(app.dropped_until, follower.dropped_until);
  }
  EXPECT_EQ(FileNumbers(EventLogPath(kApp)).size(), kLimits.kept_files + 1);
  EXPECT_LT(Contents(EventLogPath(kApp)).size(), 100);

  inspect::AppLogs logs(kApp, {.stage = queries_});
  ThrowIfError(logs.Refresh());
  EXPECT_THAT(logs.Next().value().text, HasSubstr("were dropped"));
  EXPECT_THAT(logs.Next().value().text, HasSubstr("started with 1 task"));
}

TEST_F(LongLogTest, AFollowerWaitsForAFileThatIsHalfWritten) {
  const std::string second = NumberedPath(EventLogPath(kApp), 1);
  while (!std::filesystem::exists(second)) RunQuery();
  RunQuery();
  const std::string whole = Contents(second);
  AppHistory follower{.id = kApp};
  for (size_t size = 0; size <= whole.size(); ++size) {
    ThrowIfError(WriteFileAtomically(second, whole.substr(0, size)));
    ThrowIfError(follower.Update());
  }
  EXPECT_EQ(follower.job_count, queries_ + 2);
  EXPECT_EQ(follower.plans.size(), queries_);
  EXPECT_EQ(follower.DroppedNotice(), "");
}

}  // namespace
}  // namespace minispark::test
