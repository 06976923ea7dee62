#include "tests/cluster/harness/cluster.h"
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
  EXPECT_EQ(stages.at(1).at("parents"), Json::array({0}));
  EXPECT_THAT(Column<int>(cluster.Tasks(0), "task"), ElementsAre(0, 1));
  EXPECT_THAT(Column<std::string>(cluster.Tasks(0), "state"), testing::Each("succeeded"));
  EXPECT_THAT(cluster.Output({"stages", "last"}), HasSubstr("TextFile > SortBy"));
  EXPECT_THAT(cluster.Output({"logs", "last", "--stage", "1", "--task", "1"}),
              HasSubstr("stage 1, task 1, attempt 0] Task succeeded"));
  EXPECT_THAT(cluster.Run({"logs", "last", "--stage", "9"}), Refuses(1, "has no stage 9"));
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
