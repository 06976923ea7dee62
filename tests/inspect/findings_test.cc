#include "deploy/inspect/findings.h"

#include <gmock/gmock.h>

#include "tests/inspect/made_up_app.h"

namespace minispark::test {
namespace {

using inspect::Finding;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Work = MadeUpApp::Work;

MATCHER_P3(Finds, kind, text, remedy, "") {
  *result_listener << arg.kind << ": " << arg.text << " " << arg.remedy;
  return arg.kind == kind && testing::Value(arg.text, HasSubstr(text)) &&
         testing::Value(arg.remedy, HasSubstr(remedy));
}

const Work& Usual() {
  static const Work usual{.millis = 2000, .input_mib = 64};
  return usual;
}

// Of a stage on four cores.
std::vector<Finding> FindingsOf(const std::vector<Work>& tasks,
                                const std::string& operations = "") {
  MadeUpApp made(4);
  made.RunStage(tasks, operations);
  return FindProblems(made.app);
}

std::vector<Finding> WithLast(const Work& last) {
  return FindingsOf({Usual(), Usual(), Usual(), last});
}

TEST(FindingsTest, AHealthyStageHasNone) {
  EXPECT_THAT(FindingsOf({{1500, 50}, {2000, 64}, {2600, 70}, {4500, 120}, {300, 5}}), IsEmpty());
}

TEST(FindingsTest, NothingThatIsOverInAMomentCounts) {
  EXPECT_THAT(FindingsOf({{1, 0}, {1, 0}, {1, 0}, {900, 8, "spill_bytes: 1000000"}}), IsEmpty());
  EXPECT_THAT(FindingsOf({{900, 64}}), IsEmpty());
}

TEST(FindingsTest, Skew) {
  const std::vector<Finding> findings = WithLast({20'000, 640});
  EXPECT_THAT(findings, ElementsAre(Finds("skew", "task 3 had 640.0 MiB and took 20.0 s",
                                          "Split the largest input")));
  EXPECT_EQ(findings.at(0).task, 3);
}

TEST(FindingsTest, AStragglerThatWaitsOrComputes) {
  EXPECT_THAT(
      WithLast({7000, 64}),
      ElementsAre(Finds("straggler", "Task 3 is a straggler: it took 7.0 s", "spark.speculation")));
  EXPECT_THAT(WithLast({7000, 64, "cpu_micros: 6900000"}),
              ElementsAre(Finds("straggler", "It was computing", "costly")));
  EXPECT_THAT(WithLast({7000, 200}), IsEmpty());
}

TEST(FindingsTest, AStragglerThatStillRuns) {
  MadeUpApp made(2);
  made.StartStage(3);
  made.Launch(0);
  made.End(made.Launch(1), Usual());
  made.app.running = true;
  EXPECT_THAT(FindProblems(made.app), IsEmpty());
  made.End(made.Launch(2), Usual());
  EXPECT_THAT(FindProblems(made.app),
              ElementsAre(Finds("straggler", "Task 0 is a straggler: it has run for", "its log")));
}

TEST(FindingsTest, SpillButNotPersistingOnDisk) {
  const std::string spill = "spill_bytes: 104857600";
  EXPECT_THAT(
      WithLast({2000, 64, spill}),
      ElementsAre(Finds("spill", "1 of 4 tasks spilled 100.0 MiB", "spark.executor.memory")));
  EXPECT_THAT(WithLast({2000, 64, spill, "cache_updates { held: true disk_bytes: 104857600 }"}),
              IsEmpty());
}

TEST(FindingsTest, TooFewPartitionsButNotATakeOfMany) {
  EXPECT_THAT(
      FindingsOf({Usual()}),
      ElementsAre(Finds("too_few_partitions", "1 task left 3 of 4 cores", "Repartition(4)")));
  EXPECT_THAT(FindingsOf({Usual()}, "operations { name: 'Take' partitions: 100 }"), IsEmpty());
}

TEST(FindingsTest, FewPartitionsAreFineWhileAnotherStageUsesTheOtherCores) {
  MadeUpApp made(4);
  made.StartStage(2);
  made.End(made.Launch(0), Usual());
  made.RunStage({Usual(), Usual()});
  EXPECT_THAT(FindProblems(made.app), IsEmpty());
}

TEST(FindingsTest, TooManyPartitionsOnlyIfTheyAreTiny) {
  EXPECT_THAT(FindingsOf(std::vector<Work>(1000, {1})),
              ElementsAre(Finds("too_many_partitions", "1000 tasks for 4 cores", "Coalesce(16)")));
  EXPECT_THAT(FindingsOf(std::vector<Work>(1000, {100})), IsEmpty());
  EXPECT_THAT(FindingsOf(std::vector<Work>(200, {1})), IsEmpty());
}

TEST(FindingsTest, Retries) {
  MadeUpApp made(1);
  made.StartStage(1);
  made.End(made.Launch(0), {.ended = "outcome: FAILED error: 'no route\\nsecond line'"});
  made.End(made.Launch(0), Usual());
  made.EndStage();
  EXPECT_THAT(
      FindProblems(made.app),
      ElementsAre(Finds("retries", "1 failed attempt, the last at task 0: no route", "log")));
}

// Two stages that each run TextFile > Map > Filter, up to the RDD `last_shared`, and an action.
std::vector<Finding> OfTwoJobs(int last_shared, const std::string& on_map = "") {
  MadeUpApp made(1);
  for (const int action : {4, 5}) {
    made.RunStage({Usual()}, absl::StrFormat(R"(operations { rdd: 1 name: 'TextFile' }
        operations { rdd: 2 name: 'Map' where: 'a.cc:2' parents: 1 %s }
        operations { rdd: 3 name: 'Filter' where: 'a.cc:3' parents: 2 }
        operations { rdd: %d name: 'Count' parents: %d partitions: 1 })",
                                             on_map, action, last_shared));
  }
  return FindProblems(made.app);
}

TEST(FindingsTest, TheLastRddThatIsComputedTwiceShouldBeCached) {
  EXPECT_THAT(
      OfTwoJobs(3),
      ElementsAre(Finds("recomputed", "Filter at a.cc:3 again, as stage 0 did", "Cache()")));
  EXPECT_THAT(OfTwoJobs(2), ElementsAre(Finds("recomputed", "Map at a.cc:2", "Cache()")));
  EXPECT_THAT(OfTwoJobs(2, "storage_level: 'MEMORY_ONLY'"), IsEmpty());
  EXPECT_THAT(OfTwoJobs(1), IsEmpty());
}

TEST(FindingsTest, TheRoundsOfALoopAreToldOnce) {
  MadeUpApp made(4);
  for (int round = 0; round < 3; ++round) made.RunStage({Usual()});
  const std::vector<Finding> folded = FoldRepeats(made.app, FindProblems(made.app));
  ASSERT_EQ(folded.size(), 1);
  EXPECT_THAT(folded[0].also_in, ElementsAre(1, 2));
}

}  // namespace
}  // namespace minispark::test
