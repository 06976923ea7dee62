#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>

#include "deploy/inspect/distribution.h"
#include "deploy/inspect/prometheus.h"
#include "deploy/inspect/records.h"
#include "deploy/inspect/timeline.h"
#include "deploy/inspect/trace.h"
#include "driver/event_log.h"
#include "tests/inspect/made_up_app.h"
#include "tests/support/files.h"

namespace minispark::test {
namespace {

using inspect::AppHistory;
using testing::ElementsAre;
using testing::FieldsAre;
using Json = nlohmann::json;

// Written by minispark 0.1.0, and never to be written again: the scenario `gated_sum` on two
// executors, of which one was killed at the gate.
constexpr const char* kSample = MINISPARK_SOURCE_DIR "/tests/inspect/data/events_v1";

AppHistory Load(const std::string& path) {
  AppHistory app;
  ValueOrThrow(ReadEventLog(path, 0, [&](const proto::Event& event) { app.Apply(event); }));
  return app;
}

Json AsJson(const inspect::Record& record) { return Json::parse(JsonText(record)); }

// Makes every view of it, and gives the number of tasks in its trace.
int ShowAll(const AppHistory& app) {
  const std::vector<inspect::Finding> findings = FindProblems(app);
  for (const auto& [id, job] : app.jobs) AsJson(JobRecord(app, id));
  for (const auto& [id, stage] : app.stages) AsJson(StageRecord(app, id, findings));
  for (const auto& [id, executor] : app.executors) AsJson(ExecutorRecord(app, id));
  const Json trace = Json::parse(TraceOf(app));
  int tasks = 0;
  for (const Json& event : trace.at("traceEvents")) tasks += event.value("cat", "") == "Task";
  return tasks;
}

TEST(StoredLogTest, Version1StillOpens) {
  const AppHistory app = Load(kSample);
  EXPECT_EQ(ReadEventLog(kSample, 0, [](const auto&) {}).value(), Contents(kSample).size());
  EXPECT_EQ(app.started.name(), "sample");
  EXPECT_EQ(app.State(), "succeeded");
  EXPECT_EQ(AsJson(JobRecord(app, 0)).at("stages"), Json::array({0, 1}));
  EXPECT_EQ(AsJson(StageRecord(app, 0, {})).at("input_rows"), 1000);
  const Json stage = AsJson(StageRecord(app, 1, FindProblems(app)));
  EXPECT_EQ(stage.at("name"), "ReduceByKey > MapPartitions > SaveAsTextFile at scenarios.cc:40");
  EXPECT_EQ(stage.at("started"), "2027-01-02T13:24:23.568231Z");
  EXPECT_EQ(stage.at("seconds"), 0.485477);
  EXPECT_EQ(stage.at("shuffle_read_bytes"), 432);
  EXPECT_EQ(stage.at("findings").at(0).at("kind"), "retries");
  Lines states;
  for (const inspect::Task* task : app.SortedTasks(1)) states.push_back(app.StateOf(*task));
  EXPECT_THAT(states, ElementsAre("lost", "succeeded", "succeeded"));
  EXPECT_EQ(app.executors.at(0).removal_reason, "Executor 0 was killed by SIGKILL");
}

TEST(StoredLogTest, OpensWhenCutAtAnyByte) {
  const TempDir dir;
  const std::string whole = Contents(kSample);
  int tasks = 0;
  for (size_t size = 0; size < whole.size(); ++size) {
    const AppHistory app = Load(dir.Write("cut", whole.substr(0, size)));
    ASSERT_EQ(app.State(), "lost") << size;
    ASSERT_LE(std::exchange(tasks, app.tasks.size()), ShowAll(app)) << size;
  }
  EXPECT_EQ(tasks, 9);
}

TEST(StoredLogTest, OpensWithZerosAtItsEndOrAnyByteDamaged) {
  const TempDir dir;
  const std::string whole = Contents(kSample);
  EXPECT_EQ(Load(dir.Write("zeros", whole + std::string(100, '\0'))).Horizon(),
            Load(kSample).Horizon());
  const google::protobuf::LogSilencer no_complaints_of_bad_text;
  for (size_t place = whole.find('\n') + 1; place < whole.size(); ++place) {
    std::string damaged = whole;
    damaged[place] ^= 1 << place % 8;
    ASSERT_LE(ShowAll(Load(dir.Write("damaged", damaged))), 9) << place;
  }
}

TEST(ModelTest, ADistributionGoesByTheAttemptsThatCount) {
  MadeUpApp made(1);
  made.StartStage(5);
  made.End(made.Launch(0), {.millis = 999, .ended = "outcome: FAILED"});
  made.End(made.Launch(0), {.ended = "outcome: RETURNED"});
  for (const int partition : {3, 0, 4, 2, 1})
    made.End(made.Launch(partition), {10 * (partition + 1)});
  made.End(made.Launch(4), {777});
  const inspect::Stage& stage = made.app.stages.at(0);
  EXPECT_EQ(stage.tasks.size(), 7);
  EXPECT_THAT(DistributionOf(made.app, stage, inspect::RunMicros),
              FieldsAre(10'000, 20'000, 30'000, 40'000, 50'000,
                        testing::Field(&inspect::Task::partition, 4)));
}

TEST(ModelTest, AHistogramHoldsEveryTaskAndSetsAnOutlierApart) {
  for (const int64_t longest : {0, 5, 100'000}) {
    MadeUpApp made(1);
    made.RunStage({{0}, {1}, {1}, {longest}});
    const auto [bounds, counts] = HistogramOf(made.app, made.app.stages.at(0), inspect::RunMicros);
    EXPECT_EQ(std::reduce(counts.begin(), counts.end()), 4);
    EXPECT_EQ(counts.front(), longest == 0 ? 2 : 1);
    EXPECT_EQ(counts.back(), longest == 0 ? 2 : 1);
  }
}

TEST(ModelTest, ACacheFollowsEvictionsAndLostExecutors) {
  MadeUpApp made(1);
  made.Apply("executor_added { id: 1 cores: 1 }");
  made.StartStage(2, "operations { storage_level: 'MEMORY_AND_DISK' partitions: 2 }");
  const auto held = [&] {
    const Json cache = AsJson(CacheRecord(made.app, 0));
    return std::vector<int>{cache.at("cached_partitions"), cache.at("memory_bytes"),
                            cache.at("disk_bytes")};
  };
  made.End(made.Launch(0), {.ended = "cache_updates { held: true memory_bytes: 100 }"});
  made.End(made.Launch(1), {.ended = "cache_updates { held: true disk_bytes: 70 } cache_updates { "
                                     "partition: 1 held: true memory_bytes: 5 }"});
  EXPECT_THAT(held(), ElementsAre(2, 5, 70));
  EXPECT_STREQ(made.app.tasks.back().locality(), "any");
  made.End(made.Launch(1, /*executor=*/1),
           {.ended = "cache_updates { partition: 1 held: true memory_bytes: 5 }"});
  EXPECT_THAT(held(), ElementsAre(2, 10, 70));
  EXPECT_STREQ(made.app.tasks.back().locality(), "remote");
  made.Apply("executor_removed { id: 0 }");
  EXPECT_THAT(held(), ElementsAre(1, 5, 0));
  made.End(made.Launch(0, /*executor=*/1), {.ended = "cache_updates { partition: 1 }"});
  EXPECT_THAT(held(), ElementsAre(0, 0, 0));
}

// Three tasks are sent at once to two cores, so the third waits for the first.
TEST(ModelTest, ATraceHasAThreadForEachCoreWithoutOverlap) {
  MadeUpApp made(2);
  made.StartStage(3);
  for (int partition = 0; partition < 3; ++partition) made.Launch(partition);
  made.End(0, {10});
  made.End(1, {30});
  made.End(2, {5, 0, "queue_micros: 9990"});
  made.EndStage();
  std::map<int, Json> slices;
  const Json trace = Json::parse(TraceOf(made.app));
  for (const Json& event : trace.at("traceEvents")) {
    if (event.value("cat", "") == "Task")
      slices[event.at("tid")].push_back({event.at("ts"), event.at("dur")});
  }
  ASSERT_EQ(slices.size(), 2);
  EXPECT_EQ(slices.begin()->second.dump(), "[[0,10000],[10000,5000]]");
  EXPECT_EQ(slices.rbegin()->second.dump(), "[[0,30000]]");
}

TEST(ModelTest, ANameCannotStartALineOfMetrics) {
  MadeUpApp made(1);
  made.app.started.set_name("a\"} 1\nother");
  inspect::PrometheusPage page;
  page.AddApp(made.app);
  EXPECT_THAT(page.Text(), testing::HasSubstr(R"(name="a\"} 1\nother",state=)"));
}

TEST(ModelTest, ShortTasksShareABarButAFailureKeepsItsOwn) {
  MadeUpApp made(1);
  made.RunStage({{1}, {1}, {1, 0, "", "outcome: FAILED"}, {1}, {1}, {50}});
  const inspect::Lane lane = LanesOf(made.app, made.app.SortedTasks(0)).at(0);
  const auto counts = [&](int64_t from, int64_t to) {
    std::vector<int64_t> tasks;
    for (const inspect::Bar& bar : BarsOf(lane, from, to, 10'000)) tasks.push_back(bar.tasks);
    return tasks;
  };
  EXPECT_THAT(counts(0, 55'000), ElementsAre(2, 1, 2, 1));
  EXPECT_THAT(counts(2500, 3500), ElementsAre(1, 1));
}

TEST(SettingRecordsTest, ThoseOfSqlAreKnownToo) {
  inspect::AppHistory app;
  app.started.add_settings()->set_key("spark.sql.ansi.enabled");
  std::map<std::string, inspect::Record> by_key;
  for (const inspect::Record& record : SettingRecords(app))
    by_key[inspect::ValueOf<std::string>(record, "key")] = record;
  EXPECT_THAT(inspect::ValueOf<std::string>(by_key.at("spark.sql.ansi.enabled"), "help"),
              testing::HasSubstr("Overflow"));
  EXPECT_EQ(inspect::ValueOf<std::string>(by_key.at("spark.sql.caseSensitive"), "value"), "false");
}

}  // namespace
}  // namespace minispark::test
