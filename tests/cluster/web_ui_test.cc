// What `minispark ui` serves. tests/ui has the pages in a browser, and tests/faults its guards.

#include "tests/cluster/harness/web_ui.h"

#include <csignal>
#include <regex>

#include "tests/cluster/harness/gate.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Markup, what ends a label or a string, and a byte that is not UTF-8.
constexpr const char* kAwkward = "<b>\"a\\\xff";
constexpr const char* kAwkwardAsUtf8 = "<b>\"a\\\uFFFD";

class WebUiTest : public testing::Test {
 protected:
  void RunTour() const {
    const Outcome outcome =
        cluster_.Run({"submit", "--name", kAwkward, "--conf", "db.password=hunter2", "--conf",
                      "spark.task.maxFailures=2", kScenarios, "tour", kAwkward});
    ASSERT_EQ(outcome.code, 1) << outcome;
  }
  Json Get(const std::string& part) const { return ui_.Get("/api/apps/last/" + part); }

  const Cluster cluster_;
  WebUi ui_{cluster_};
};

TEST_F(WebUiTest, GivesTheSameJsonAsTheCommands) {
  cluster_.Start();
  RunTour();
  EXPECT_EQ(ui_.Get("/api/apps"), cluster_.Query({"apps"}));
  EXPECT_EQ(Get("stages"), cluster_.Query({"stages", "last"}));
  EXPECT_EQ(Get("tasks"), cluster_.Query({"tasks", "last"}));
  EXPECT_EQ(ui_.Text("/api/apps/last/trace"), cluster_.Output({"trace", "last"}));
  EXPECT_EQ(ui_.Get("/api/cluster").at("workers").size(), 2);
  EXPECT_EQ(Sum(Get("executors"), "failed_attempts"), 2);
  ui_.process().Signal(SIGINT);
  EXPECT_EQ(ui_.process().Wait().code, 0);
}

TEST_F(WebUiTest, TellsSkippedStagesCachesAccumulatorsAndTheFailingTask) {
  RunTour();
  const Json jobs = Get("jobs");
  EXPECT_THAT(Column<std::string>(jobs, "state"), ElementsAre("succeeded", "succeeded", "failed"));
  EXPECT_EQ(jobs.at(1).at("skipped_stages"), Json::array({0}));
  EXPECT_EQ(jobs.at(2).at("failed_task").at("task"), 2);
  EXPECT_THAT(jobs.at(2).at("error"), HasSubstr(kAwkwardAsUtf8));

  const Json graph = Get("jobs/1").at("graph");
  EXPECT_THAT(Column<std::string>(graph, "state"), ElementsAre("skipped", "succeeded"));
  const Json& operations = graph.at(1).at("operations");
  EXPECT_THAT(Column<std::string>(operations, "name"), ElementsAre("ReduceByKey", "Values", "Sum"));
  EXPECT_THAT(Column<bool>(operations, "from_cache"), ElementsAre(true, false, false));
  EXPECT_EQ(operations.at(0).at("shuffles"), Json::array({0}));
  EXPECT_EQ(Get("jobs/0").at("graph").at(1).at("operations").at(0).at("from_cache"), false);
  EXPECT_THAT(Column<std::string>(Get("tasks?stage=2"), "locality"), testing::Each("process"));

  const Json cache = Get("storage").at(0);
  EXPECT_THAT(cache.at("name"), HasSubstr("ReduceByKey at inspected.cc:"));
  EXPECT_EQ(cache.at("cached_partitions"), 4);
  EXPECT_GT(cache.at("memory_bytes"), 0);
  const Json accumulator = Get("accumulators").at(0);
  EXPECT_EQ(accumulator.at("name"), "rows seen");
  EXPECT_EQ(accumulator.at("value"), "1000");
  EXPECT_THAT(accumulator.at("where"), HasSubstr("inspected.cc:"));
}

TEST_F(WebUiTest, ASecretSettingNeverReachesTheEventLog) {
  RunTour();
  std::map<std::string, Json> values;
  for (const Json& setting : Get("settings")) values[setting.at("key")] = setting.at("value");
  EXPECT_EQ(values.at("db.password"), "(redacted)");
  EXPECT_EQ(values.at("spark.task.maxFailures"), "2");
  EXPECT_EQ(values.at("spark.locality.wait"), "3s");
  const std::string id = ui_.Get("/api/apps/last").at("id");
  EXPECT_THAT(Contents(cluster_.state_dir() + "/apps/" + id + "/events"),
              Not(HasSubstr("hunter2")));
}

TEST_F(WebUiTest, SearchesAndPagesTheLogs) {
  RunTour();
  const Json printed = Get("logs?stage=3&task=2&level=printed").at("lines");
  EXPECT_THAT(Column<int>(printed, "attempt"), ElementsAre(0, 1));
  EXPECT_EQ(printed.at(0).at("text"), std::string("about to fail on ") + kAwkwardAsUtf8);
  const Json found = Get("logs?q=JOB%201%20");
  EXPECT_THAT(Column<std::string>(found.at("lines"), "text"),
              ElementsAre(HasSubstr("Job 1 started"), "Job 1 succeeded"));

  const Json all = Get("logs").at("lines");
  const Json last = Get("logs?limit=2");
  EXPECT_EQ(last.at("total"), all.size());
  EXPECT_EQ(last.at("lines"), Json(all.end() - 2, all.end()));
  EXPECT_EQ(Get("logs?limit=2&offset=1").at("lines"), Json(all.begin() + 1, all.begin() + 3));
}

TEST_F(WebUiTest, MetricsAreInPrometheusFormat) {
  cluster_.Start(/*workers=*/1);
  RunTour();
  const std::string page = ui_.Text("/metrics");
  const std::string app = "{app=\"" + ui_.Get("/api/apps/last").at("id").get<std::string>() + "\",";
  EXPECT_THAT(PlainLines(page),
              testing::IsSupersetOf(Lines{
                  "minispark_apps{state=\"failed\"} 1", "minispark_workers 1",
                  "minispark_app_info" + app + "name=\"<b>\\\"a\\\\\uFFFD\",state=\"failed\"} 1",
                  "minispark_app_jobs" + app + "state=\"succeeded\"} 2",
                  "# TYPE minispark_executor_failed_tasks_total counter",
                  "minispark_executor_failed_tasks_total" + app + "executor=\"0\"} 2",
                  "minispark_executor_shuffle_write_rows_total" + app + "executor=\"0\"} 32"}));
  const std::regex valid(R"(# (HELP|TYPE) \w+ .+|\w+(\{(\w+="([^"\\]|\\["\\n])*",?)+\})? [0-9.]+)");
  for (const std::string& line : PlainLines(page))
    EXPECT_TRUE(std::regex_match(line, valid)) << line;
}

TEST_F(WebUiTest, FollowsAnApplicationWhileItRuns) {
  const TempDir dir;
  const Gate gate(dir / "gate");
  cluster_.Start();
  Process job = cluster_.Launch({"submit", kScenarios, "gated_sum", dir / "gate", dir / "out"});
  gate.AwaitArrival();
  WaitUntil("only the gated task runs", [&] { return Get("tasks?state=succeeded").size() == 7; });
  EXPECT_THAT(Column<std::string>(Get("stages"), "state"), ElementsAre("succeeded", "running"));
  EXPECT_THAT(Column<int>(Get("tasks?state=running"), "task"), ElementsAre(0));
  EXPECT_EQ(Sum(Get("executors"), "active"), 1);
  gate.Open();
  ASSERT_EQ(job.Wait().code, 0);
  EXPECT_EQ(ui_.Get("/api/apps/last").at("state"), "succeeded");
  EXPECT_EQ(Get("stages"), cluster_.Query({"stages", "last"}));
}

TEST_F(WebUiTest, RepliesStaySmallWithAHundredThousandTasks) {
  cluster_.Output({"submit", "--master", "local[2]", Example("tiny_tasks"), "1", "100000"});
  const HttpReply reply =
      ui_.Send("/api/apps/last/tasks?offset=1&limit=2&order=desc", ui_.WithToken());
  EXPECT_EQ(reply.Header("X-Total-Count"), "100000");
  EXPECT_THAT(Column<int>(Json::parse(reply.body), "task"), ElementsAre(99'998, 99'997));
  const Json stage = Get("stages/0");
  EXPECT_EQ(Get("tasks?sort=seconds&order=desc&limit=1").at(0).at("seconds"),
            stage.at("max_task_seconds"));
  EXPECT_THAT(Column<std::string>(stage.at("findings"), "kind"),
              testing::Contains("too_many_partitions"));

  int64_t tasks = 0;
  const Json timeline = Get("timeline?width=100");
  for (const Json& lane : timeline.at("lanes")) {
    const Json& numbers = lane.at("bars");
    EXPECT_LE(numbers.size() / 8, 2 * 100 + 2);
    for (size_t i = 2; i < numbers.size(); i += 8) tasks += numbers.at(i).get<int64_t>();
  }
  EXPECT_EQ(tasks, 100'000);
}

TEST_F(WebUiTest, SaysWhatIsWrongWithARequest) {
  const auto refusal = [&](const std::string& target) {
    const HttpReply reply = ui_.Send(target, ui_.WithToken());
    return std::to_string(reply.status) + " " +
           Json::parse(reply.body).at("error").get<std::string>();
  };
  EXPECT_THAT(refusal("/api/apps/last"), HasSubstr("404 No application has run yet"));
  EXPECT_THAT(refusal("/api/cluster"), HasSubstr("404 No cluster is running"));
  RunTour();
  EXPECT_EQ(refusal("/api/apps/last/stages/9"), "404 The application has no stage '9'.");
  EXPECT_THAT(refusal("/api/apps/last/tasks?limit=x"),
              HasSubstr("400 'limit' must be a whole number"));
  EXPECT_THAT(refusal("/api/apps/last/tasks?sort=x"), HasSubstr("400 Tasks sort by"));
  EXPECT_THAT(cluster_.Run({"ui", "--port", std::to_string(ui_.port())}), Refuses(1, "in use"));
}

TEST_F(WebUiTest, PagesMayLoadNothingFromElsewhere) {
  const HttpReply page = ui_.Send("/", ui_.WithToken());
  EXPECT_THAT(page.Header("Content-Security-Policy"),
              AllOf(HasSubstr("default-src 'none'; script-src 'self';"), Not(HasSubstr("unsafe"))));
  EXPECT_EQ(page.Header("X-Content-Type-Options"), "nosniff");
}

}  // namespace
}  // namespace minispark::test
