#include <csignal>
#include <filesystem>

#include "tests/cluster/harness/gate.h"
#include "tests/cluster/harness/web_ui.h"
#include "tests/support/text.h"

namespace minispark::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

void ExpectPrintedLinesInTheirTasksLogs(const Cluster& cluster) {
  for (const std::string task : {"0", "1", "2", "3"}) {
    Lines said;
    for (const std::string& line :
         PlainLines(cluster.Output({"logs", "last", "--stage", "0", "--task", task}))) {
      if (line.find(" from ") != std::string::npos)
        said.push_back(line.substr(line.find("] ") + 2));
    }
    EXPECT_THAT(said,
                testing::UnorderedElementsAre("printf from " + task, "cout from " + task,
                                              "spdlog from " + task, "unfinished from " + task));
  }
}

TEST(InspectionTest, AppsStagesTasksAndLogsOutliveTheCluster) {
  const TempDir dir;
  const Cluster cluster;
  cluster.Start();
  cluster.Output({"submit", "--name", "sorting", Example("sort_lines"),
                  dir.Write("in", "d\nc\nb\na\n"), dir / "out"});
  const Json stages = cluster.Query({"stages", "last"});
  cluster.Stop();

  const Json apps = cluster.Query({"apps"});
  EXPECT_THAT(Column<std::string>(apps, "name"), ElementsAre("sorting"));
  EXPECT_THAT(Column<std::string>(apps, "state"), ElementsAre("succeeded"));
  EXPECT_EQ(cluster.Query({"stages", apps.at(0).at("id")}), stages);
  EXPECT_THAT(
      Column<std::string>(stages, "name"),
      ElementsAre(HasSubstr("TextFile > SortBy at sort_lines.cc:"), HasSubstr("SaveAsTextFile")));
  EXPECT_THAT(Column<int>(stages, "input_rows"), ElementsAre(4, 0));
  EXPECT_THAT(Column<int>(stages, "output_bytes"), ElementsAre(0, 8));
  EXPECT_THAT(Column<int>(stages, "shuffle_write_rows"), ElementsAre(4, 0));
  EXPECT_THAT(Column<int>(stages, "shuffle_read_rows"), ElementsAre(0, 4));
  EXPECT_EQ(stages.at(1).at("parents"), Json::array({0}));
  EXPECT_THAT(Column<int>(cluster.Tasks(0), "task"), ElementsAre(0, 1));
  EXPECT_THAT(Column<std::string>(cluster.Tasks(0), "state"), testing::Each("succeeded"));
  EXPECT_THAT(cluster.Output({"stages", "last"}), HasSubstr("TextFile > SortBy"));
  EXPECT_THAT(cluster.Output({"logs", "last", "--stage", "1", "--task", "1"}),
              HasSubstr("stage 1, task 1, attempt 0] Task succeeded"));
  EXPECT_THAT(cluster.Run({"logs", "last", "--stage", "9"}), Refuses(1, "has no stage 9"));
}

TEST(InspectionTest, TellsCpuTimeFromWaitingAndQueueing) {
  const TempDir dir;
  const Gate gate(dir.path());
  const Cluster cluster;
  Process job =
      cluster.Launch({"submit", "--master", "local[1]", kScenarios, "idle_then_busy", dir.path()});
  gate.AwaitArrival();
  WaitUntil("task 0 has waited a while",
            [&] { return cluster.Tasks(0).at(0).at("seconds") > 0.2; });
  gate.Open();
  ASSERT_EQ(job.Wait().code, 0);

  const Json tasks = cluster.Tasks(0);
  const double waited = tasks.at(0).at("seconds");
  EXPECT_LT(tasks.at(0).at("cpu_seconds"), waited / 2);
  EXPECT_GE(tasks.at(1).at("cpu_seconds"), 0.019);
  EXPECT_LE(tasks.at(1).at("cpu_seconds"), tasks.at(1).at("seconds"));
  EXPECT_GE(tasks.at(1).at("queue_seconds"), waited);
}

TEST(InspectionTest, TellsWhereATasksShuffleCameFrom) {
  const Cluster cluster;
  cluster.Start();
  cluster.Output({"submit", kScenarios, "grouped", "0"});
  EXPECT_THAT(Column<std::string>(cluster.Tasks(0), "locality"), testing::Each("any"));
  EXPECT_THAT(Column<std::string>(cluster.Tasks(1), "locality"), testing::Each("host"));
  EXPECT_EQ(Sum(cluster.Tasks(1), "shuffle_read_rows"), 3'000'000);
  EXPECT_THAT(Column<double>(cluster.Tasks(1), "fetch_wait_seconds"), testing::Each(0));
  cluster.Output(
      {"submit", "--conf", "spark.shuffle.readHostLocalDisk=false", kScenarios, "grouped", "0"});
  EXPECT_THAT(Column<std::string>(cluster.Tasks(1), "locality"), testing::Each("remote"));
  EXPECT_THAT(Column<double>(cluster.Tasks(1), "fetch_wait_seconds"),
              testing::Each(testing::Gt(0)));
}

// Those that go by time alone are in tests/inspect, where time is made up.
TEST(InspectionTest, FindsWhatIsWrongWithRealJobsAndNothingInHealthyOnes) {
  const Cluster cluster;
  const auto findings = [&](const std::string& memory, const std::string& scenario,
                            const std::string& argument) {
    cluster.Output({"submit", "--master", "local[2]", "--executor-memory", memory, kScenarios,
                    scenario, argument});
    Lines kinds;
    for (const Json& stage : cluster.Query({"stages", "last"})) {
      for (const Json& finding : stage.at("findings")) kinds.push_back(finding.at("kind"));
    }
    return kinds;
  };
  EXPECT_THAT(findings("1g", "grouped", "0"), ElementsAre());
  EXPECT_THAT(cluster.Output({"stages", "last"}),
              testing::AllOf(HasSubstr("MEDIAN"), testing::Not(HasSubstr("Remedy"))));
  EXPECT_THAT(findings("1g", "grouped", "1"), ElementsAre("skew"));
  EXPECT_THAT(findings("16m", "grouped", "0"), ElementsAre("spill"));
  EXPECT_THAT(findings("1g", "used_twice", "1"), ElementsAre());
  EXPECT_THAT(findings("1g", "used_twice", "0"), ElementsAre("recomputed"));
  EXPECT_THAT(cluster.Output({"stages", "last"}),
              testing::ContainsRegex(
                  "the RDD of Filter at inspected.cc:[0-9]+ again.*\n  Remedy: Call Cache"));
}

TEST(InspectionTest, StagesNamesTheCommandForTheFailingTasksLog) {
  const Cluster cluster;
  ASSERT_EQ(cluster.Run({"submit", kScenarios, "tour", "text"}).code, 1);
  const std::string hint = PlainLines(cluster.Output({"stages", "last"})).back();
  const Lines command = PlainWords(hint.substr(hint.find("logs app-")));
  EXPECT_THAT(cluster.Output(command),
              HasSubstr("task 2, attempt 0] Task failed: std::invalid_argument"));
}

TEST(InspectionTest, TheLogOfADriverKilledInMidWriteStillOpens) {
  const Cluster cluster;
  cluster.Start();
  Process job = cluster.Launch({"submit", Example("tiny_tasks"), "1000000", "100"});
  WaitUntil("some jobs have run", [&] {
    const Json apps = cluster.Query({"apps"});
    return !apps.empty() && apps.at(0).at("jobs") > 2;
  });
  job.Signal(SIGKILL);
  job.Wait();
  // The kernel finishes a write that it has begun, so the last record is cut here.
  const std::string id = cluster.Query({"apps"}).at(0).at("id");
  const std::string path = cluster.state_dir() + "/apps/" + id + "/events";
  std::filesystem::resize_file(path, std::filesystem::file_size(path) - 3);

  const WebUi ui(cluster);
  EXPECT_EQ(ui.Get("/api/apps/last").at("state"), "lost");
  EXPECT_EQ(ui.Get("/api/apps/last/jobs/0").at("succeeded"), 100);
  EXPECT_EQ(cluster.Query({"stages", "last"}).at(0).at("state"), "succeeded");
  EXPECT_THAT(cluster.Output({"logs", "last", "--stage", "1"}), HasSubstr("Stage 1 succeeded"));
  EXPECT_GT(Json::parse(cluster.Output({"trace", "last"})).at("traceEvents").size(), 200);
}

TEST(InspectionTest, WhatATaskPrintsLandsInItsOwnLog) {
  const Cluster cluster;
  cluster.Start(/*workers=*/2, /*cores=*/2);
  EXPECT_EQ(cluster.Output({"submit", kScenarios, "print"}), "the driver's line\n");
  cluster.Stop();
  ExpectPrintedLinesInTheirTasksLogs(cluster);
}

TEST(InspectionTest, EmbeddedTasksHaveLogsToo) {
  const Cluster cluster;
  cluster.Output({"submit", "--master", "local[4]", kScenarios, "print"});
  ExpectPrintedLinesInTheirTasksLogs(cluster);
}

}  // namespace
}  // namespace minispark::test
